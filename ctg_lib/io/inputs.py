"""The one reader of users' files, for the commands and the notebooks."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.io.formats import TABLES, Rows, lines

_TEXT_FILES = ("", ".txt", ".text", ".md", ".markdown", ".rst")
_NOT_TEXT = (".xls", ".xlsm", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".parquet")
_LEFT_BY_PROGRAMS = re.compile(r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)

type Cells = dict[str, Any]


def read_text(source: str | Path) -> str:
    """A whole file as one text."""
    if Path(source).suffix.lower() in (*_NOT_TEXT, ".xlsx"):
        raise InputError(f"cannot read {source} as a text: save it as .txt")
    pieces, size = [], 0
    for line in lines(source):
        pieces.append(line)
        limits.check_limit(
            str(source), size := size + len(line), limits.ROW_CHARACTERS, "characters", "split it"
        )
    return "".join(pieces)


def _files(folder: Path) -> list[Path]:
    """Sorted as people number them: 2 comes before 10."""
    found = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(_LEFT_BY_PROGRAMS.fullmatch, path.relative_to(folder).parts))
    ]
    if odd := [path for path in found if path.suffix.lower() not in (*_TEXT_FILES, *TABLES)]:
        raise InputError(
            f"cannot read {odd[0]}: save it as .txt, .csv or .xlsx, or move it out of the folder"
        )
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.as_posix().lower()))


def _rows(source: str | Path, columns: Sequence[str]) -> Rows:
    suffix = Path(source).suffix.lower()
    if suffix in _NOT_TEXT:
        raise InputError(f"cannot read {source}: save it as .txt, .csv or .xlsx")
    if suffix in TABLES and not Path(source).exists():
        raise InputError(f"cannot read {source}: there is no such file; check the path")
    return TABLES[suffix](Path(source), columns) if suffix in TABLES else enumerate(lines(source), start=1)


def _placed_rows(source: str | Path, columns: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Alone, a text file has a row on each line. In a folder it is one row, with its name as the id."""
    is_folder = source not in ("", "-") and Path(source).is_dir()
    for path in _files(Path(source)) if is_folder else [source]:
        if not is_folder or Path(path).suffix.lower() in TABLES:
            yield from ((f"{path}, row {number}", row) for number, row in _rows(path, columns))
        elif (text := read_text(path)).strip():
            yield str(path), {columns[0]: text, "id": Path(path).relative_to(source).as_posix()}


def _cells(row: Any, columns: Sequence[str]) -> Cells | None:
    """None if the row is empty, or is a run record's header. A lone value is the first column's."""
    if isinstance(row, list):
        raise InputError(f"not an object; write one with the keys {' and '.join(columns)}")
    cells = row if isinstance(row, dict) else {columns[0]: row}
    cells = {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells.items()}
    if all(cell in ("", None) for cell in cells.values()) or cells.get("format") == "ctg-run":
        return None
    if missing := [name for name in columns if name not in cells]:
        raise InputError(f"no {missing[0]} among {list(cells)}; add a column or key of that name")
    return cells


def as_text(cells: Cells, name: str) -> str:
    """A spreadsheet or JSON holds the text 1984 as a number."""
    cell = cells.get(name, "")
    if isinstance(cell, InputError):
        raise cell
    if isinstance(cell, float) and math.isfinite(cell):
        return f"{cell:.15g}"
    if isinstance(cell, bool) or not isinstance(cell, str | int | None):
        raise InputError(f"the {name} is the {type(cell).__name__} {str(cell)[:40]}: store it as text")
    return "" if cell is None else str(cell)


def each_row[T](source: str | Path, columns: Sequence[str], convert: Callable[[Cells], T]) -> Iterator[T]:
    """Each row that is not empty, converted. An error names its row."""
    is_empty = True
    for place, row in _placed_rows(source, columns):
        try:
            if cells := _cells(row, columns):
                is_empty = False
                yield convert(cells)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if is_empty and Path(source).suffix.lower() in TABLES:
        raise InputError(f"{source} has no rows: add some under the header")


def read_table[T](
    source: str | Path, columns: Sequence[str], convert: Callable[[Cells], T], most: int = limits.TEXTS
) -> list[T]:
    rows = list(islice(each_row(source, columns, convert), most + 1))
    limits.check_limit(str(source), len(rows), most, "rows", "split it")
    if not rows:
        raise InputError(f"{source} has no text: add some")
    return rows


def each_text(source: str | Path) -> Iterator[str]:
    """A table's column `text`, a text file's lines, or a folder's files."""
    return each_row(source, ("text",), lambda cells: as_text(cells, "text"))


def read_texts(source: str | Path) -> list[str]:
    return read_table(source, ("text",), lambda cells: as_text(cells, "text"))
