"""Excel workbooks (.xlsx)."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

import openpyxl
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.io.columns import (
    HEADER_SEARCH_ROWS,
    Grid,
    Rows,
    TableSpec,
    choose_header,
    header_candidates,
    named_rows,
    no_header_error,
    warn_of_title,
)

_MAX_CELL_CHARACTERS = 32_767  # Excel's limit, past which openpyxl cuts in silence
# What XML cannot hold, and an underscore that would be read as the start of an escape such as _x0007_.
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_rows(path: Path, spec: TableSpec) -> Rows:
    """Yield the rows under the header, from the one visible sheet that has the required columns."""
    with _reporting_damage(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_limit(str(path), size, limits.UNPACKED_BYTES, "bytes", "save it as .csv or .jsonl")
        with (
            closing(_load(path, data_only=True)) as values,
            closing(_load(path, data_only=False)) as formulas,
        ):
            tops = {
                sheet.title: list(islice(_grid(sheet, formulas[sheet.title]), HEADER_SEARCH_ROWS))
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            }
            title, header_row = _choose_sheet(path, tops, spec)
            warn_of_title(path, tops[title][:header_row])
            rows = enumerate(_grid(values[title], formulas[title]), start=1)
            yield from named_rows(path, _fill_merged(islice(rows, header_row, None), values[title]))


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    """Turn whatever zipfile, zlib, the XML parser or openpyxl raises on a broken file into one line."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        raise InputError(
            f"{path} is not a workbook, is damaged or has a password: save it again as .xlsx"
        ) from error


def _elements(xml: IO[bytes], tag: str) -> Iterator[Element]:
    """Stream the elements of one kind from a part of a workbook."""
    for _, element in iterparse(xml):
        name = element.tag.removeprefix(f"{{{SHEET_MAIN_NS}}}")
        if name == tag:
            yield element
        if name in (tag, "row"):
            element.clear()


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Read the shared strings with their escapes whole. openpyxl drops that of an underscore."""
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as xml:
                self.shared_strings = [Text.from_tree(string).content for string in _elements(xml, "si")]


def _load(path: Path, data_only: bool) -> Any:
    reader = _Reader(path, read_only=True, data_only=data_only)
    with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
        reader.read()
    return reader.wb


def _choose_sheet(path: Path, tops: dict[str, list[list[Any]]], spec: TableSpec) -> tuple[str, int]:
    """Return the title of the sheet that has the header, and the header's index in it."""
    headers = {title: choose_header(path, header_candidates(top, spec)) for title, top in tops.items()}
    found = [(title, header.row) for title, header in headers.items() if header]
    if not found:
        raise no_header_error(
            path, spec, " ".join(str(c) for top in tops.values() for row in top for c in row)
        )
    if len(found) > 1:
        titles = " and ".join(repr(title) for title, _ in found)
        raise InputError(f"{path} has those columns in the sheets {titles}: keep one, or hide the others")
    return found[0]


def _grid(values: Any, formulas: Any) -> Iterator[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs save wrong ones
    for saved, typed in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        yield list(map(_cell_value, saved, typed))


def _cell_value(saved: Any, typed: Any) -> Any:
    """Return a cell's value. A broken formula gives an error, which is raised only if the cell is used."""
    if saved.data_type == "e":
        return InputError(f"cell {typed.coordinate} holds the error {saved.value}: mend its formula")
    if typed.data_type == "f" and saved.value is None and saved.data_type == "n":
        return InputError(
            f"the formula in {typed.coordinate} has no value yet: open the workbook and save it"
        )
    if isinstance(saved.value, str):
        return unescape(saved.value).replace("\r\n", "\n")
    return "" if saved.value is None else saved.value


def _fill_merged(rows: Rows, sheet: Any) -> Rows:
    """Copy a merged cell's value down to each row that it spans. An otherwise empty row stays empty."""
    starts = defaultdict(list)
    with sheet._get_source() as xml:  # a streamed sheet does not list its merged cells
        for merged in _elements(xml, "mergeCell"):
            column, first_row, _, last_row = range_boundaries(merged.get("ref"))
            starts[first_row].append((column - 1, last_row))
    spans: dict[int, tuple[int, Any]] = {}  # for a column's index, the last row and the value
    for number, cells in rows:
        own = dict(enumerate(cells))
        spans = {index: span for index, span in spans.items() if span[0] >= number}
        if any(cell != "" for cell in cells):
            own |= {index: value for index, (_, value) in spans.items()}
        spans |= {index: (last_row, own.get(index, "")) for index, last_row in starts.pop(number, ())}
        yield number, [own.get(index, "") for index in range(max(own, default=-1) + 1)]


def to_bytes(grid: Grid, suffix: str) -> bytes:
    """Encode a table as a workbook in which every string is typed as text, so none becomes a formula."""
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for number, row in enumerate(grid, start=1):
        for column, value in enumerate(row, start=1):
            cell = workbook.active.cell(number, column)
            if not isinstance(value, str):
                cell.value = value
                continue
            text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
            if len(text) > _MAX_CELL_CHARACTERS:
                raise InputError(f"item {row[0]} is too long for a workbook's cell: choose a .csv output")
            cell.value, cell.data_type = text, "s"
    workbook.save(content)
    return content.getvalue()
