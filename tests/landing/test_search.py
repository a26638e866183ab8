from statistics import median

import pytest

from ctg_lib import Landing, Markers, Writer, count
from ctg_lib.landing import config, genres
from ctg_lib.landing.rewards import content
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from tests.models import REAL_MODEL, Babbler, Scripted, assert_sound, write

QUICK = Landing(forks=2, rounds=2)


def test_a_real_model_lands():
    """Without landing, a text seldom has the exact length, so two of four is both safe and telling."""
    exact = [
        ("Why do cats purr?", 12),
        ("Describe a pear.", 10),
        ("What causes rain?", 20),
        ("Write a story about a lost kite.", 40),
    ]
    ranges = [("What is a volcano?", words) for words in ("<30", "20-50")]
    results = Writer(REAL_MODEL, device="cpu", progress=False).write_many(exact + ranges)
    for result in results:
        assert_sound(result)
    assert sum(result.met for result in results[:4]) >= 2
    assert any(result.met for result in results[4:])
    assert median(repeated_share(result.text) for result in results) < 0.1


@pytest.mark.parametrize("markers", [None, Markers()])
def test_the_search_lands_with_or_without_markers(babbler, markers):
    result = Writer(method=Landing(markers=markers), progress=False).write("What causes rain?", 30)
    assert_sound(result)
    assert (result.words, bool(result.markers)) == (30, bool(markers))


@pytest.mark.parametrize("words", ["<30", "30-50", ">20"])
def test_ranges(words):
    draft, job = write(Babbler(), Landing(), words, "What is a volcano?")
    assert job.target.accepts(count(draft.text))
    assert is_complete(draft.text)


def test_a_long_target_is_written_in_sections(babbler, monkeypatch):
    monkeypatch.setattr(config, "LONGEST_ANSWER", 50)
    monkeypatch.setattr(config, "SECTION_WORDS", 50)
    draft, job = write(babbler, Landing(), "95-105", "Write an essay about rivers.")
    chat = babbler.decode([prefix.token for prefix in draft.context.lineage()])
    assert "Continue from there" in chat
    assert "Continue from there" not in draft.text
    assert job.target.accepts(count(draft.text))


@pytest.mark.parametrize(
    ("script", "words", "text"),
    [
        ("One two three. Four five six seven eight nine ten eleven.", 4, "One two three."),
        ("Ask Dr. Lee about it.", 2, "Ask Dr. Lee about it."),
        ('He said "Stop. Now." to me.', 3, 'He said "Stop. Now."'),
        ("Pi is 3.14 or so.", 3, "Pi is 3.14 or so."),
        ("a " * 20 + "end.", 1, "a " * 20 + "end."),
        ("Paris", 1, "Paris"),
    ],
)
def test_the_closest_complete_text_is_returned_and_no_sentence_is_cut(script, words, text):
    draft, _ = write(Scripted(script), QUICK, words)
    assert draft.text == text


def test_a_sentence_that_never_ends_is_not_delivered():
    draft, _ = write(Scripted("on " * 200), QUICK, 5)
    assert (draft.text, draft.ending) == ("", "limit")


@pytest.mark.parametrize(
    "padded",
    [
        " Cats purr when they are content.",
        " I hope this helps with your question!",
        "\n\n1. Kittens begin early.",
    ],
)
def test_padding_costs_more_than_something_new(padded):
    before, prompt = "Cats purr when they are content.", "Why do cats purr?"
    assert (
        content.filler_penalty(padded, before, prompt)
        > content.filler_penalty(" Kittens begin early.", before, prompt) + 2
    )


def test_a_list_is_welcome_when_asked_for():
    assert content.filler_penalty("\n1. Kittens begin early.", "", "List three facts about cats.") == 0


def test_a_model_that_stops_without_punctuation_does_not_stall_the_search():
    draft, job = write(Scripted("No full stop"), QUICK, 30)
    assert not job.target.accepts(draft.words)
    assert draft.text.startswith("No full stop")


def test_a_generous_maximum_is_not_filled():
    draft, _ = write(Scripted("Paris is the capital."), QUICK, "<500")
    assert draft.text == "Paris is the capital."


def test_a_complete_text_beats_an_exact_one_that_trails_off():
    draft, _ = write(Scripted("Cats purr. Here are the reasons why they do so:"), QUICK, 10)
    assert draft.text == "Cats purr."


def test_a_summary_of_a_story_is_no_story():
    assert genres.wants_story("Write a story about a fox.")
    assert not genres.wants_story("Write a summary of this story: A fox ran.")


@pytest.mark.parametrize(
    ("prompt", "words"), [("为什么会下雨？", 70), ("请写一个故事。", 70), ("为什么会下雨？", 400)]
)
def test_a_chinese_request_is_landed_without_a_word_of_english(prompt, words):
    asked = []
    script = "".join(f"第{n}天早上{n * 7}朵云从山那边来了。" for n in range(40))
    model = Scripted(lambda turns: asked.extend(turns) or script)
    draft, _ = write(model, QUICK, words, prompt)
    shown = "".join([*asked, *content.ending_cues(prompt), draft.text])
    assert draft.words > 50
    assert not any(character.isascii() and character.isalpha() for character in shown)


def test_a_sentence_loses_for_leaving_chinese_and_not_for_being_english():
    sentence = "Clouds gather."
    assert content.filler_penalty(sentence, "天黑了。", "") > content.filler_penalty(
        sentence, "It got dark.", ""
    )


def test_a_fresh_chinese_sentence_has_no_flaw_and_a_repeated_one_has():
    before = "水汽遇冷变成小水滴。"
    assert content.filler_penalty("云里的水滴太重就会落下。", before, "") < 0.5
    assert content.filler_penalty(before, before, "") > 5
