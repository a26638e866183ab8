"""Reading users' files and folders, whatever their format, for the commands and the notebooks."""

import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.io import records
from ctg_lib.io.columns import Rows, TableSpec, normalize_name
from ctg_lib.io.formats import TABLE_FORMATS, delimited, json_lines, table_format
from ctg_lib.io.formats.plain_text import read_lines
from ctg_lib.io.word import docx_text

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".rst", ".docx")
_UNSUPPORTED_SUFFIXES = (".xls", ".xlsm", ".ods", ".numbers", ".doc", ".odt", ".rtf", ".pdf", ".parquet")
_SYSTEM_FILES = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')

type Cells = dict[str, Any]


def read_text(source: str | Path, encoding: str | None = None, markdown: bool = True) -> str:
    """Read a whole file as one text.

    Args:
        source: A text file, a Word file, or "-" for standard input.
        encoding: A text file's encoding, if it is not UTF-8.
        markdown: Whether a Word file's headings, lists and tables are marked as in Markdown.
    """
    if Path(source).suffix.lower() in (*_UNSUPPORTED_SUFFIXES, ".xlsx"):
        raise InputError(f"cannot read {source} as a text: save it as .txt or .docx")
    pieces, size = [], 0
    for line in _text_lines(source, encoding, markdown):
        pieces.append(line)
        size += len(line)
        limits.check_limit(str(source), size, limits.ROW_CHARACTERS, "characters", "split it")
    return "".join(pieces)


def _text_lines(source: str | Path, encoding: str | None, markdown: bool) -> Iterator[str]:
    if Path(source).suffix.lower() != ".docx":
        return read_lines(source, encoding)
    return iter(docx_text(source, markdown).splitlines(keepends=True))


def is_folder(source: str | Path) -> bool:
    """Whether a source names a folder. An empty name and "-" do not."""
    return source not in ("", "-") and Path(source).is_dir()


def list_files(folder: str | Path) -> list[Path]:
    """List a folder's files at any depth, without hidden ones, and with 2.txt before 10.txt."""
    files = [
        path
        for path in Path(folder).rglob("*")
        if path.is_file() and not any(map(_SYSTEM_FILES.fullmatch, path.relative_to(folder).parts))
    ]
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.as_posix().lower()))


def _text_file_rows(source: str | Path, spec: TableSpec, has_column: bool) -> Rows:
    """Read a row from each line, unless the first line shows that the file is a table.

    A pipe has no suffix to say so, and Excel saves a table with tabs as .txt.
    """
    lines = _text_lines(source, spec.encoding, markdown=False)
    first = next(lines, "")
    lines = chain([first], lines)
    if _JSON_OBJECT.fullmatch(first):
        return json_lines.parse_rows(source, lines)
    if has_column or delimited.is_header(first, spec):
        return delimited.parse_rows(source, lines, spec)
    if (name := normalize_name(first)) == spec.required[0]:
        raise InputError(f"{source}, row 1: {name!r} may be a header; delete it, or pass --column {name}")
    return enumerate(lines, start=1)


def _record_rows(path: Path) -> Rows:
    """Return a run record's items, as a resumed run would see them."""
    if not path.read_bytes().endswith(b"\n"):
        warnings.warn(
            f"the last line of {path} has no line break, so it is skipped as unfinished", stacklevel=2
        )
    return enumerate(records.read_record(path).items, start=2)


def _file_rows(source: str | Path, spec: TableSpec, column: str | None) -> Rows:
    """Yield a file's rows, with the cells of `column` under the name of the first required column."""
    path, text_column = Path(source), spec.required[0]
    if path.suffix.lower() in _UNSUPPORTED_SUFFIXES:
        raise InputError(f"cannot read {source}: save it as .txt, .csv or .xlsx")
    is_record = records.is_record(path)  # if so, the user's column and encoding are for their other files
    name = normalize_name(column) if column and not is_record else text_column
    spec = replace(spec, required=(name, *spec.required[1:]))
    if is_record:
        rows = _record_rows(path)
    elif path.suffix.lower() not in TABLE_FORMATS:
        rows = _text_file_rows(source, spec, has_column=bool(column))
    elif path.exists():
        rows = table_format(path).read_rows(path, spec)
    else:
        raise InputError(f"cannot read {source}: there is no such file; check the path")
    for number, row in rows:
        if isinstance(row, list):
            raise InputError(f"{source}, row {number}: not an object; write one with the key {name}")
        cells = row if isinstance(row, dict) else {name: row}
        if _is_empty(cells) or cells.get("format") == records.FORMAT:
            continue
        if missing := [required for required in spec.required if required not in cells]:
            raise InputError(
                f"{source}, row {number}: no {missing[0]} among {list(cells)}; "
                "add a column or key of that name, or name another with --column"
            )
        cells[text_column] = cells.pop(name)
        yield number, cells


def _is_empty(cells: Cells) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells.values())


def _folder_rows(
    folder: str | Path, spec: TableSpec, column: str | None, name_all: bool
) -> Iterator[tuple[str, Cells]]:
    """Yield each table's rows, and each text file as one row whose id is its path in the folder."""
    files = list_files(folder)
    if odd := [path for path in files if path.suffix.lower() not in (*_TEXT_SUFFIXES, *TABLE_FORMATS)]:
        raise InputError(
            f"cannot read {odd[0]}: save it as .txt, .docx, .csv or .xlsx, or move it out of the folder"
        )
    for path in files:
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() in TABLE_FORMATS:
            for number, cells in _file_rows(path, spec, column):
                own_id = {"id": f"{name}:{cells.get('id') or number}"} if name_all else {}
                yield f"{path}, row {number}", cells | own_id
        elif (text := read_text(path, spec.encoding)).strip() or name_all:
            yield str(path), {spec.required[0]: text, "id": name}
        else:
            warnings.warn(f"{path} is empty, so it is skipped", stacklevel=2)


def each_row[T](
    source: str | Path,
    spec: TableSpec,
    convert: Callable[[Cells], T],
    column: str | None = None,
    name_all: bool = False,
) -> Iterator[T]:
    """Stream the rows that are not empty.

    Args:
        source: A table, a text file with a row on each line, a folder, or "-" for standard input.
        spec: The columns to look for, and the encoding.
        convert: Turns a row's cells into a value. An `InputError` from it gets the row's file and number.
        column: The user's name for the first required column, if it has another.
        name_all: In a folder, give a row to an empty file too, and start every id with its file's path.
    """
    if is_folder(source):
        rows = _folder_rows(source, spec, column, name_all)
    else:
        rows = ((f"{source}, row {number}", cells) for number, cells in _file_rows(source, spec, column))
    location = ""
    for location, cells in rows:
        try:
            yield convert(
                {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells.items()}
            )
        except InputError as error:
            raise InputError(f"{location}: {error}") from None
    if not location and Path(source).suffix.lower() in TABLE_FORMATS:
        raise InputError(f"{source} has no rows: add some under the header")


def read_table[T](
    source: str | Path,
    columns: Sequence[str],
    convert: Callable[[Cells], T],
    max_rows: int = limits.TEXTS,
    *,
    optional: Sequence[str] = (),
    column: str | None = None,
    encoding: str | None = None,
) -> list[T]:
    """Read all of `each_row` into a list, which must have between one row and `max_rows`.

    `columns`, `optional` and `encoding` make the `TableSpec`.
    """
    rows = list(
        islice(each_row(source, TableSpec(columns, optional, encoding), convert, column), max_rows + 1)
    )
    limits.check_limit(str(source), len(rows), max_rows, "rows", "split it")
    if not rows:
        raise InputError(f"{source} has no text: add some")
    return rows


def as_text(cells: Cells, name: str) -> str:
    """Return a cell as a string. A spreadsheet or a JSON file may hold the text 1984 as a number."""
    cell = cells.get(name, "")
    if isinstance(cell, InputError):
        raise cell
    if isinstance(cell, float) and math.isfinite(cell):
        return f"{cell:.15g}"
    if isinstance(cell, bool) or not isinstance(cell, str | int | None):
        raise InputError(f"the {name} is the {type(cell).__name__} {str(cell)[:40]}: store it as text")
    return "" if cell is None else str(cell)


def each_text(source: str | Path, column: str | None = None, encoding: str | None = None) -> Iterator[Cells]:
    """Stream a source's texts as rows with a `text`, and with an `id` if the source gives one."""

    def convert(cells: Cells) -> Cells:
        return {name: as_text(cells, name) for name in ("id", "text") if name in cells}

    return each_row(source, TableSpec(("text",), ("id",), encoding), convert, column, name_all=True)


def read_texts(source: str | Path, column: str | None = None, encoding: str | None = None) -> list[str]:
    """Read a table's column `text` (or `column`), a text file's lines, or a folder's files."""
    return read_table(
        source,
        ("text",),
        lambda cells: as_text(cells, "text"),
        optional=("id",),
        column=column,
        encoding=encoding,
    )
