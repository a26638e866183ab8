"""The benchmark's arithmetic. Nothing here is timed."""

import pytest

from ctg_lib.io.records import read_record
from ctg_study.shared.recorded import RECORDED
from tools.speed.table import ROWS, ratio, table


def test_a_ratio_is_geometric_with_students_interval():
    assert ratio([1, 4, 16], [1, 2, 4]) == pytest.approx((2, 0.3575, 11.19), rel=1e-3)


def test_a_goal_is_met_from_the_right_side():
    pairs = [[row, ours, 1] for row in ("one text", "batch, stock") for ours in (1.9, 2.1)]
    slower, faster = table([{"pairs": pairs}]).splitlines()[2:]
    assert slower.endswith("≤ 1.25, **missed** |") and faster.endswith("≥ 1.8, met |")


def test_the_manual_shows_the_recorded_table_whole():
    shown = table(read_record(RECORDED / "speed.jsonl").items)
    assert len(shown.splitlines()) == 2 + len(ROWS)
    assert shown in (RECORDED.parent / "manual" / "speed.md").read_text(encoding="utf-8")
