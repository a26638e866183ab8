import csv

import openpyxl
import pytest

from ctg_lib import InputError, Request
from ctg_lib.io.inputs import read_texts
from ctg_lib.io.sheets import write_sheet

TEXTS = ["=1+1", "+44 is a code", "- a bullet", "@all", "1984", "bell\x07, “quote”\nand line", "#N/A"]
AWKWARD = ["a\ufffeb\uffff", "_x0042_ _x005F_ _x0043\x01", "'=1", "'Tis", '"Hi"\tand\n"bye", then']


def sheet(path, texts=TEXTS):
    items = [{"id": text, "text": text, "target": "10-20", "words": 1, "met": False} for text in texts]
    write_sheet(path, [Request(text, "10-20") for text in texts], items)
    return path


def test_a_workbook_holds_every_text_as_text(tmp_path):
    rows = list(openpyxl.load_workbook(sheet(tmp_path / "out.xlsx")).active.iter_rows(min_row=2, max_col=4))
    assert {cell.data_type for row in rows for cell in row} == {"s"}
    assert read_texts(tmp_path / "out.xlsx") == TEXTS


def test_no_csv_cell_opens_a_formula_or_looks_like_a_date(tmp_path):
    with sheet(tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = [f"'{text}" for text in TEXTS[:4]] + TEXTS[4:]
    assert [[row[name] for row in rows] for name in ("id", "prompt", "text")] == [expected] * 3
    assert rows[0]["target"] == "10 to 20"


def test_a_text_is_never_cut_to_fit_a_cell(tmp_path):
    with pytest.raises(InputError, match=r"choose a \.csv"):
        sheet(tmp_path / "out.xlsx", ["word " * 7000])


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_sheet_reads_back_as_it_was_written(tmp_path, name):
    assert read_texts(sheet(tmp_path / name, TEXTS + AWKWARD)) == TEXTS + AWKWARD
