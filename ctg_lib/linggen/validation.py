"""Checking the attribute values that a user asks for."""

import sys
import warnings
from collections.abc import Mapping
from numbers import Real

from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.names import conflicts

_NAMED = 5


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
    for problem in (*outside, *problems, *conflicts(targets)):
        warnings.warn(label + problem, stacklevel=4)
