"""Styles, which are target values for some attributes: checking one, and stating it in a prompt."""

import math
from collections.abc import Iterable, Mapping

from ctg_lib.errors import InputError
from ctg_lib.text.attributes.names import (
    COUNTS,
    GRADES,
    NAMES,
    RATIOS,
    check_names_and_numbers,
    conflicts,
    fractional_counts,
)
from ctg_lib.text.counting import count
from ctg_lib.text.language import is_chinese
from ctg_lib.text.targets import Target

type Style = Mapping[str, float]

# What makes a sample sound like itself, whatever its length and topic.
VOICE = (
    "readability",
    "words_per_sentence",
    "lexical_sophistication",
    "unique_adjective_ratio",
    "unique_adverb_ratio",
)
_SHAPING = {"sentences", "characters_per_word", "characters_per_sentence", *GRADES}
_LARGEST = 10**7
_SHORTEST_SAMPLE = 5
_UNBOUNDED_BY_WORDS = ("characters", "stop_words")  # "don't" is two stop words
_READERS = (  # below each grade
    (5.5, "Write for a young child, with short, easy words and short sentences."),
    (8.5, "Write for a school pupil, with simple, everyday words."),
    (12.5, "Write for a general reader."),
    (math.inf, "Write for an expert, with technical words and long sentences."),
)


def check_style(style: Style, words: Target) -> None:
    """Raise `InputError` for a style that no text of that length could meet."""
    if not isinstance(style, Mapping):
        raise InputError(f"the style must map names to numbers, as in {{'readability': 5}}, not {style!r}")
    check_names_and_numbers(style, NAMES)
    if problem := next(fractional_counts(style, COUNTS), None):
        raise InputError(f"{problem}: give a whole number")
    for name, value in style.items():
        low, high = RATIOS[name][2:] if name in RATIOS else (int(name == "sentences"), _LARGEST)
        if not low <= value <= high:
            raise InputError(f"{name}={value} is out of range: give a number from {low} to {high:,}")
        if name in COUNTS and name not in _UNBOUNDED_BY_WORDS and value > (words.high or math.inf):
            raise InputError(f"{name}={value:g} is impossible in {words} words: change one of them")
    if "total_words" in style and not words.accepts(int(style["total_words"])):
        raise InputError(f"total_words={style['total_words']:g} is not the length, {words}: leave it out")
    length = {"total_words": words.low} if words.low == words.high else {}
    if conflict := next(conflicts(length | dict(style)), None):
        raise InputError(f"{conflict}: change one of them")


def achieved(names: Iterable[str], text: str) -> dict[str, float]:
    """Measure the named attributes of a text. The parser is loaded only if there are any."""
    if not (names := list(names)):
        return {}

    from ctg_lib.text.attributes.extractor import attributes_of

    return {name: attributes_of(text)[name] for name in names}


def style_of(style: Style | None, like: str | None, words: int | str | None = None) -> Style:
    """Return `style`, with any `VOICE` attributes that it leaves unset taken from the sample `like`."""
    style = {} if style is None else style
    if like is None:
        return style
    check_style(style, Target(1, None, 1))
    if not isinstance(like, str) or count(like) < _SHORTEST_SAMPLE or is_chinese(like):
        raise InputError(f"the sample must be an English text of {_SHORTEST_SAMPLE} words or more")
    voice = achieved(VOICE, like)
    most = style.get("total_words") if words is None else Target.parse(words).high
    if _SHAPING & style.keys() or voice["words_per_sentence"] > (most or math.inf):
        del voice["words_per_sentence"]  # it would pull against what the user set
    if "flesch_kincaid" in style:
        del voice["readability"]  # the user's grade replaces the sample's
    bounded = {name: min(max(value, RATIOS[name].low), RATIOS[name].high) for name, value in voice.items()}
    return {name: round(value, 2) for name, value in bounded.items()} | dict(style)


def tolerance(name: str, value: float) -> float:
    """Return about the smallest noticeable miss of this target, which is the unit of drift."""
    if name in RATIOS:
        return RATIOS[name].tolerance
    if name == "sentences":
        return 0.3
    return max(0.04 * value, 0.7 if name in COUNTS else 0.01)


def in_plain_words(style: Style) -> str:
    """Return the style as instructions for a prompt."""
    return " ".join(filter(None, (_instruction(name, value) for name, value in style.items())))


def _instruction(name: str, value: float) -> str:
    if name in GRADES:
        reader = next(words for grade, words in _READERS if value < grade)
        return f"{RATIOS[name].phrase.format(max(value, 1))} {reader}"
    if name in RATIOS:
        return RATIOS[name].phrase.format(value)
    if name == "sentences":
        return f"Write {value:.0f} sentence{'s' * (value != 1)}."
    return f"Use {f'{value:.0f}' if value else 'no'} {COUNTS[name]}." if name in COUNTS else ""
