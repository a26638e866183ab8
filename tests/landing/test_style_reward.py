import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctg_lib import Request, Result, Writer, measure
from ctg_lib.cli import main
from ctg_lib.decoding import sources
from ctg_lib.landing.rewards import Style
from ctg_lib.landing.rewards.style_drift import drift
from ctg_lib.landing.rewards.style_shape import shape_of
from ctg_lib.text.attributes.grades import ARI, FLESCH_KINCAID
from ctg_lib.text.attributes.style import in_plain_words, style_of
from ctg_lib.text.sentences import is_complete
from tests.models import REAL_MODEL, Scripted, assert_sound, job_for


def test_a_real_model_writes_one_topic_at_two_levels():
    requests = [Request("What is rain?", "20-30", style={"readability": grade}) for grade in (3, 12)]
    easy, hard = Writer(REAL_MODEL, device="cpu", progress=False).write_many(requests)
    grades = measure([easy.text, hard.text]).readability.tolist()
    assert [easy.achieved, hard.achieved] == [{"readability": grade} for grade in grades]
    assert grades[1] - grades[0] > 3
    assert_sound(easy)
    assert_sound(hard)


def test_the_reward_alone_steers_a_model_that_ignores_its_prompt(babbler):
    requests = [Request("Go.", 18, style={"sentences": sentences}) for sentences in (2, 5)]
    results = Writer(progress=False).write_many(requests)
    assert [(result.words, result.text.count(".")) for result in results] == [(18, 2), (18, 5)]


def test_landing_ends_within_a_range_of_characters(babbler):
    result = Writer(progress=False).write("Go.", chars="58-60")
    assert result.met and is_complete(result.text)
    assert 58 <= len(result.text) <= 60


def test_the_command_takes_a_samples_style_and_length(tmp_path, capsys, monkeypatch):
    chats = []
    monkeypatch.setattr(
        sources, "load_model", lambda *_: Scripted(lambda turns: chats.append(turns) or "Hi.")
    )
    (tmp_path / "sample.txt").write_text("The cat sat on the mat.\nThe dog ran to the gate.\n")
    options = ["--like", str(tmp_path / "sample.txt"), "--set", "Numerals=2", "--method", "plain", "--json"]
    assert main(["write", "Why?", *options]) == 1  # "Hi." misses the length
    result = Result.from_dict(json.loads(capsys.readouterr().out))
    assert (result.target, result.style["words_per_sentence"], result.achieved["numerals"]) == ("12", 6, 0)
    assert "sentences of about 6 words" in chats[0][0] and "Use 2 numbers." in chats[0][0]


@pytest.mark.parametrize(("chars", "met"), [(8, True), (7, False)])
def test_characters_count_spaces(monkeypatch, chars, met):
    monkeypatch.setattr(sources, "load_model", lambda *_: Scripted("Go on up"))
    assert Writer(method="plain", progress=False).write("Go.", chars=chars).met is met


def test_revising_is_told_the_characters(monkeypatch):
    def script(turns):
        return "Go up." if "17 characters, which is too long" in turns[-1] else "Go on up, and on."

    monkeypatch.setattr(sources, "load_model", lambda *_: Scripted(script))
    assert Writer(method="revise", progress=False).write("Go.", chars=12).text == "Go up."


@given(st.integers(1, 16), st.integers(20, 500), st.sampled_from([{}, {"sentences": 3}]))
def test_a_text_of_the_planned_shape_has_the_grade(grade, words, more):
    shape = shape_of({"readability": grade} | more, words)
    assert ARI.of(shape.letters * words, words, words / shape.words) == pytest.approx(grade)
    assert words / shape.words == pytest.approx(round(words / shape.words))


def test_the_drifts_of_the_parts_add_up():
    text = "The cat sat on the mat. The dog ran to the gate."
    style, halves = {"nouns": 9, "readability": 5, "sentences": 2}, text.replace(". ", ".|").split("|")
    whole = drift(style, text, 1)
    assert sum(drift(style, half, 0.5) for half in halves) == pytest.approx(whole)
    assert np.sign(whole).tolist() == [-1, -1, 0]


@pytest.mark.parametrize(("grade", "favoured"), [(2, " make"), (14, " manufacture")])
def test_the_bias_favours_words_of_the_grades_length(grade, favoured):
    job = job_for("Go.", 40, style={"readability": grade})
    pieces = [" make", " manufacture"]
    biases = Style().bias(job, job.begin("Go.").write("Green plants can"), pieces)
    assert pieces[np.argmax(biases)] == favoured


def test_flesch_kincaid_is_planned_stated_and_measured_like_the_other_grade():
    easy, hard = (shape_of({"flesch_kincaid": grade}, 120) for grade in (4, 12))
    assert (easy.words < hard.words, easy.letters < hard.letters) == (True, True)
    assert shape_of({"flesch_kincaid": 4, "sentences": 6}, 120).letters < easy.letters
    assert in_plain_words({"flesch_kincaid": 4}) == in_plain_words({"readability": 4})
    text = "The cat sat on the mat. The dog ran to the gate."
    assert drift({"flesch_kincaid": FLESCH_KINCAID.of(12, 12, 2)}, text, 1) == pytest.approx([0])
    assert "readability" not in style_of({"flesch_kincaid": 4}, text)
