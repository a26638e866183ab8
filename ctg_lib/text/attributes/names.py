"""What each attribute is called in plain words, and which values can go together. No parser is loaded."""

import math
import sys
from collections.abc import Collection, Iterator, Mapping
from numbers import Real
from typing import NamedTuple

from ctg_lib.errors import InputError, check_choice


class Ratio(NamedTuple):
    """An attribute that does not grow with the text.

    Attributes:
        phrase: How a prompt asks for a value.
        tolerance: About the smallest miss that a reader notices.
        low: The lowest value that can be asked for.
        high: The highest.
    """

    phrase: str
    tolerance: float
    low: float = 0
    high: float = 1


COUNTS = {
    "total_words": "words",
    "lexical_words": "content words",
    "unique_lexical_words": "different content words",
    "sophisticated_words": "rare words",
    "unique_sophisticated_words": "different rare words",
    "sophisticated_lexical_words": "rare content words",
    "unique_sophisticated_lexical_words": "different rare content words",
    "clauses": "clauses",
    "dependent_clauses": "dependent clauses",
    "t_units": "main clauses",
    "complex_t_units": "complex sentences",
    "verb_phrases": "verb phrases",
    "coordinate_phrases": 'phrases joined by "and" or "or"',
    "complex_nominals": "nouns with a description",
    "stop_words": 'small words such as "the" and "of"',
    "sentences": "sentences",
    "characters": "characters, without the spaces",
    "norp_entities": "names of nationalities, religions or parties",
    "gpe_entities": "names of countries or cities",
    "law_entities": "names of laws",
    "money_entities": "amounts of money",
    "ordinal_entities": 'words such as "first" and "second"',
    "coordinating_conjunctions": 'words such as "and", "but" and "or"',
    "subordinating_conjunctions": 'words such as "because", "if" and "when"',
    "nouns": "nouns",
    "proper_nouns": "proper names",
    "numerals": "numbers",
}
SUMS = ("age_of_acquisition", "reading_time")  # they grow with the text, but are not whole numbers
RATIOS = {
    "readability": Ratio("Write at reading grade {:.0f}.", 0.8, -10, 50),
    "flesch_kincaid": Ratio("Write at reading grade {:.0f}.", 0.8, -4, 50),
    "words_per_sentence": Ratio("Write sentences of about {:.0f} words.", 1.5, 1, 200),
    "characters_per_sentence": Ratio("Write sentences of about {:.0f} letters.", 8, 2, 1500),
    "syllables_per_sentence": Ratio("Write sentences of about {:.0f} syllables.", 2.5, 1, 500),
    "characters_per_word": Ratio("Use words of about {:.1f} letters on average.", 0.12, 1, 20),
    "lexical_sophistication": Ratio("About {:.0%} of the words should be rare.", 0.03),
    "verb_sophistication": Ratio("About {:.0%} of the verbs should be rare.", 0.06),
    "unique_word_ratio": Ratio("About {:.0%} of the words should be different.", 0.03),
    "unique_verb_ratio": Ratio("About {:.0%} of the verbs should be different.", 0.06),
    "unique_adjective_ratio": Ratio("About {:.0%} of the content words should be adjectives.", 0.025),
    "unique_adverb_ratio": Ratio("About {:.0%} of the content words should be adverbs.", 0.02),
}
GRADES = ("readability", "flesch_kincaid")
NAMES = (*COUNTS, *SUMS, *RATIOS)  # all that can be measured, and set for a chat model
LINGGEN_NAMES = tuple(name for name in NAMES if name != "flesch_kincaid")  # the paper's 40

# Each attribute with one that it cannot exceed.
_WITHIN = {
    "unique_lexical_words": "lexical_words",
    "unique_sophisticated_words": "sophisticated_words",
    "sophisticated_lexical_words": "lexical_words",
    "unique_sophisticated_lexical_words": "sophisticated_lexical_words",
    "lexical_words": "total_words",
    "sophisticated_words": "total_words",
    "sentences": "total_words",
    "words_per_sentence": "total_words",
    "total_words": "characters",
    "dependent_clauses": "clauses",
    "complex_t_units": "t_units",
    "t_units": "clauses",
}
_QUOTIENTS = {
    "words_per_sentence": ("total_words", "sentences"),
    "characters_per_sentence": ("characters", "sentences"),
    "characters_per_word": ("characters", "total_words"),
}


def check_names_and_numbers(targets: Mapping[str, float], names: Collection[str]) -> None:
    """Refuse a target whose name is not in `names`, or whose value is not a finite number."""
    for name, value in targets.items():
        check_choice("attribute", name, names)
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) <= sys.float_info.max:
            raise InputError(f"{name} must be a number, not {value!r}")


def fractional_counts(targets: Mapping[str, float], counts: Collection[str]) -> Iterator[str]:
    """A message for each target among `counts` that is not a whole number."""
    for name, value in targets.items():
        if name in counts and value % 1:
            yield f"{name}={value:g} is impossible for a count"


def conflicts(targets: Mapping[str, float]) -> Iterator[str]:
    """Yield a message for each combination of targets that no text can meet."""
    for name, value in targets.items():
        bound = _WITHIN.get(name)
        while bound and bound not in targets:
            bound = _WITHIN.get(bound)
        if bound and value > targets[bound]:
            yield f"{name}={value:g} is impossible with {bound}={targets[bound]:g}"
    for name, (top, bottom) in _QUOTIENTS.items():
        if {name, top, bottom} <= set(targets) and not math.isclose(
            targets[name] * targets[bottom], targets[top], rel_tol=0.1
        ):
            asked, first, second = (f"{key}={targets[key]:g}" for key in (name, top, bottom))
            yield f"{asked} is impossible with {first} and {second}"
