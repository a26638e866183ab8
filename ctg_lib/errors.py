"""The error that the library raises for bad input, and checks that raise it."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import partial


class InputError(ValueError):
    """Raised for bad input. Its message is one line that names the cause and the fix."""


class Refusal(InputError):
    """A server's model or content filter declined one prompt. Other prompts may still be answered."""


def check_choice(kind: str, name: object, choices: Collection[str]) -> None:
    """Raise unless `name` is one of `choices`. The message suggests the nearest choice."""
    if isinstance(name, str) and name in choices:
        return
    longer = [choice for choice in choices if choice.endswith(f"_{name}")]  # "words" for "total_words"
    nearest = partial(get_close_matches, str(name), list(choices), n=1)
    close = nearest(cutoff=0.8) or longer or nearest()
    fix = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    raise InputError(f"unknown {kind} {name!r}: {fix}")


def check_whole(name: str, value: object, minimum: int = 1) -> None:
    """Raise unless `value` is an integer of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, int) or value < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
