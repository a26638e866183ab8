"""The benchmark's arithmetic. Nothing here is timed."""

import pytest

from ctg_lib.io.records import read_record
from ctg_study.shared.recorded import RECORDED
from tools.speed.table import ROWS, ratio, table


def test_a_ratio_is_geometric_with_students_interval():
    assert ratio([1, 4, 16], [1, 2, 4]) == pytest.approx((2, 0.3575, 11.19), rel=1e-3)


def test_a_goal_is_the_most_that_a_ratio_may_be():
    pairs = [[row, ours, 1] for row in ("1 rows", "16 rows") for ours in (0.9, 1.1)]
    one, many = table([{"pairs": pairs}]).splitlines()[2:]
    assert one.endswith("≤ 1.25, met |") and many.endswith("≤ 0.5, **missed** |")


def test_the_manual_shows_the_recorded_table_whole():
    shown = table(read_record(RECORDED / "speed.jsonl").items)
    assert len(shown.splitlines()) == 2 + len(ROWS)
    assert shown in (RECORDED.parent / "manual" / "speed.md").read_text(encoding="utf-8")
