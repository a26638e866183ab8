"""Reading grades: formulas that give a US school grade from the lengths of words and sentences."""

from typing import NamedTuple


class Grade(NamedTuple):
    """A grade that is linear in the mean length of a word and the mean length of a sentence.

    Attributes:
        word_weight: Grades for each unit of a word's length, which is a letter or a syllable.
        sentence_weight: Grades for each word in a sentence.
        offset: What is subtracted.
    """

    word_weight: float
    sentence_weight: float
    offset: float

    def of(self, units: float, words: float, sentences: float) -> float:
        """The grade of a text with these totals, or 0 if it has no words."""
        if not words or not sentences:
            return 0.0
        return self.word_weight * units / words + self.sentence_weight * (words / sentences) - self.offset

    def word_length(self, grade: float, sentence_length: float) -> float:
        """The units in a word that give `grade` with sentences of that many words."""
        return (grade + self.offset - self.sentence_weight * sentence_length) / self.word_weight

    def sentence_length(self, grade: float, word_length: float) -> float:
        """The words in a sentence that give `grade` with words of that many units."""
        return (grade + self.offset - self.word_weight * word_length) / self.sentence_weight


ARI = Grade(4.71, 0.5, 21.43)  # the Automated Readability Index, over letters
FLESCH_KINCAID = Grade(11.8, 0.39, 15.59)  # over syllables
