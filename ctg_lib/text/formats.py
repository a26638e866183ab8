"""The rows of each kind of file, each with the number that an editor or spreadsheet shows."""

import csv
import io
import json
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError

_DELIMITERS = "\0,;\t|"  # the first is none at all
_ABOVE_THE_HEADER = 50  # rows, at most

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


def _header_in(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> int | None:
    """The place of the first row that names all the columns. What lies above it is a title."""
    found = (place for place, cells in enumerate(rows) if set(columns) <= set(map(tidy, cells)))
    return next(found, None)


def _no_header(path: Path, columns: Sequence[str], top: str) -> InputError:
    wanted = f"column{'s' * (len(columns) > 1)} {' and '.join(columns)}"
    if not top.strip():
        return InputError(f"{path} has no rows: add a header with the {wanted}, and some rows under it")
    return InputError(
        f"{path} has no header with the {wanted}: it begins {top.strip()[:60]!r}; add or rename one"
    )


def _under_header(path: Path, grid: Iterable[Sequence[Any]], place: int) -> Rows:
    rows = islice(enumerate(grid, start=1), place, None)
    number, header = next(rows)
    names = [tidy(name) for name in header]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {twice[0]}; rename or delete one")
    for number, cells in rows:
        if path.suffix.lower() != ".xlsx" and any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(f"{path}, row {number}: more cells than columns; quote a cell that has a comma")
        is_header_again = len(names) > 1 and list(cells) == list(header)  # where two files were joined
        if not is_header_again:
            yield number, dict(zip(names, chain(cells, repeat("")), strict=False))


def delimited(path: Path, columns: Sequence[str]) -> Rows:
    """The delimiter is the one that parts the header. A lone column needs none, so its commas are text."""
    csv.field_size_limit(limits.ROW_CHARACTERS)
    top: list[str] = []
    for line in islice(rest := lines(path), _ABOVE_THE_HEADER):
        top.append(line)
        splits = (next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS)
        if (choice := _header_in(splits, columns)) is not None:
            break
    else:
        raise _no_header(path, columns, "".join(top))
    delimiter = _DELIMITERS[choice]
    above = sum(1 for _ in csv.reader(top[:-1], delimiter=delimiter))
    reader = csv.reader(chain(top[-1:], rest), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = above
    try:
        for number, row in _under_header(path, chain([()] * above, reader), above):
            yield number, row
    except csv.Error as error:
        raise InputError(
            f"{path}, row {max(number, above + 1) + 1}: not well-formed ({error}); check its quotes"
        ) from None


def workbook(path: Path, columns: Sequence[str]) -> Rows:
    """The one visible sheet that has the columns. A formula gives the value that was saved with it."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def cells(sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # some programs save wrong ones
        for row in sheet.iter_rows(values_only=True):
            yield [
                ""
                if cell is None
                else unescape(cell).replace("\r\n", "\n")
                if isinstance(cell, str)
                else cell
                for cell in row
            ]

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # of styles, which we do not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{path} is not a workbook, or has a password: save it again as .xlsx") from None
    with closing(book):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        places = {sheet: _header_in(islice(cells(sheet), _ABOVE_THE_HEADER), columns) for sheet in sheets}
        found = [(sheet, place) for sheet, place in places.items() if place is not None]
        if not found:
            raise _no_header(path, columns, " ".join(map(str, next(cells(sheets[0]), []))))
        if len(found) > 1:
            titles = " and ".join(repr(sheet.title) for sheet, _ in found)
            raise InputError(f"{path} has those columns in the sheets {titles}: keep one, or hide the others")
        yield from _under_header(path, cells(found[0][0]), found[0][1])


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
        return found[lists[0]] if lists else [found]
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
