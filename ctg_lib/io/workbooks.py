"""The cells of an .xlsx file."""

import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ctg_lib.errors import InputError


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is not a workbook, or has a password: save it again as .xlsx")


def unpacked_size(path: Path) -> int:
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        raise _damaged(path) from None


def _value(saved: Any, typed: Any) -> Any:
    """A cell that has no value gives an error, for whoever needs that cell to raise."""
    if saved.data_type == "e":
        return InputError(f"cell {typed.coordinate} holds the error {saved.value}: mend its formula")
    if typed.data_type == "f" and saved.value is None and saved.data_type == "n":
        return InputError(
            f"the formula in {typed.coordinate} has no value yet: open the workbook and save it"
        )
    if isinstance(saved.value, str):
        return unescape(saved.value).replace("\r\n", "\n")
    return "" if saved.value is None else saved.value


def _rows(values: Any, formulas: Any) -> Iterator[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs save wrong ones
    for saved, typed in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        yield list(map(_value, saved, typed))


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Callable[[], Iterator[list[Any]]]]]:
    """For each visible sheet, a function that reads its rows."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles, which we do not read
            values, formulas = (
                openpyxl.load_workbook(path, read_only=True, data_only=d) for d in (True, False)
            )
        with closing(values), closing(formulas):
            visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
            yield {title: partial(_rows, values[title], formulas[title]) for title in visible}
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise _damaged(path) from None
