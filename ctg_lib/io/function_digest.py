"""A digest of a user's function, by which a run record notices that the function has been changed."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

_CONSTANTS = (str, bytes, int, float, complex, type(None))


def function_digest(function: Callable[..., Any]) -> str:
    """A digest of its bytecode, its defaults, and the constants and helpers that it uses from its own module.

    Comments and the rest of the file play no part. Nor do lists and other objects, which change as it runs.
    """
    function = function if inspect.isfunction(function) else type(function).__call__
    parts = _parts(function, getattr(function, "__module__", ""), set())
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


def _parts(value: object, module: str, seen: set[object]) -> Iterator[object]:
    if isinstance(value, _CONSTANTS):
        yield value
    elif isinstance(value, tuple | frozenset):
        for item in value if isinstance(value, tuple) else sorted(value, key=repr):
            yield from _parts(item, module, seen)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts), module, seen)
    elif inspect.isfunction(value) and value.__module__ == module and value not in seen:
        seen.add(value)
        defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        used = [value.__globals__.get(name) for name in _names(value.__code__)]
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _parts((value.__code__, *defaults, *used, *closure), module, seen)


def _names(code: CodeType) -> Iterator[str]:
    """The global names that the code, or any function inside it, may use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
