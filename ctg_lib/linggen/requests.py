"""Checking the attribute values that a user asks for."""

import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from numbers import Real

from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.scaler import Scaler

_NAMED = 5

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


def _conflicts(targets: Mapping[str, float]) -> Iterator[str]:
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


def check_targets(targets: Mapping[str, float], scaler: Scaler, label: str = "") -> None:
    """Refuse what cannot be read, and warn of what cannot be written. `label` begins each warning."""
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(f"set at least one attribute by name, such as {scaler.names[0]}")
    outside: list[str] = []
    problems: list[str] = []
    for name, value in targets.items():
        check_choice("attribute", name, scaler.names)
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) <= sys.float_info.max:
            raise InputError(f"{name} must be a number, not {value!r}")
        place = scaler.names.index(name)
        low, high = scaler.low[place], scaler.high[place]
        if not low <= value <= high:
            outside.append(f"{name}={value:g} is outside the training range, {low:g} to {high:g}")
        elif scaler.is_count[place] and value % 1:
            problems.append(f"{name}={value:g} is impossible for a count")
    if len(outside) > _NAMED + 1:  # a long text is out of range in most of its counts
        outside[_NAMED:] = [f"{len(outside) - _NAMED} more attributes are outside the training range"]
    for problem in (*outside, *problems, *_conflicts(targets)):
        warnings.warn(label + problem, stacklevel=4)
