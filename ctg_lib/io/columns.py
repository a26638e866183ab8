"""A table's columns: which ones a reader wants, which row names them, and the cells under each name."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ctg_lib.errors import InputError

HEADER_SEARCH_ROWS = 50  # the header must be among a table's first rows

type Rows = Iterator[tuple[int, Any]]  # each with the number that an editor or a spreadsheet shows
type Grid = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class TableSpec:
    """What a format's reader is asked for.

    Attributes:
        required: The columns that the header must name. The first holds the prompt or the text.
        optional: Other columns that the caller understands. They help to tell a header from a title.
        encoding: The encoding of a text file, or None for UTF-8.
    """

    required: Sequence[str]
    optional: Sequence[str] = ()
    encoding: str | None = None


class Header(NamedTuple):
    """A row that could be the header."""

    row: int  # from 0
    width: int  # its cells that are not empty
    known: int  # its cells that name a required or an optional column
    delimiter: str = ""


def normalize_name(name: object) -> str:
    """Turn a column's name to snake case: " Total words " and "total-words" both give total_words."""
    return "_".join(str(name).lower().replace("-", " ").split())


def _filled(cells: Sequence[Any]) -> list[str]:
    return [name for name in map(normalize_name, cells) if name]


def has_spaced_commas(cells: Sequence[Any]) -> bool:
    """Whether a space follows a delimiter, as it does in "image, text, and sound"."""
    return any(str(cell).startswith(" ") for cell in cells[1:])


def header_candidates(grid: Grid, spec: TableSpec, delimiter: str = "") -> Iterator[Header]:
    """Yield the rows that name the required columns, apart from those that look like data.

    Two known names make a header anywhere. A single one may be a word in a sentence or a value in a
    column, so its row must not read as prose, and what lies above it must look like a title.
    """
    rows = [_filled(cells) for cells in grid]
    for index, names in enumerate(rows):
        if not set(spec.required) <= set(names):
            continue
        known = len({*spec.required, *spec.optional}.intersection(names))
        widest_above = max(map(len, rows[:index]), default=0)
        is_spaced = bool(delimiter) and has_spaced_commas(grid[index])
        is_prose = is_spaced and (widest_above > 0 or names[-1].endswith((".", "!", "?")))
        is_under_data = widest_above >= max(len(names), 2) and bool(rows[index - 1])
        if known > 1 or not (is_prose or is_under_data):
            yield Header(index, len(names), known, delimiter)


def choose_header(path: str | Path, candidates: Iterable[Header]) -> Header | None:
    """Choose the first candidate, unless it is a title, such as "Prompt", above a row of known columns."""
    candidates = sorted(candidates, key=lambda header: header.row)
    wide = next((header for header in candidates if header.width > 1), None)
    if wide is None or wide.row == candidates[0].row or wide.known == wide.width:
        return wide or next(iter(candidates), None)
    raise InputError(
        f"{path}: rows {candidates[0].row + 1} and {wide.row + 1} could each be the header; "
        "delete the first if it is a title, or put the second in quotes if it is a text"
    )


def no_header_error(path: str | Path, spec: TableSpec, beginning: str) -> InputError:
    """Make the error for a table without the required columns, which quotes how the table begins."""
    wanted = f"column{'s' * (len(spec.required) > 1)} {' and '.join(spec.required)}"
    if not beginning.strip():
        return InputError(f"{path} has no rows: add a header with the {wanted}, and some rows under it")
    return InputError(
        f"{path} has no header with the {wanted}: it begins {beginning.strip()[:60]!r}; "
        "add a header, or name the column to read with --column"
    )


def warn_of_title(path: str | Path, above: Grid) -> None:
    """Say which rows above the header are skipped, in case they are data."""
    if any(map(_filled, above)):
        warnings.warn(
            f"{path}: row {len(above) + 1} is the header, so what is above it is skipped", stacklevel=2
        )


def named_rows(path: str | Path, rows: Rows) -> Rows:
    """Take the first row as the header, and yield each later one as a dictionary of its cells.

    A filled cell under no name gets one from its position, such as column_4. A header that comes again,
    where two files were joined, is skipped.
    """
    number, header = next(rows)
    names, filled = [normalize_name(name) for name in header], _filled(header)
    if repeated := [name for name, uses in Counter(filled).items() if uses > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {repeated[0]}; rename or delete one")
    for number, cells in rows:
        own = _filled(cells)
        if len(own) > 1 and own[0] in ("total", "sum"):
            warnings.warn(
                f"{path}, row {number}: this is read as data; delete it if it holds totals", stacklevel=2
            )
        if sorted(own) != sorted(filled):
            pairs = enumerate(zip_longest(names, cells, fillvalue=""), start=1)
            yield number, {name or f"column_{n}": cell for n, (name, cell) in pairs if name or cell != ""}
        elif own != filled:
            raise InputError(f"{path}, row {number}: a second header has another order; split the file there")
        elif len(filled) == 1:
            raise InputError(
                f"{path}, row {number}: the header comes again; delete that row, "
                "or add a column id if the row is a text"
            )
