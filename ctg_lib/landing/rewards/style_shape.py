"""The two parts of a style that single tokens can steer: the length of sentences and of words."""

from dataclasses import dataclass

from ctg_lib.text.attributes.grades import ARI, FLESCH_KINCAID
from ctg_lib.text.attributes.style import Style

_USUAL_LETTERS = 4.8
_PUNCTUATION = 0.13  # marks in a word, which count as characters but not towards the grade
_LETTERS_IN_A_SYLLABLE = 3.0
# Each grade's formula, and the line that gives a word's letters from the length that the formula uses.
# The line for syllables is fitted to the chapters' recorded texts.
_GRADES = {"readability": (ARI, 0.0, 1.0), "flesch_kincaid": (FLESCH_KINCAID, 0.9, 2.5)}


@dataclass(frozen=True)
class Shape:
    """The wanted length of a sentence and of a word. None leaves one to the model."""

    words: float | None  # in a sentence
    letters: float | None  # in a word


def shape_of(style: Style, total: int) -> Shape:
    """The shape of a text of `total` words in this style. A grade alone is split as in usual prose."""
    characters = style["characters"] / total if "characters" in style else style.get("characters_per_word")
    letters = characters - _PUNCTUATION if characters else None
    words = total / style["sentences"] if "sentences" in style else style.get("words_per_sentence")
    if not words and "characters_per_sentence" in style:
        words = style["characters_per_sentence"] / ((letters or _USUAL_LETTERS) + _PUNCTUATION)
    if not words and "syllables_per_sentence" in style:
        words = style["syllables_per_sentence"] * _LETTERS_IN_A_SYLLABLE / (letters or _USUAL_LETTERS)
    for name, (formula, base, letters_in_a_unit) in _GRADES.items():
        if (grade := style.get(name)) is None:
            continue
        if not words:
            units = letters and (letters - base) / letters_in_a_unit
            usual = formula.sentence_length(grade, units) if units else 6 + 1.1 * grade
            words = total / max(round(total / max(usual, 6)), 1)
        letters = letters or base + letters_in_a_unit * formula.word_length(grade, words)
    return Shape(words, letters)
