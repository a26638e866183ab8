"""Finding the phrases that a text must have, or must not have."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from ctg_lib.text.counting import UNSPACED

_LETTER = rf"(?:(?![{UNSPACED}])[\p{{L}}\p{{N}}\p{{M}}])"  # of a script that puts spaces between words


@lru_cache(maxsize=1024)
def phrase_pattern(phrase: str) -> regex.Pattern:
    """Matches the phrase as whole words, whatever its case, line breaks and apostrophes."""
    words = (regex.sub("['’]", "['’]", regex.escape(word)) for word in phrase.split())
    boundary = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return regex.compile(boundary + r"\s+".join(words) + boundary, regex.IGNORECASE)


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words. So "fun" is not in "funny"."""
    return bool(phrase_pattern(phrase).search(text))


def missing_phrases(text: str, phrases: Sequence[str]) -> list[str]:
    """Those of the phrases that the text lacks."""
    return [phrase for phrase in phrases if not has_phrase(text, phrase)]


def phrase_faults(text: str, include: Sequence[str], exclude: Sequence[str]) -> list[str]:
    """A few words, such as "lacks 'tea'", for each phrase that is wrongly absent or present."""
    return [
        *(f"lacks {phrase!r}" for phrase in missing_phrases(text, include)),
        *(f"has {phrase!r}" for phrase in exclude if has_phrase(text, phrase)),
    ]


def phrases_in_words(include: Sequence[str], exclude: Sequence[str], is_english: bool = True) -> str:
    """The phrases as instructions for a prompt. English ones would turn an answer in another language."""
    wanted, banned = (", ".join(f'"{phrase}"' for phrase in own) for own in (include, exclude))
    if not is_english:
        return f"({wanted})" * bool(wanted)
    told = [f"Use these exact words: {wanted}." * bool(wanted), f"Never use: {banned}." * bool(banned)]
    return " ".join(filter(None, told))
