import numpy as np
import pandas as pd
import pytest

from ctg_lib import InputError
from ctg_lib.io.records import text_digest
from ctg_study.length.judging.judge_check import FAULTS, check_judge, check_table, is_trusted
from ctg_study.length.judging.judges import (
    Answer,
    EndpointJudge,
    LocalJudge,
    NamedJudge,
    rate_all,
    read_ratings,
)
from ctg_study.length.judging.length_bias import corrected, length_bias
from ctg_study.shared.quality import rouge_l
from tests.endpoints import completion, error, mock_endpoint
from tests.models import tiny_model

ANSWERS = [
    Answer(f"Topic {n}?", f"Topic {n} is old. It began long ago and it still goes on.") for n in range(12)
]


def test_a_planted_length_bias_is_recovered_and_removed():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"method": ["short", "long"] * 300, "model": ["a", "a", "b", "b"] * 150})
    is_long = rows.method == "long"
    rows["words"] = rng.integers(20, 120, 600) + 100 * is_long
    rows["rating"] = (
        3 - 0.4 * is_long + 0.2 * (rows.model == "b") + 0.008 * rows.words + rng.normal(0, 0.1, 600)
    )
    bias = length_bias(rows)
    assert 0.007 < bias.low < 0.008 < bias.high < 0.009
    fair = corrected(rows)
    assert rows.rating[is_long].mean() > rows.rating[~is_long].mean()
    assert fair[is_long].mean() - fair[~is_long].mean() == pytest.approx(-0.4, abs=0.05)
    assert fair.mean() == pytest.approx(rows.rating.mean())


def test_the_bias_is_found_when_a_method_has_a_model_of_its_own():
    rows = pd.DataFrame(
        {"method": list("aaabbb"), "model": list("xxxyyy"), "words": [10, 20, 40, 30, 50, 90]}
    )
    assert length_bias(rows.assign(rating=0.01 * rows.words + (rows.method == "a"))).value == pytest.approx(
        0.01
    )


@pytest.mark.parametrize("words", [[50] * 6, [50, 80] * 3])
def test_a_length_that_tells_nothing_corrects_nothing(words):
    rows = pd.DataFrame({"method": ["a", "b"] * 3, "words": words, "rating": [1, 2, 3, 4, 5, np.nan]})
    pd.testing.assert_series_equal(corrected(rows), rows.rating, check_names=False)


def test_only_a_judge_that_sees_every_fault_is_trusted(tmp_path):
    judges = {
        "wise": lambda answer: 1 + 4 * (answer in ANSWERS),
        "long": lambda answer: len(answer.text),
        "flat": lambda _: 3,
    }
    checks = {name: check_judge(judge, name, ANSWERS, tmp_path / name) for name, judge in judges.items()}
    assert [is_trusted(ratings) for ratings in checks.values()] == [True, False, False]
    assert list(check_table(checks).loc["long", ["Cut", "Padded"]]) == ["100% [76, 100]", "0% [0, 24]"]
    assert len(check_judge(judges["wise"], "wise", ANSWERS[:4], tmp_path / "wise")) == 4
    assert all(spoil(ANSWERS[0].text, "Other.") != ANSWERS[0].text for spoil in FAULTS.values())


def test_a_local_rating_is_the_mean_of_the_digits_weighted_by_their_probabilities(monkeypatch):
    model = tiny_model()

    def predict(contexts):
        chat = model.decode([prefix.token for prefix in contexts[0].lineage()])
        chances = (
            {"1": 0.1, "5": 0.3, "x": 0.6} if "Answer: Because it rains." in chat else {"1": 0.5, "2": 0.5}
        )
        log_probs = np.full((1, len(model.tokenizer)), -100.0)
        log_probs[0, model.encode("".join(chances))] = np.log(list(chances.values()))
        return log_probs

    model.has_kv_cache, model.predict = False, predict
    monkeypatch.setattr("ctg_study.length.judging.judges.load_model", lambda *_: model)
    judge = LocalJudge("scripted")
    assert [judge(Answer("Why?", text)) for text in ("Because it rains.", "the the the")] == [4, 1.5]


def test_a_rating_does_not_depend_on_the_answers_rated_before(tiny_folder):
    answers = [Answer("Why?", "Rain."), Answer("Why?", "Rain and wind."), Answer("How?", "Rain.")]
    judge = LocalJudge(tiny_folder, "cpu", "float32")
    afresh = [LocalJudge(tiny_folder, "cpu", "float32")(answer) for answer in answers]
    assert len(set(afresh)) == 3
    assert list(map(judge, answers)) == pytest.approx(afresh, abs=2e-4)


@pytest.fixture
def endpoint():
    """Replies with the answer that it is asked to rate, or refuses a wrong key."""

    def reply(body, key):
        echo = body["messages"][-1]["content"].split("Answer: ")[1].split("\n")[0]
        return completion(echo) if key == "secret-key" else (401, {"error": key})

    with mock_endpoint(reply) as (url, seen):
        yield EndpointJudge("judge", url), seen


def recorded(path, answers):
    return read_ratings(path, [""] * len(answers), [text_digest(answer.text) for answer in answers])


def test_an_endpoints_ratings_are_parsed_recorded_and_resumed(endpoint, tmp_path, monkeypatch):
    judge, seen = endpoint
    monkeypatch.setenv("CTG_JUDGE_KEY", "secret-key")
    replies = ("4", "**Rating:** 2/5", "3.", "<think>1 or 2?</think>5", "10", "I cannot say")
    answers = [Answer("Why?", text) for text in replies]
    for _ in range(2):
        with pytest.warns(match="no rating .* replied '(10|I cannot say)'"):
            rate_all(NamedJudge("judge", judge), answers, tmp_path / "r")
    np.testing.assert_array_equal(recorded(tmp_path / "r", answers), [4, 2, 3, 5, np.nan, np.nan])
    assert len(seen) == 6 + 2  # only those without a rating are asked again
    assert "secret" not in (tmp_path / "r").read_text()


def test_a_judge_gets_no_key_but_its_own(endpoint, monkeypatch):
    judge, _ = endpoint
    monkeypatch.setenv("OPENAI_API_KEY", "secret-key")
    monkeypatch.setenv("CTG_SERVER_KEY", "secret-key")
    monkeypatch.delenv("CTG_JUDGE_KEY", raising=False)
    with pytest.raises(InputError, match=r"refused the key: check CTG_JUDGE_KEY$"):
        judge(Answer("Why?", "4"))


def test_a_judges_refusal_is_shown():
    refusal = completion(None, refusal="Not this one.")
    with mock_endpoint(lambda *_: refusal) as (url, _), pytest.warns(match="refused: Not this one"):
        assert EndpointJudge("judge", url)(ANSWERS[0]) is None


def test_a_judge_that_takes_no_temperature_is_asked_without_one():
    def reply(body, _):
        return error(400, "'temperature' does not support 0") if "temperature" in body else completion("4")

    with mock_endpoint(reply) as (url, seen), pytest.warns(match="judge takes no temperature"):
        assert list(map(EndpointJudge("judge", url), ANSWERS[:2])) == [4, 4]
    assert ["temperature" in body for body in seen] == [True, False, False]


def test_a_null_rating_in_a_record_is_asked_for_again(tmp_path):
    path, answers = tmp_path / "r", ANSWERS[:2]
    rate_all(NamedJudge("judge", lambda _: 3), answers, path)
    path.write_text(path.read_text().replace('"rating": 3', '"rating": null', 1))
    rate_all(NamedJudge("judge", lambda _: 5), answers, path)
    assert recorded(path, answers) == [5, 3]


def test_a_check_that_lacks_a_rating_is_made_again(tmp_path):
    check_judge(lambda answer: None if answer == ANSWERS[0] else 3, "j", ANSWERS[:2], tmp_path / "c")
    assert list(check_judge(lambda _: 5, "j", ANSWERS[:2], tmp_path / "c").Intact) == [5, 3]


def test_rouge_l():
    assert rouge_l("The cat sat down.", "the dog sat") == pytest.approx(
        2 * (2 / 4) * (2 / 3) / (2 / 4 + 2 / 3)
    )
    assert (rouge_l("天是蓝的", "天很蓝啊"), rouge_l("", "")) == (0.5, 0)
