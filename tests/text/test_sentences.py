import pytest

from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete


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
    ],
)
def test_incomplete(text):
    assert not is_complete(text)


def test_repeated_share():
    assert repeated_share("a b c d. A b c d") == pytest.approx(1 / 5)
    assert repeated_share("a b c d e", after="a b c d") == 0.5
    assert repeated_share("too short") == 0
