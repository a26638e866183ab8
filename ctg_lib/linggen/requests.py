"""Checking the attribute values that a user asks for."""

import math
import warnings
from collections.abc import Iterator, Mapping
from numbers import Real

from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.scaler import Scaler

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


def check_targets(targets: Mapping[str, float], scaler: Scaler) -> None:
    """Refuse what cannot be read, and warn of what cannot be written."""
    if not targets:
        raise InputError(f"set at least one attribute, such as {scaler.names[0]}")
    for name, value in targets.items():
        check_choice("attribute", name, scaler.names)
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"{name} must be a number, not {value!r}")
        place = scaler.names.index(name)
        low, high = scaler.low[place], scaler.high[place]
        if not low <= value <= high:
            warnings.warn(
                f"{name}={value:g} is outside the training range, {low:g} to {high:g}", stacklevel=3
            )
        elif scaler.is_count[place] and value % 1:
            warnings.warn(f"{name}={value:g} is impossible for a count", stacklevel=3)
    for conflict in _conflicts(targets):
        warnings.warn(conflict, stacklevel=3)
