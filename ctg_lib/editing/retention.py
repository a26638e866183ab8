"""How much of a passage a paraphrase keeps, judged by its words. Rare words weigh most."""

import math

import regex

from ctg_lib.editing import config
from ctg_lib.landing.rewards.content import filler_penalty
from ctg_lib.text.repetition import ngrams

_COMMONEST = 6.5  # on the Zipf scale: "the" and "of" lie above it, and weigh nothing
_STEM = 5  # letters
_NUMBER = regex.compile(r"\d+(?:[.,:]\d+)*")


def content(text: str) -> dict[str, float]:
    """The weight of each distinct word stem in the text."""
    from wordfreq import zipf_frequency  # slow to import, and writing a new text never needs it

    return {word[:_STEM]: max(_COMMONEST - zipf_frequency(word, "en"), 0) for (word,) in ngrams(text, 1)}


def kept_share(source: str, rewrite: str) -> float:
    """The share of the source's content weight that the rewrite still has."""
    theirs, ours = content(source), content(rewrite)
    return sum(weight for stem, weight in theirs.items() if stem in ours) / (sum(theirs.values()) or 1)


def invents_fact(source: str, rewrite: str, examples: str = "") -> bool:
    """Whether the rewrite has a new number, or a rare word that only the few-shot examples had."""
    has_new_number = bool({*_NUMBER.findall(rewrite)} - {*_NUMBER.findall(source)})
    new, borrowed = content(rewrite).keys() - content(source).keys(), content(examples)
    return has_new_number or any(borrowed.get(stem, 0) > config.RARE_WORD_WEIGHT for stem in new)


def retention_score(source: str, rewrite: str) -> float:
    """Score a rewrite by the content that it keeps, less what it invents and any filler.

    The square root makes half of each of two passages score more than the whole of one.
    """
    theirs = content(source)
    invented = sum(weight for stem, weight in content(rewrite).items() if stem not in theirs)
    flaws = max(filler_penalty(rewrite, "", "") - filler_penalty(source, "", ""), 0) if rewrite else 0
    return (
        sum(theirs.values()) * math.sqrt(kept_share(source, rewrite))
        - config.INVENTION_PENALTY * invented
        - config.FILLER_WEIGHT * flaws
    )
