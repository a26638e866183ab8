"""The two parts of a style that single tokens can steer: the length of sentences and of words."""

from dataclasses import dataclass

from ctg_lib.text.attributes.style import Style

_USUAL_LETTERS = 4.8
_PUNCTUATION = 0.13  # marks in a word, which count as characters but not towards the grade
_LETTERS_IN_A_SYLLABLE = 3.0


@dataclass(frozen=True)
class Shape:
    """The wanted length of a sentence and of a word. None leaves one to the model."""

    words: float | None  # in a sentence
    letters: float | None  # in a word


def letters_for(grade: float, words_per_sentence: float) -> float:
    """The Automated Readability Index, solved for the letters in a word."""
    return (grade + 21.43 - 0.5 * words_per_sentence) / 4.71


def shape_of(style: Style, total: int) -> Shape:
    """The shape of a text of `total` words in this style. A grade alone is split as in usual prose."""
    characters = style["characters"] / total if "characters" in style else style.get("characters_per_word")
    letters = characters - _PUNCTUATION if characters else None
    words = total / style["sentences"] if "sentences" in style else style.get("words_per_sentence")
    if not words and "characters_per_sentence" in style:
        words = style["characters_per_sentence"] / ((letters or _USUAL_LETTERS) + _PUNCTUATION)
    if not words and "syllables_per_sentence" in style:
        words = style["syllables_per_sentence"] * _LETTERS_IN_A_SYLLABLE / (letters or _USUAL_LETTERS)
    if (grade := style.get("readability")) is not None:
        if not words:
            usual = 2 * (grade + 21.43 - 4.71 * letters) if letters else 6 + 1.1 * grade
            words = total / max(round(total / max(usual, 6)), 1)
        letters = letters or letters_for(grade, words)
    return Shape(words, letters)
