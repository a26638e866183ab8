"""Comparing a student's result with the right one. These functions are copied into every test."""

from typing import Any


def plain(value: Any) -> Any:
    """Convert arrays and tuples to lists and Python numbers, whose `repr` is a literal."""
    if isinstance(value, dict):
        return {key: plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def same(found: Any, wanted: Any) -> bool:
    """Return whether two plain values are equal, apart from the rounding of floats."""
    if isinstance(wanted, dict):
        is_alike = isinstance(found, dict) and found.keys() == wanted.keys()
        return is_alike and all(same(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(same, found, wanted))
    if isinstance(wanted, float):
        return isinstance(found, int | float) and abs(found - wanted) <= 1e-9 + 1e-6 * abs(wanted)
    return found == wanted


def expect(found: Any, wanted: Any) -> None:
    """Raise an error that shows both values, unless they are the same."""
    if not same(plain(found), plain(wanted)):
        shown = repr(plain(found))[:500]
        if shown.startswith("<"):  # Jupyter would take "<generator ...>" for an HTML tag
            shown = f"an object of the type {type(found).__name__}"
        raise AssertionError(f"the result is wrong.\n  Expected: {wanted!r}\n  Got:      {shown}\n")
