"""Build the student's notebook, the instructor's, and a Gradescope bundle from an assignment's source."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from otter.assign import main as otter_assign

from tools.course.source import Assignment, tag_of

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
PUBLIC_POINTS, HIDDEN_POINTS, WRITTEN_POINTS = 1, 3, 4

_CONFIGURATION = """# ASSIGNMENT CONFIG
init_cell: false
export_cell: false
strip_solutions_from_all_cells: true
requirements: requirements.txt
python_version: "3.12"
tests: {files: true, ok_format: false}
generate: {show_hidden: false}"""
_INSTRUCTIONS = """Run the next cell first, on your own computer or in Colab. It installs what is missing, and
unpacks the data and the public tests. Replace each `...` with your code, in its own cell. Hidden tests check
the same rules on other cases.

Before you hand in this `.ipynb` file, restart and run it all: it must finish within a minute."""
_SET_UP = """# @title Set-up
import importlib.util
import io
from pathlib import Path

if not importlib.util.find_spec("otter"):
    %pip install --quiet "otter-grader>=7,<8"

import otter
import pandas as pd

{tables}
tests = Path({folder!r})
tests.mkdir(exist_ok=True)
for name, source in {tests!r}.items():
    (tests / name).write_text(source, encoding="utf-8")
grader = otter.Notebook(tests_dir=str(tests))"""


def _block(name: str, cells: list[NotebookNode], options: str = "") -> list[NotebookNode]:
    """Wrap cells in otter's BEGIN and END cells."""
    return [new_raw_cell(f"# BEGIN {name}\n{options}".strip()), *cells, new_raw_cell(f"# END {name}")]


def _test_cell(source: str, points: int, hidden: bool) -> NotebookNode:
    return new_code_cell(
        f'""" # BEGIN TEST CONFIG\npoints: {points}\nhidden: {hidden}\n""" # END TEST CONFIG\n{source}'
    )


def _master_cells(assignment: Assignment, secret: str) -> Iterator[NotebookNode]:
    """Yield the cells of otter's master notebook. The source's data and marking cells are left out."""
    yield new_raw_cell(_CONFIGURATION)
    for index, cell in enumerate(assignment.cells):
        bare = (new_code_cell if cell.cell_type == "code" else new_markdown_cell)(cell.source)
        if name := assignment.questions.get(index):
            tests = [
                _test_cell(assignment.public_test(index), PUBLIC_POINTS, hidden=False),
                _test_cell(assignment.hidden_test(index, secret), HIDDEN_POINTS, hidden=True),
            ]
            yield from _block(
                "QUESTION", _block("SOLUTION", [bare]) + _block("TESTS", tests), f"name: {name}"
            )
        elif tag_of(cell) == "question":
            answer = _block("SOLUTION", [new_markdown_cell(assignment.cells[index + 1].source)])
            options = f"name: interpretation\nmanual: true\npoints: {WRITTEN_POINTS}"
            yield from _block("QUESTION", [bare, *answer], options)
        elif not tag_of(cell):
            yield bare


def _set_up_cells(assignment: Assignment, tests: Path) -> list[NotebookNode]:
    """Return the instructions and a cell that unpacks the data and public tests, so one file is enough."""
    [cell] = [cell for cell in assignment.cells if tag_of(cell) == "data"]
    texts = {
        name: table.to_csv(index=False, lineterminator="\n")
        for name, table in assignment.tables(cell).items()
    }
    source = _SET_UP.format(
        tables="\n".join(f"{name} = pd.read_csv(io.StringIO({text!r}))" for name, text in texts.items()),
        folder=f"public_tests_{assignment.path.stem}",
        tests={path.name: path.read_text("utf-8") for path in sorted(tests.glob("*.py"))},
    )
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return [new_markdown_cell(_INSTRUCTIONS), new_code_cell(source, metadata=folded)]


def build(assignment: Assignment, secret: str, folder: Path) -> None:
    """Write student/NAME.ipynb, instructor/NAME.ipynb and instructor/NAME.zip in `folder`."""
    name = f"{assignment.path.stem}.ipynb"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        master = new_notebook(cells=list(_master_cells(assignment, secret)), metadata={"kernelspec": KERNEL})
        nbformat.write(master, scratch / name)
        (scratch / "requirements.txt").write_text("numpy\npandas\nmatplotlib\n")
        otter_assign(str(scratch / name), str(scratch / "out"), no_pdfs=True, no_run_tests=True)
        set_up = _set_up_cells(assignment, scratch / "out" / "student" / "tests")
        for otter_folder, role in (("student", "student"), ("autograder", "instructor")):
            notebook = nbformat.read(scratch / "out" / otter_folder / name, 4)
            notebook.cells[1:1] = set_up
            (folder / role).mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, folder / role / name)
        [bundle] = (scratch / "out" / "autograder").glob("*.zip")
        shutil.copy(bundle, (folder / "instructor" / name).with_suffix(".zip"))
