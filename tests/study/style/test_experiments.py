import numpy as np
import pandas as pd
import pytest

from ctg_lib import InputError, Styled
from ctg_lib.io.records import read_record, resume_record
from ctg_study.style.experiments import COUNTS, ControlStudy
from ctg_study.style.results import SystemResults

NAMES = ["total_words", *(f"attribute_{n}" for n in range(39))]


@pytest.fixture(scope="module")
def corpus():
    """Independent attributes, for which chance is an MSE of 2 and the mean an MSE of 1."""
    values = pd.DataFrame(np.random.default_rng(0).normal(5, 3, (700, 40)), columns=NAMES)
    values.iloc[0] = 5.0
    texts = [f"Secret text {n}." for n in range(700)]
    return values.assign(
        id=[f"r{n}" for n in range(700)], source="", split=["train"] * 600 + ["test"] * 100, text=texts
    )


class Scripted:
    """Achieves `rule(target)` for every attribute."""

    def __init__(self, rule):
        self.rule, self.settings, self.asked = rule, {"weights": "scripted"}, []

    def generate_each(self, requests, ids, **_):
        self.asked += ids
        for targets in requests:
            achieved = {name: self.rule(value) for name, value in targets.items()}
            yield Styled("The same words.", targets, achieved, "model", 0)


def results(corpus, folder, rule):
    ControlStudy(corpus, "test", 100, folder).run("system", Scripted(rule), 1, 0.7)
    return SystemResults(folder, "system")


def test_perfect_control_and_the_baselines(corpus, tmp_path):
    system = results(corpus, tmp_path, lambda value: value)
    assert system.rows["count"].value_counts().to_dict() == dict.fromkeys(COUNTS, 100)
    assert (system.error().value, system.relative_mse().value) == (0, 0)
    assert system.error("shuffled_error").value == pytest.approx(2, abs=0.2)
    assert system.error("typical_error").value == pytest.approx(1, abs=0.15)
    np.testing.assert_allclose(system.by_attribute().value, 1)
    assert system.exact_words().all()
    assert system.relative_distinct_2().value == pytest.approx((2 / 200) / (101 / 200))
    assert system.targets[system.rows["count"] == 1].notna().any().sum() > 30


def test_a_constant_text_looks_good_but_is_no_better_than_shuffled(corpus, tmp_path):
    system = results(corpus, tmp_path, lambda _: 5.0)
    assert system.error().value == pytest.approx(system.error("typical_error").value)
    assert system.relative_mse(40).value == pytest.approx(1)
    assert system.by_attribute().value.isna().all()


def test_a_miss_of_one_deviation_costs_one(corpus, tmp_path):
    system = results(corpus, tmp_path, lambda value: value + 3)
    assert system.error().value == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(system.by_attribute().absolute_error, 3)
    assert not system.exact_words().any()


def test_a_study_grows_is_scored_and_keeps_no_reference_text(corpus, tmp_path, tiny_folder):
    ControlStudy(corpus, "test", 2, tmp_path, scorer=tiny_folder).run("system", Scripted(abs), 1, 0.7)
    study, later = ControlStudy(corpus, "test", 3, tmp_path), Scripted(abs)
    study.run("system", later, 1, 0.7)
    assert later.asked == [f"r602/{count}" for count in COUNTS]
    assert np.isnan(SystemResults(tmp_path, "system").perplexity().value)
    ControlStudy(corpus, "test", 3, tmp_path, scorer=tiny_folder, scored=[40]).run("system", later, 1, 0.7)
    partly = SystemResults(tmp_path, "system")
    assert partly.perplexity(count=40).value > 100 and np.isnan(partly.perplexity(count=20).value)
    with pytest.raises(InputError, match="scored holds 3"):
        ControlStudy(corpus, "test", 3, tmp_path, scored=[3])
    study.scorer = tiny_folder
    study.run("system", later, 1, 0.7)
    assert len(read_record(tmp_path / "scores" / "system.jsonl").items) == 15
    assert SystemResults(tmp_path, "system").perplexity(of_references=True).value > 100
    assert not any("Secret" in path.read_text() for path in tmp_path.rglob("*.jsonl"))
    with pytest.raises(InputError, match="temperature"):
        study.run("system", later, 1, 0.9)


def test_systems_are_compared_only_on_the_requests_that_both_answered(corpus, tmp_path):
    def rule(value):
        return value / 2

    everywhere = results(corpus, tmp_path, rule)
    ControlStudy(corpus, "test", 30, tmp_path, counts=[40]).run("slow", Scripted(rule), 1, 0.7)
    gaps = everywhere.error_gaps(SystemResults(tmp_path, "slow"))
    assert len(gaps) == 30 and not gaps.any()


def test_texts_without_words_still_have_a_time(corpus, tmp_path):
    system = results(corpus, tmp_path, abs)
    with resume_record(tmp_path / "times" / "system.jsonl", {}, "") as (_, append):
        append({"id": "a", "seconds": 2, "words": 0})
        append({"id": "b", "seconds": 1, "words": 9})
    assert system.milliseconds_a_word() == pytest.approx((300, 1000 / 9, 2000))
