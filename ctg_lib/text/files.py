"""Reading users' files."""

import codecs
import csv
import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError
from ctg_lib.request import Request

_LONGEST_CELL = 2**31 - 1  # the most that csv allows on every system


def _lines(source: str | Path) -> Iterator[str]:
    """Of a UTF-8 file, or of standard input for "-"."""
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            yield from (line.replace("\r\n", "\n") for line in codecs.iterdecode(file, "utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text: save it as UTF-8") from None


def read_text(source: str | Path) -> str:
    return "".join(_lines(source))


def _rows(path: Path) -> Iterator[tuple[int, Any]]:
    """Each row with its number as an editor or spreadsheet shows it."""
    if path.suffix.lower() == ".csv":
        csv.field_size_limit(_LONGEST_CELL)
        rows = csv.reader(
            (part for line in _lines(path) for part in io.StringIO(line, newline="")), strict=True
        )
        header = next(rows, [])
        for number, cells in enumerate(rows, start=2):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}, row {number}: more cells than columns; quote a cell that has a comma"
                )
            yield number, dict(zip(header, cells, strict=False))
    elif path.suffix.lower() == ".jsonl":
        for number, line in enumerate(_lines(path), start=1):
            try:
                yield number, json.loads(line.strip() or "{}")
            except ValueError:
                raise InputError(f"{path}, row {number}: not JSON; put one object on each line") from None
    else:
        raise InputError(f"cannot read rows from {path}: save it as .csv or .jsonl")


def _cells(row: Any, columns: Sequence[str]) -> dict[str, Any] | None:
    """The row under tidy names, or None if it is empty."""
    if not isinstance(row, dict):
        raise InputError(f"not an object; write one with the keys {' and '.join(columns)}")
    cells = {
        name.strip().lower(): cell.strip() if isinstance(cell, str) else cell for name, cell in row.items()
    }
    if all(cell == "" for cell in cells.values()):
        return None
    if missing := [name for name in columns if name not in cells]:
        raise InputError(
            f"no {missing[0]} among {list(row)}; name a column so, with commas between the names"
        )
    return cells


def each_row[T](
    source: str | Path, columns: Sequence[str], convert: Callable[[dict[str, Any]], T]
) -> Iterator[T]:
    is_empty = True
    try:
        for number, row in _rows(Path(source)):
            if isinstance(row, dict) and row.get("format") == "ctg-run":  # a run record's header
                continue
            try:
                if cells := _cells(row, columns):
                    is_empty = False
                    yield convert(cells)
            except InputError as error:
                raise InputError(f"{source}, row {number}: {error}") from None
    except csv.Error as error:
        raise InputError(f"{source} is not well-formed CSV ({error}): check its quotes") from None
    if is_empty:
        raise InputError(f"{source} has no rows: add some under the header")


def read_table[T](
    source: str | Path, columns: Sequence[str], convert: Callable[[dict[str, Any]], T]
) -> list[T]:
    return list(each_row(source, columns, convert))


def read_requests(source: str | Path) -> list[Request]:
    """The requests of a CSV or JSON Lines file with the columns prompt, words and, if you like, id."""

    def request(cells: dict[str, Any]) -> Request:
        name = cells.get("id")
        return Request(cells["prompt"], cells["words"], None if name in (None, "") else str(name))

    return read_table(source, ("prompt", "words"), request)


def read_references(source: str | Path) -> list[str]:
    """The column `reference` of the same file, with an empty text where a row has none."""
    return read_table(source, ("prompt", "words"), lambda cells: str(cells.get("reference") or ""))


def read_counters(source: str | Path) -> set[str]:
    """Those named in the same file's column `counter`, as an exported benchmark has."""
    return set(read_table(source, ("prompt", "words"), lambda cells: str(cells.get("counter") or ""))) - {""}


def each_text(source: str | Path) -> Iterator[str]:
    """The column `text` of a CSV or JSON Lines file, or the lines of any other file that are not blank."""
    if Path(source).suffix.lower() in (".csv", ".jsonl"):
        return each_row(source, ("text",), lambda cells: cells["text"])
    if Path(source).suffix.lower() in (".tsv", ".json", ".xlsx"):
        raise InputError(f"cannot read texts from {source}: save it as .txt, .csv or .jsonl")
    return filter(None, map(str.strip, _lines(source)))


def read_texts(source: str | Path) -> list[str]:
    return list(each_text(source))
