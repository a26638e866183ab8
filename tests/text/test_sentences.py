import pytest

from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete, sentence_spans, split_sentences


@pytest.mark.parametrize(
    "text",
    [
        "It ended.",
        'He said, "Go!"',
        "It was 1984.\n",
        "So did I.",
        "好。",
        'A 6" by 4" card.',
        "Er sagte „Hallo.“",
        "बिल्ली खुश है।",
        '"It is 6."',
        "She was ill.",
        "Owls hunt.[2]",
    ],
)
def test_complete(text):
    assert is_complete(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It was",
        "Ask Dr.",
        "John F.",
        "in the U.S.",
        "Steps:\n1.",
        "1.",
        "Er sagte „Hallo.",
        'He said, "Wait.',
        "(See it.",
        "And...",
        "And . . .",
        "Silva et al.",
        "It is on p.",
        "It is in Vol.",
        ".",
    ],
)
def test_incomplete(text):
    assert not is_complete(text)


@pytest.mark.parametrize(
    "text",
    [  # model-labelled: a bar marks each boundary
        "Silva et al. (2021) weighed the eggs.|Few had hatched.",
        "The recipe is on p. 48 of Vol. 2.",
        "Owls hunt.[1]|Bats fly.[2]|Mice hide.[3]",
        "They flew to the U.K.|The weather was mild.",
        "The U.S. Navy paid Ms. Lee and Dr. J. Okoro $3.50.",
        "She waited . . . and nobody came.",
        "He told me.|Doctors said I was ill.|Rest helped.|So did I.|Winter came.",
        'She said, "It is late. Go home."|"Why?" he asked.',
        'A 6" nail.|A 4" screw.|(Both are steel.)|Open notes.Txt now. 🎉',
        "1. Wake up.|Then eat.",
    ],
)
def test_where_sentences_end(text):
    assert split_sentences(text.replace("|", " ")) == text.split("|")


def test_a_quotation_is_split_on_request():
    text = '"It is late. Go home." “Why?” he asked.'
    pieces = [text[start:end] for start, end in sentence_spans(text, split_quotations=True)]
    assert pieces == ['"It is late.', 'Go home."', "“Why?” he asked."]


@pytest.mark.parametrize("stop", [".", "!", "?", ".[4]"])
@pytest.mark.parametrize("around", ["{}", '"{}"', "({})", "**{}**"])
def test_a_complete_prefix_is_where_the_splitter_splits(stop, around):
    words = [
        "it",
        "me",
        "art",
        "I",
        "May",
        "1984",
        "Dr",
        "Ms",
        "U.S",
        "p",
        "al",
        "etc",
        "Inc",
        "5%",
        "B",
        "café",
    ]
    prefixes = [around.format(f"We saw {word}{stop}") for word in words]
    complete = list(filter(is_complete, prefixes))
    assert len(complete) >= 8
    for prefix in complete:
        for following in ("The rest is short.", "Nora left."):
            assert split_sentences(f"{prefix} {following}") == [prefix, following]


def test_repeated_share():
    assert repeated_share("a b c d. A b c d") == pytest.approx(1 / 5)
    assert repeated_share("a b c d e", after="a b c d") == 0.5
    assert repeated_share("too short") == 0
