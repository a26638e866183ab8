"""Every notebook, whole, as a user reruns it: from another folder, with their own model and data."""

import hashlib
import itertools
import re
from pathlib import Path

import papermill
import pytest

from ctg_study.shared.recorded import RECORDED
from tools.book.executing import notebooks

pytestmark = pytest.mark.slow

ITEMS = 3  # the default of none of them
WRITING = {"model": "tiny", "data": "mine.csv", "words": 6}
STYLE = {"data": "mine.txt", "base": "tiny"}

# For each chapter: its other parameters, a piece of the cell that shows the live results, and a pattern for
# the rows that those parameters give, with their labels and their n. A style study has five texts an item.
RERUNS = {
    "01": (
        {"model": "tiny", "data": "mine.csv", "intervals": 2},
        "counting_table(live)",
        r"^Words, every 2 +3 .*\nWords, implicit +3 ",
    ),
    "02": (WRITING, "length_table(live)", r"^Plain prompt +3 "),
    "03": (
        WRITING | {"rewrites": 0, "intervals": 5},
        "by_schedule(live",
        r"^5( +\d+% \[.*?\]){3}\ndecaying .*\Z",
    ),
    "04": (
        WRITING | {"methods": "plain", "scorer": "tiny", "forks": 2},
        "length_table(live)",
        r"^Plain prompt +3 .*\Z",
    ),
    "05": (
        {"model": "tiny", "data": "mine.csv", "methods": "plain", "judge": "", "items": 0},
        "method_table(live)",
        r"^mine +Plain prompt\nn +4$",  # all of the file
    ),
    "06": ({"data": "mine.txt"}, "values = measure", r"^total_words +3\.0 "),
    "07": (
        STYLE | {"shapes": 3, "texts": 16, "b": 2, "scorer": "tiny"},
        "comparison_table(live)",
        r"^One typical text +15 .*\nNearest training text +15 .*\nb = 3 +15 ",
    ),
    "08": (
        {"data": "mine.txt", "model": "published"},
        "comparison_table(live)",
        r"^One typical text +15 .*\nNearest training text +15 .*\npublished-1 +15 ",
    ),
    "09": (
        STYLE | {"methods": "nearest,base", "epochs": 1, "timed": 0},
        "main_table(live",
        r"^Nearest training text +3 .*\nBase model +3 ",
    ),
    "10": ({"data": "mine.txt", "draws": 1}, "live = effects", r"\A.*\n0 .*\n1 .*\n2 .*\Z"),
    "11": (WRITING, "falsified_table(compare", r"^True +3 "),
    "12": (
        WRITING | {"methods": "plain", "grades": 5, "data": "styled.csv"},
        "live = compare",
        r"\A +Plain prompt\nn +3$",
    ),
    "13": (
        {"model": "tiny", "data": "documents", "tasks": "cut", "methods": "sentences"},
        "target_table(live)",
        r"^Cut 25%: whole sentences +3 .*\Z",
    ),
    "14": (
        {"data": "pairs.csv", "model": "", "base": "tiny", "epochs": 1, "methods": "head,nearest"}
        | {"candidates": 1, "request": "sentences=1"},
        "control_table(live)",
        r"^LingGen on a prompt +3 .*\nNearest training text +3 ",
    ),
    "sweep": (
        {"parameter": "temperature", "values": 0.5},
        "baselines | runs",
        r"\A.*\nOne typical text +15 .*\nNearest training text +15 .*\n0\.5 +15 .*\n\n",
    ),
}


def recorded_files():
    return {
        path: hashlib.sha256(path.read_bytes()).digest() for path in RECORDED.rglob("*") if path.is_file()
    }


@pytest.fixture
def folder(tmp_path, tiny_folder):
    (tmp_path / "tiny").symlink_to(tiny_folder)
    answer = " ".join(["The tide comes in twice a day, and goes out again."] * 4)
    (tmp_path / "mine.csv").write_text(
        "prompt,words,reference\n" + "".join(f'Why {n}?,6,"{answer}"\n' for n in "abcd")
    )
    (tmp_path / "styled.csv").write_text(
        "prompt,words,sentences\n" + "".join(f"Why {n}?,6,1\n" for n in "abcd")
    )
    (tmp_path / "documents").mkdir()
    for name in "abcd":
        (tmp_path / "documents" / f"{name}.txt").write_text(answer)
    parts = itertools.product(
        ["A dog", "The old miller", "Two children", "Nobody in Paris", "She"],
        ["saw", "painted", "quietly followed", "forgot"],
        ["the boat", "a red kite", "it", "three tall horses"],
        [".", " because it rained.", ". Then it was night."],
    )
    texts = ["{} {} {}{}\n".format(*own) for own in parts]
    (tmp_path / "mine.txt").write_text("".join(texts))
    (tmp_path / "pairs.csv").write_text("prompt,text\n" + "".join(f"What happened?,{own}" for own in texts))
    return tmp_path


@pytest.mark.parametrize("path", notebooks(Path(__file__).parents[1]), ids=lambda path: path.stem)
def test_the_tables_follow_the_parameters_and_the_records_stay(path, folder):
    parameters, piece, pattern = RERUNS[path.stem.partition("_")[0]]
    assert papermill.inspect_notebook(path)["items"]["default"] != str(ITEMS)
    before = recorded_files()
    rerun = papermill.execute_notebook(
        path,
        folder / "out.ipynb",
        {"items": ITEMS, "output": "runs"} | parameters,
        cwd=folder,
        progress_bar=False,
    )
    [cell] = [cell for cell in rerun.cells if cell.cell_type == "code" and piece in cell.source]
    shown = "\n".join(output.data["text/plain"] for output in cell.outputs if "data" in output)
    assert re.search(pattern, shown, re.MULTILINE), shown
    assert recorded_files() == before
