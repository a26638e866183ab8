import pytest

from ctg_lib import InputError, Request, measure
from ctg_lib.runs import fingerprint
from ctg_lib.text.attributes.names import NAMES
from ctg_lib.text.attributes.style import in_plain_words, style_of
from ctg_lib.text.targets import Target

EASY = "The cat sat on the mat. The dog ran to the gate."


def test_every_attribute_can_be_asked_for():
    assert sorted(NAMES) == sorted(measure("A text.", flesch_kincaid=True))
    assert in_plain_words({"sentences": 1, "numerals": 0}) == "Write 1 sentence. Use no numbers."


def test_a_sample_gives_its_voice_and_a_setting_wins():
    assert style_of({}, EASY)["words_per_sentence"] == 6
    style = style_of({"readability": 9}, EASY)
    assert (style["readability"], "words_per_sentence" in style) == (9, False)
    assert "words_per_sentence" not in style_of({}, EASY, words=5)


@pytest.mark.parametrize(
    ("chars", "bounds"), [(280, (1, 280)), ("280.0", (1, 280)), ("<280", (1, 279)), ("280-280", (280, 280))]
)
def test_a_lone_number_of_characters_is_a_limit(chars, bounds):
    target = Target.parse_characters(chars)
    assert (target.low, target.high) == bounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": {"readabilty": 5}}, "did you mean 'readability'"),
        ({"style": {"readability": "5"}}, "must be a number"),
        ({"style": {"readability": float("nan")}}, "must be a number"),
        ({"style": {"lexical_sophistication": 30}}, "from 0 to 1"),
        ({"style": {"sentences": 2.5}}, "whole number"),
        ({"style": {"sentences": 0}}, "out of range"),
        ({"style": {"nouns": 41}}, "impossible in 40 words"),
        ({"style": {"sentences": 2, "words_per_sentence": 5}}, "impossible with"),
        ({"style": {"total_words": 30}}, "not the length"),
        ({"chars": 60}, "cannot fit"),
        ({"chars": ">2000"}, "cannot fill"),
        ({"chars": 280, "style": {"characters": 300}}, "cannot fit"),
        ({"chars": 0}, "cannot write 0 characters"),
    ],
)
def test_what_no_text_could_meet_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Request("Why?", 40, **options)


def test_the_aim_in_words_moves_to_meet_the_characters():
    text = "Seven. " * 60
    assert Request("Why?", "<100", chars=120).target == Target(1, 99, 18)
    assert Request(text, "<100", rewrite=True, chars=280).target.aim == 36
    assert Request(text, rewrite=True, chars=60_000).target.aim == 60


def test_a_record_tells_styles_apart_and_knows_its_old_items():
    options = [{}, {"chars": 280}, {"style": {"readability": 5}}, {"style": {"readability": 6}}]
    prints = [fingerprint(Request("Why?", 40, **own)) for own in options]
    assert len(set(prints)) == 4
    assert prints[0] == "ea8d8455d5565d0f"
    assert fingerprint(Request("Why?", 40, style={"readability": 5.0})) == prints[2]
