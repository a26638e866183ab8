"""Reading a file of prompts into checked requests."""

import re
import warnings
from datetime import date
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctg_lib import limits
from ctg_lib.errors import InputError, check_choice
from ctg_lib.io.inputs import Cells, as_text, read_table
from ctg_lib.request import WRITING_OPTIONS, Request
from ctg_lib.text.attributes.names import NAMES
from ctg_lib.text.attributes.style import Style, style_of
from ctg_lib.text.counting import COUNTERS
from ctg_lib.text.prose import phrases_in

_TARGET_COLUMNS = ("words", "chars", *NAMES)
_OPTIONAL_COLUMNS = ("id", "reference", "counter", *_TARGET_COLUMNS)
# What people call a column instead. A name that matches one of these is a near miss.
_OTHER_NAMES = {
    "words": r"(?:n|num|no\.?|number|max|min|target)(?:_of)?_?words|words?_?(?:count|limit|target)|length",
    "chars": r"(?:n|num|max)_?char(?:acter)?s|char(?:acter)?s?_?(?:count|limit)",
    "readability": r"reading_?(?:level|grade)|grade_?level|readability_(?:level|grade|score)",
}
_NUMERIC = re.compile(r"[-<>=≤≥~ ]*\d")


class Row(NamedTuple):
    """One row of a file of prompts.

    Attributes:
        request: What to write.
        reference: A model answer, or an empty string.
        counter: The word counter that the row names, as an exported benchmark does, or an empty string.
    """

    request: Request
    reference: str
    counter: str


def parse_number(name: str, text: str) -> float:
    """Parse the value of the attribute `name`, which may have a decimal point or comma, or a percent sign."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{name} is {text}, which could be {whole} or {decimal}: write one of those")
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{name} must be a number, not {text!r}") from None
    return int(number) if number.is_integer() else number


def _style_in(cells: Cells) -> dict[str, float]:
    """Collect a row's targets from the columns named after attributes, and from an object under `style`."""
    nested = cells["style"] if isinstance(cells.get("style"), dict) else {}
    given = {name: cell for name, cell in cells.items() if name in NAMES} | nested
    texts = {name: as_text(given, name) for name in given}
    return {name: parse_number(name, text) for name, text in texts.items() if text.lower() not in ("", "nan")}


def length_in(cells: Cells, name: str) -> str | None:
    """Return a cell that holds a length. A date is passed on, so that `Target` can explain what happened."""
    return str(cells[name]) if isinstance(cells.get(name), date) else as_text(cells, name) or None


@cache
def _intended_column(name: str) -> str | None:
    """Return the column of targets that an unknown name probably means, if there is one."""
    synonyms = [column for column, pattern in _OTHER_NAMES.items() if re.fullmatch(pattern, name)]
    is_from_our_sheet = name.startswith(("target_", "achieved_"))
    typos = [] if is_from_our_sheet else get_close_matches(name, _TARGET_COLUMNS, n=1, cutoff=0.8)
    return next(iter(synonyms + typos), None)


def _unused_columns(cells: Cells, used: set[str]) -> list[str]:
    """List a row's filled columns that mean nothing to us, and refuse a number under a near miss."""
    if isinstance(cells.get("style"), dict):
        used.add("style")
    if "words" in cells:
        used.add("target")  # `ctg data export` gives the length under both names
    unused = [name for name, cell in cells.items() if name not in used and cell not in ("", None)]
    for name in unused:
        intended = _intended_column(name)
        if intended and intended not in cells and _NUMERIC.match(str(cells[name])):
            raise InputError(f"unknown column {name!r}: did you mean {intended!r}? Rename it, or delete it")
    return unused


def _phrases_in(cells: Cells, name: str) -> list[str]:
    """A cell's phrases, which are a list or stand one on each line."""
    own = cells[name] if isinstance(cells.get(name), list) else as_text(cells, name).splitlines()
    return [phrase for phrase in own if not isinstance(phrase, str) or phrase.strip()]


def _writing_options(cells: Cells, shared: Cells) -> Cells:
    """A row's options for a new text. Its phrases add to the shared ones, and the rest take their place."""
    options = {name: [*_phrases_in(cells, name), *shared.get(name, ())] for name in ("include", "exclude")}
    own: Cells = {name: as_text(cells, name) for name in ("system", "source", "alternatives")}
    if own["alternatives"]:
        own["alternatives"] = parse_number("alternatives", own["alternatives"])
    return {**shared, **{name: value for name, value in own.items() if value != ""}, **options}


def _editing_options(cells: Cells, shared: Cells) -> Cells:
    """A row's options for rewriting. A phrase to keep in all the texts need not be in this one."""
    found = phrases_in(as_text(cells, "text"), shared["keep"])
    options = {name: as_text(cells, name) or shared[name] for name in ("instruction", "edits")}
    return options | {"rewrite": True, "keep": [*_phrases_in(cells, "keep"), *found]}


def read_rows(
    source: str | Path,
    words: str | None = None,
    chars: str | None = None,
    style: Style | None = None,
    like: str | None = None,
    *,
    column: str | None = None,
    encoding: str | None = None,
    editing: Cells | None = None,
    writing: Cells | None = None,
) -> list[Row]:
    """Read and check every row of a file of prompts, and warn of the columns that are not used.

    Args:
        source: A table, a text file with a prompt on each line, a folder, or "-" for standard input.
        words: The length in words of a row that gives none.
        chars: The limit in characters of a row that gives none.
        style: Targets for the attributes that a row leaves empty.
        like: A sample text, whose style fills in what is still empty.
        column: The column that holds the prompts, if it is not named prompt.
        encoding: The file's encoding, if it is not UTF-8.
        editing: If the rows are texts to rewrite, the `instruction`, `keep` and `edits` for them all. The
            texts are then in the column `text`.
        writing: If the rows are prompts, the options for them all, such as `include` and `system`.
    """
    name = "prompt" if editing is None else "text"
    optional = (*_OPTIONAL_COLUMNS, *(editing or WRITING_OPTIONS))
    ids: set[str] = set()
    unused: set[str] = set()

    def convert(cells: Cells) -> Row:
        unused.update(_unused_columns(cells, {name, *optional}))
        id, counter = as_text(cells, "id"), as_text(cells, "counter")
        if id and id in ids:
            raise InputError(f"the id {id!r} is used twice: give each item its own")
        ids.add(id)
        if counter:
            check_choice("counter", counter, COUNTERS)
        own_words, own_chars = length_in(cells, "words") or words, length_in(cells, "chars") or chars
        own_style = style_of(dict(style or {}) | _style_in(cells), like, own_words)
        options = (
            _writing_options(cells, writing or {}) if editing is None else _editing_options(cells, editing)
        )
        if not (editing or own_words or own_chars or "total_words" in own_style):
            raise InputError("there is no length: fill in a column named words, or give one for all the rows")
        request = Request(
            as_text(cells, name), own_words, id or None, style=own_style, chars=own_chars, **options
        )
        return Row(request, as_text(cells, "reference"), counter)

    rows = read_table(
        source,
        (name,),
        convert,
        limits.REQUESTS,
        optional=optional,
        column=column,
        encoding=encoding,
    )
    if unused:
        warnings.warn(f"{source}: these columns are not used: {', '.join(sorted(unused))}", stacklevel=2)
    return rows


def read_requests(source: str | Path) -> list[Request]:
    """Read the requests of a file in which every row has its own length."""
    return [row.request for row in read_rows(source)]
