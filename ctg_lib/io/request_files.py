"""A file of prompts, with all of its rows checked."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ctg_lib import limits
from ctg_lib.errors import InputError, check_choice
from ctg_lib.io.inputs import Cells, as_text, read_table
from ctg_lib.request import Request
from ctg_lib.text.attributes.names import NAMES
from ctg_lib.text.attributes.style import Style, style_of
from ctg_lib.text.counting import COUNTERS


class Row(NamedTuple):
    request: Request
    reference: str
    counter: str  # an exported benchmark names its own


def parse_number(name: str, text: str) -> float:
    """With a decimal point or comma, or as a percentage."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{name} is {text}, which could be {whole} or {decimal}: write one of those")
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{name} must be a number, not {text!r}") from None
    return int(number) if number.is_integer() else number


def _style_in(cells: Cells) -> dict[str, float]:
    """From the columns that are named after attributes, and from an object under `style`."""
    nested = cells["style"] if isinstance(cells.get("style"), dict) else {}
    given = {name: cell for name, cell in cells.items() if name in NAMES} | nested
    return {name: parse_number(name, text) for name in given if (text := as_text(given, name))}


def _length_in(cells: Cells, name: str) -> str | None:
    """A date is passed on, for the target's own message about it."""
    return str(cells[name]) if isinstance(cells.get(name), date) else as_text(cells, name) or None


def read_rows(
    source: str | Path,
    words: str | None = None,
    chars: str | None = None,
    style: Style | None = None,
    like: str | None = None,
) -> list[Row]:
    """`words`, `chars`, `style` and the sample to be `like` fill in whatever a row leaves empty."""
    ids: set[str] = set()

    def row(cells: Cells) -> Row:
        id, counter = as_text(cells, "id"), as_text(cells, "counter")
        if id and id in ids:
            raise InputError(f"the id {id!r} is used twice: give each item its own")
        ids.add(id)
        if counter:
            check_choice("counter", counter, COUNTERS)
        own_words, own_chars = _length_in(cells, "words") or words, _length_in(cells, "chars") or chars
        own_style = style_of(dict(style or {}) | _style_in(cells), like, own_words)
        if not (own_words or own_chars or "total_words" in own_style):
            raise InputError("there is no length: fill in a column named words, or give one for all the rows")
        request = Request(as_text(cells, "prompt"), own_words, id or None, style=own_style, chars=own_chars)
        return Row(request, as_text(cells, "reference"), counter)

    return read_table(source, ("prompt",), row, limits.REQUESTS)


def read_requests(source: str | Path) -> list[Request]:
    return [row.request for row in read_rows(source)]
