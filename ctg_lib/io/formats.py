"""The rows of each kind of file, each with the number that an editor or spreadsheet shows."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.text.attributes.names import NAMES

_DELIMITERS = "\0,;\t|"  # the first is none at all
_ABOVE_THE_HEADER, _TITLE_ROWS = 50, 3  # rows, at most
_OPENS_WITH_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]+"[^"\t\n][^\t\n]*')

_SHARED = ("words", "chars", "style", *NAMES)  # beside a list, these hold for all its rows

type Rows = Iterator[tuple[int, Any]]


def tidy(name: object) -> str:
    """Both " Total words " and "total-words" are total_words."""
    return "_".join(str(name).lower().replace("-", " ").split())


def lines(source: str | Path) -> Iterator[str]:
    """Of a UTF-8 file, or of standard input for "-"."""
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            text = io.TextIOWrapper(file, "utf-8-sig")
            try:
                for line in iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""):
                    limits.check_limit(
                        f"a line of {source}", len(line), limits.ROW_CHARACTERS, "characters", "split it"
                    )
                    if "\0" in line:
                        raise UnicodeError
                    yield line
            finally:
                text.detach()  # or it would close standard input
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None
    except UnicodeError:
        raise InputError(f"{source} is not UTF-8 text: save it as UTF-8") from None


def _is_header(cells: Sequence[Any], columns: Sequence[str]) -> bool:
    return set(columns) <= set(map(tidy, cells))


def _header_in(rows: Sequence[Sequence[Any]], columns: Sequence[str]) -> int | None:
    """The place of the row that names the columns. Above it lies a title, which may itself say "Prompt"."""
    widths = {
        place: sum(bool(tidy(cell)) for cell in cells)
        for place, cells in enumerate(rows)
        if _is_header(cells, columns)
    }
    first = min(widths, default=None)
    if first is None or widths[first] > 1:
        return first
    return max((place for place in widths if place <= first + _TITLE_ROWS), key=lambda place: widths[place])


def _no_header(path: Path, columns: Sequence[str], top: str) -> InputError:
    wanted = f"column{'s' * (len(columns) > 1)} {' and '.join(columns)}"
    if not top.strip():
        return InputError(f"{path} has no rows: add a header with the {wanted}, and some rows under it")
    return InputError(
        f"{path} has no header with the {wanted}: it begins {top.strip()[:60]!r}; add or rename one"
    )


def _under_header(path: Path, grid: Iterable[Sequence[Any]], place: int, prose: str | None = None) -> Rows:
    """A stray cell beside the column `prose` is likely a piece of it, cut off at a comma."""
    rows = islice(enumerate(grid, start=1), place, None)
    number, header = next(rows)
    names = [tidy(name) for name in header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {twice[0]}; rename or delete one")
    named = max(column for column, name in enumerate(names, start=1) if name)
    width = named if names[named - 1] == prose else len(names)
    for number, cells in rows:
        if prose and any(cell.strip() for cell in cells[width:]):
            raise InputError(f"{path}, row {number}: more cells than columns; quote a cell that has a comma")
        is_header_again = len(names) > 1 and list(cells) == list(header)  # where two files were joined
        if not is_header_again:
            yield number, dict(zip(names, chain(cells, repeat("")), strict=False))


def _split(line: str, columns: Sequence[str]) -> tuple[str, list[str]]:
    """The delimiter that makes the line a header, if any does, and its cells."""
    splits = [(d, next(csv.reader([line], delimiter=d, skipinitialspace=True), [])) for d in _DELIMITERS]
    return next((split for split in splits if _is_header(split[1], columns)), splits[0])


def _requoted(line: str) -> str:
    """Between tabs, or in a lone column, people type a cell that opens with a quotation just as it is."""
    return _OPENS_WITH_QUOTATION.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', line)


def delimited(path: Path, columns: Sequence[str]) -> Rows:
    """The delimiter is the one that parts the header. A lone column needs none, so its commas are text."""
    csv.field_size_limit(limits.ROW_CHARACTERS)
    top = list(islice(rest := lines(path), _ABOVE_THE_HEADER))
    splits = [_split(line, columns) for line in top]
    if (place := _header_in([cells for _, cells in splits], columns)) is None:
        raise _no_header(path, columns, "".join(top))
    delimiter, body = splits[place][0], chain(top[place:], rest)
    reader = csv.reader(
        map(_requoted, body) if delimiter in "\0\t" else body,
        delimiter=delimiter,
        strict=True,
        skipinitialspace=True,
    )
    above = sum(1 for _ in csv.reader(top[:place], delimiter=delimiter))
    number = above + 1
    try:
        for number, row in _under_header(path, chain([()] * above, reader), above, columns[0]):
            yield number, row
    except csv.Error as error:
        cause = (
            "a quote is never closed"
            if "end of data" in str(error)
            else str(error).replace("'\0'", "the end")
        )
        raise InputError(f"{path}, row {number + 1}: not well-formed ({cause}); check its quotes") from None


def workbook(path: Path, columns: Sequence[str]) -> Rows:
    """The one visible sheet that has the columns."""
    from ctg_lib.io.workbooks import open_sheets, unpacked_size

    _check_size(path, unpacked_size(path))
    with open_sheets(path) as sheets:
        tops = {title: list(islice(rows(), _ABOVE_THE_HEADER)) for title, rows in sheets.items()}
        found = {title: place for title in tops if (place := _header_in(tops[title], columns)) is not None}
        if not found:
            raise _no_header(
                path, columns, " ".join(str(c) for top in tops.values() for row in top for c in row)
            )
        if len(found) > 1:
            titles = " and ".join(map(repr, found))
            raise InputError(f"{path} has those columns in the sheets {titles}: keep one, or hide the others")
        [(title, place)] = found.items()
        yield from _under_header(path, sheets[title](), place)


def _check_size(path: Path, size: int) -> None:
    limits.check_limit(str(path), size, limits.UNPACKED_BYTES, "bytes", "save it as .csv or .jsonl")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(named := {tidy(key): value for key, value in pairs}) < len(pairs):
        raise ValueError("a key comes twice in one object")
    return named


def _parse(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_object)


def json_lines(path: Path, columns: Sequence[str]) -> Rows:
    for number, line in enumerate(lines(path), start=1):
        try:
            row = _parse(line.strip() or "{}")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{path}, row {number}: not JSON ({cause}); put one object on each line"
            ) from None
        yield number, row


def json_document(path: Path, columns: Sequence[str]) -> Rows:
    """A list of rows, an object that holds one, or an object of columns, as pandas writes."""
    _check_size(path, path.stat().st_size)
    try:
        found = _parse("".join(lines(path)))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON ({error}): mend it, or name it .jsonl if a line is a row"
        ) from None
    if isinstance(found, dict):
        found = _rows_of_object(path, found, columns[0])
    return enumerate(found if isinstance(found, list) else [found], start=1)


def _rows_of_object(path: Path, found: dict[str, Any], main: str) -> list[Any]:
    if main not in found:
        lists = [key for key, value in found.items() if isinstance(value, list)]
        if len(lists) > 1:
            raise InputError(f"{path} has the lists {' and '.join(lists)}: keep only the one with the rows")
        if not lists:
            return [found]
        shared = {key: found[key] for key in _SHARED if key in found}
        return [shared | (row if isinstance(row, dict) else {main: row}) for row in found[lists[0]]]
    if not isinstance(found[main], list | dict):
        return [found]
    table = {key: dict(enumerate(own)) if isinstance(own, list) else own for key, own in found.items()}
    if not all(isinstance(own, dict) and own.keys() == table[main].keys() for own in table.values()):
        raise InputError(f"the columns of {path} differ in length: give each a value for every row")
    return [{key: own[place] for key, own in table.items()} for place in table[main]]


TABLES: dict[str, Callable[[Path, Sequence[str]], Rows]] = {
    ".csv": delimited,
    ".tsv": delimited,
    ".xlsx": workbook,
    ".json": json_document,
    ".jsonl": json_lines,
    ".ndjson": json_lines,
}
