"""A run's texts as a spreadsheet, in which no cell can be taken for a formula or a date."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.records import Item
from ctg_lib.request import Request

_LONGEST_CELL = 32_767  # Excel's, past which openpyxl cuts in silence
_OPENS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")

type Table = list[list[Any]]


def _rows(requests: Sequence[Request], items: Sequence[Item]) -> list[Item]:
    rows = []
    for request, item in zip(requests, items, strict=True):
        row = {"id": item["id"], "prompt": request.prompt, "text": item["text"]}
        row |= {
            "target": item["target"].replace("-", " to "),
            "words_written": item["words"],
            "met": item["met"],
        }
        if item.get("chars"):
            row |= {"target_chars": item["chars"].replace("-", " to "), "chars_written": len(item["text"])}
        for name, goal in item.get("style", {}).items():
            row |= {f"target_{name}": goal, f"achieved_{name}": round(item["achieved"][name], 3)}
        rows.append(row)
    return rows


def _as_csv(table: Table) -> bytes:
    """CSV has no types, so a text that opens like a formula gets the apostrophe that marks a text."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_OPENS_A_FORMULA) else cell

    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_STRINGS).writerows(map(guarded, row) for row in table)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def _as_workbook(table: Table) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, row in enumerate(table, start=1):
        for column, value in enumerate(row, start=1):
            cell = book.active.cell(number, column)
            if not isinstance(value, str):
                cell.value = value
                continue
            text = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
            if len(text) > _LONGEST_CELL:
                raise InputError(f"item {row[0]} is too long for a workbook's cell: choose a .csv output")
            cell.value, cell.data_type = text, "s"
    book.save(content)
    return content.getvalue()


def write_sheet(path: Path, requests: Sequence[Request], items: Sequence[Item]) -> None:
    write_table(path, _rows(requests, items))


def write_table(path: Path, rows: Sequence[Item]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    table: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    write_atomically(path, _as_csv(table) if path.suffix.lower() == ".csv" else _as_workbook(table))
