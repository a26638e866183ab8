import csv
import re

import openpyxl
import pytest

from ctg_lib import InputError, Request
from ctg_lib.cli import main
from ctg_lib.io.inputs import read_texts
from ctg_lib.io.sheets import write_sheet

TEXTS = ["=1+1", "+44 is a code", "- a bullet", "@all", "1984", "bell\x07, “quote”\nand line", "#N/A"]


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


def test_the_command_replaces_neither_a_sheet_nor_its_input(tmp_path, tiny_folder):
    source, output = tmp_path / "in.csv", tmp_path / "out.xlsx"
    source.write_text("prompt\nOne\nTwo\n")
    command = [
        "write",
        "--input",
        str(source),
        "--words",
        "2",
        "--model",
        tiny_folder,
        "--method",
        "truncate",
    ]
    assert main([*command, "--output", str(output)]) == 0
    written = read_texts(tmp_path / "out.run.jsonl")
    # A random model may write a carriage return, which a workbook keeps as a line feed.
    assert [text.strip() for text in read_texts(output)] == [re.sub("\r\n?", "\n", text) for text in written]
    output.write_text("edited")
    assert main([*command, "--output", str(output)]) == 2
    assert main([*command, "--output", str(source), "--overwrite"]) == 2
    assert (output.read_text(), source.read_text()) == ("edited", "prompt\nOne\nTwo\n")
