import re
from dataclasses import replace
from statistics import median

import pytest

from ctg_lib import InputError, Landing, Markers, Reward, Writer, count
from ctg_lib.landing import config
from ctg_lib.landing.rewards import Cohesion, Fluency
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from tests.models import REAL_MODEL, Babbler, Scripted, assert_sound, write

QUICK = Landing(forks=2, rounds=2)
# A scripted model finds every seam impossible.
SEAMLESS = replace(QUICK, rewards=[reward for reward in QUICK.rewards if not isinstance(reward, Cohesion)])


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
    planned, followed = (re.findall("## (.+)", part) for part in chat.split("<answer>"))
    assert planned == followed and len(planned) == 2
    assert "#" not in draft.text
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


@pytest.mark.parametrize(
    ("prompt", "words"), [("为什么会下雨？", 70), ("请写一个故事。", 70), ("为什么会下雨？", 500)]
)
def test_a_chinese_request_is_landed_without_a_word_of_english(prompt, words):
    asked = []
    script = "".join(f"第{n}天早上{n * 7}朵云从山那边来了。" for n in range(40))
    model = Scripted(lambda turns: asked.extend(turns) or script)
    draft, _ = write(model, QUICK, words, prompt)
    shown = "".join([*asked, draft.text])
    assert draft.words > 50
    assert not any(character.isascii() and character.isalpha() for character in shown)


@pytest.mark.parametrize("seed", range(2))
def test_an_exact_text_keeps_to_the_models_own_words_and_ending(babbler, seed):
    result = Writer(progress=False).write("Go.", 25, seed=seed)
    assert result.met and result.stop_probability >= config.WANTED_STOP_PROBABILITY
    assert set(result.text) <= set("BDKTbdktaeiou .")


def test_a_list_that_is_too_long_loses_an_inner_sentence_and_keeps_its_last_item():
    script = "1. Water them weekly. Rain is best.\n2. Give them light.\n3. Feed them in spring."
    draft, _ = write(Scripted(script), SEAMLESS, count(script) - 3)
    assert draft.text == script.replace(" Rain is best.", "")


def test_a_letter_that_is_too_long_keeps_its_signature():
    script = "Dear Ann,\n\nThe keys are here. They were in my coat. Come by on Friday.\n\nLove,\nBen"
    draft, _ = write(Scripted(script), SEAMLESS, count(script) - 5)
    assert draft.text == script.replace(" They were in my coat.", "")


def test_a_french_prompt_gets_its_length_in_french():
    asked = []
    model = Scripted(lambda turns: asked.extend(turns) or "Les fleuves y portent du sel.")
    write(model, QUICK, 6, "Explique pourquoi la mer est salée.")
    assert set(asked) == {"Explique pourquoi la mer est salée.\n\n(6 mots)"}


def test_a_reward_of_your_own_steers_the_text(babbler):
    class NoK(Reward):
        def prefix(self, job, text):
            return -text.lower().count("k")

    def written(*rewards):
        writer = Writer(method=Landing(rewards=(*Landing.rewards, *rewards)), progress=False)
        return "".join(result.text for result in writer.write_many([("Go.", 12)] * 4)).lower()

    assert written(NoK(weight=20)).count("k") < 0.6 * written().count("k")


def test_a_record_holds_every_weight():
    heavier = [
        replace(reward, weight=99) if isinstance(reward, Fluency) else reward for reward in Landing.rewards
    ]
    settings = [Writer(method=method).settings for method in (Landing(), Landing(rewards=heavier))]
    assert "99" in str(settings[1]) and settings[0] != settings[1]


def test_rewards_must_be_rewards():
    with pytest.raises(InputError, match="Reward objects"):
        Landing(rewards=[len])


def test_a_letter_that_the_model_will_not_sign_does_not_stall_the_search():
    script = "Dear Ann,\n\nThe keys are here, and you can fetch them on any day that suits you"
    draft, _ = write(Scripted(script), QUICK, 16)
    assert script.startswith(draft.text)
