import re

import numpy as np
import pandas as pd
import pytest

from ctg_lib import InputError, Request, count
from ctg_lib.baselines.self_counting import with_markers
from ctg_lib.decoding.scheduler import run
from ctg_lib.evaluation.benchmarks import Example
from ctg_study.length.diagnosis import tables
from ctg_study.length.diagnosis.error_analysis import contributions, load_diagnoses
from ctg_study.length.diagnosis.experiments import diagnose, rate_planning, short_examples
from ctg_study.length.diagnosis.findings import verdict
from ctg_study.length.diagnosis.recounting import IMPLICIT, Probe, recount
from ctg_study.length.judging.judges import NamedJudge
from ctg_study.length.runner import Runner
from tests.models import Scripted

TEXT = " ".join(["ab"] * 20)  # 20 words, and 59 tokens of a byte


def miscounter(turns):
    """Every error of this model is known."""
    asked = turns[-1]
    is_letters = asked.startswith("A A")
    if "How many" in asked:
        return "I cannot tell." if is_letters else "About 30 words."
    if "every token" in asked:
        return "ab [118 tokens]"
    if "Copy that" in asked:
        said = (21 if is_letters else 22) if "every word" in asked else 26
        return f"ab [1 word] ab [{said} words]"
    if "Plan an answer" in asked:
        return "1. One (10 words)\n2. Two (11 words)\nTotal: 21 words"
    if "the count so far" in asked:
        return " ".join(["ab"] * 12) + (" [19 words]" if "every 4" in asked else " [15 words]")
    return " ".join(["ab"] * (18 if "cover these" in asked else 25 if "Rewrite" in asked else 10))


def test_the_arithmetic_on_a_model_with_known_errors(tmp_path, monkeypatch):
    model = Scripted(miscounter)
    monkeypatch.setattr("ctg_lib.decoding.sources.load_model", lambda *_: model)
    model.context_length = 10_000
    examples = [Example(Request("Go.", 20, id), TEXT) for id in "ab"]
    for some in (examples[:1], examples):
        diagnose(Runner("scripted"), some, [4], tmp_path / "scripted" / "own")
    judge = NamedJudge("fond of plans", lambda answer: {10: 2, 18: 3}.get(count(answer.text), 5))
    rate_planning(judge, examples, tmp_path / "scripted" / "own")
    [found] = load_diagnoses(tmp_path).values()
    measures = [
        (found.miscount("word", 1), 0.10),
        (found.identifying("word"), 0.05),
        (found.identifying("token"), 0.95),
        (found.miscount("word", IMPLICIT), 0.5),
        (found.counting(1), 0),
        (found.counting(4), 0.2),
        (found.planning(), 0.05),
        (found.aligning(1), 0.25),
        (found.aligning(4), 0.05),
        (found.residual().early, 0.1),
        (found.residual().late, 0),
    ]
    for values, expected in measures:
        assert values.to_dict() == pytest.approx({"own/a": expected, "own/b": expected})
    assert found.shares(4) == pytest.approx(
        {"Identifying": 0.1, "Counting": 0.2, "Planning": 0.05, "Aligning": 0.05}
    )
    planning = tables.planning_table({"model": found}).model
    assert list(planning) == [2, "5% [5, 5]", "5.0 [5.0, 5.0]", "-40% [-40, -40]", "+1.00 [+1.00, +1.00]"]
    failed = tables.counting_table(found).loc["Letters, implicit"]
    assert (failed.n, failed.Error, failed["No count"]) == (2, "n/a", "100% [34, 100]")
    record = (tmp_path / "scripted/own/counting.jsonl").read_text()
    assert len(record.splitlines()) == 1 + 2 * 7
    assert not re.search(r"\bab\b", record)


def test_contributions_sum_to_the_total_whatever_the_parts():
    assert contributions(0.3, {"I": 0.05, "C": -0.03, "A": 0.01}) == pytest.approx(
        {"I": 0.25, "C": 0, "A": 0.05}
    )
    for unknown in (0.0, np.nan):
        assert contributions(0.3, {"I": 0.0, "C": unknown}) == {"I": 0, "C": 0, "Unattributed": 0.3}


def test_a_reply_that_never_stops_is_kept_and_flagged():
    model = Scripted(with_markers(["A"] * 90, 1))
    model.context_length = 10_000
    [result] = run(model.predict, [recount(model, Probe("letter", 1), "One two three.")])
    assert (result.true, result.said, result.ran_on) == (3, 5, True)


def test_verdicts():
    up, level = pd.Series(np.linspace(0.1, 1, 20)), pd.Series(np.linspace(-1, 1, 20))
    cases = [[up, up], [up, level], [level, -up], [up[:3]], [up * np.nan]]
    assert [verdict(case) for case in cases] == ["holds", "cannot be told", "fails", *["cannot be told"] * 2]


def test_the_texts_to_count_vary_in_length(tmp_path):
    examples = short_examples("sample", 12)
    lengths = [count(text) for _, text in examples]
    assert lengths == [request.words for request, _ in examples]
    assert 23 <= min(lengths) < 32 < 48 < max(lengths) <= 59
    with pytest.raises(InputError, match="add a column reference"):
        short_examples("long", 3)
