"""Build the student's notebook, the instructor's, and a Gradescope bundle from an assignment's source."""

import inspect
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from otter.assign import main as otter_assign

from tools.course import gradescope, running
from tools.course.cases import examples, hidden_test, public_test
from tools.course.source import Assignment, tag_of
from tools.course.submissions import STAMP

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
PUBLIC_POINTS, HIDDEN_POINTS, WRITTEN_POINTS = 1, 3, 4

_CONFIGURATION = """# ASSIGNMENT CONFIG
init_cell: false
export_cell: false
strip_solutions_from_all_cells: true
python_version: "3.12"
tests: {files: true, ok_format: false}"""
_BUNDLE = """
requirements: requirements.txt
generate: {show_hidden: false}"""
_MARKS = """**Marks.** This assignment has {total} marks. Each of its {count} functions earns {public} mark
for its public test, and {hidden} more if it passes all of its hidden cases, which check the same rules on
other inputs. The experiment and your written answer earn the other {written}."""
_INSTRUCTIONS = f"""Run the next cell first, on your own computer or in Colab. It installs what is missing,
and unpacks the data and the public tests. Then replace each `...` with your code, and run the `grader.check`
cell below it. If the public test fails, it shows what it expected and what your function returned.

Before you hand in this `.ipynb` file, restart the kernel, run every cell, and save it, so that your
experiment's output is in the file. The grader stops any test after {running.SECONDS:g} seconds."""
_EXAMPLES = """The public test makes these checks, where `expect(result, answer)` compares its two arguments:

```python
{}
```"""
_SET_UP = """# @title Set-up
{stamp}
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


def _master_cells(assignment: Assignment, secret: str | None) -> Iterator[NotebookNode]:
    """Yield the cells of otter's master notebook. Without a secret, it has no hidden test and no bundle."""
    yield new_raw_cell(_CONFIGURATION if secret is None else _CONFIGURATION + _BUNDLE)
    for index, cell in enumerate(assignment.cells):
        bare = (new_code_cell if cell.cell_type == "code" else new_markdown_cell)(cell.source)
        if name := assignment.questions.get(index):
            tests = [_test_cell(public_test(assignment, index), PUBLIC_POINTS, hidden=False)]
            if secret is not None:
                tests.append(_test_cell(hidden_test(assignment, index, secret), HIDDEN_POINTS, hidden=True))
            yield new_markdown_cell(_EXAMPLES.format(examples(assignment, index)))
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
    """Return the marks, the instructions, and a cell that unpacks the data and the public tests."""
    tables = assignment.tables()
    texts = {name: table.to_csv(index=False, lineterminator="\n") for name, table in tables.items()}
    source = _SET_UP.format(
        stamp=STAMP.format(name=assignment.name, variant=assignment.variant),
        tables="\n".join(f"{name} = pd.read_csv(io.StringIO({text!r}))" for name, text in texts.items()),
        folder=f"public_tests_{assignment.name}",
        tests={path.name: path.read_text("utf-8") for path in sorted(tests.glob("*.py"))},
    )
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    count = len(assignment.questions)
    total = count * (PUBLIC_POINTS + HIDDEN_POINTS) + WRITTEN_POINTS
    marks = _MARKS.format(
        total=total, count=count, public=PUBLIC_POINTS, hidden=HIDDEN_POINTS, written=WRITTEN_POINTS
    )
    return [*map(new_markdown_cell, (marks, _INSTRUCTIONS)), new_code_cell(source, metadata=folded)]


def _assign(assignment: Assignment, secret: str | None, scratch: Path) -> dict[str, NotebookNode]:
    """Run otter in `scratch`, and return the student's and the instructor's notebooks."""
    name = f"{assignment.name}.ipynb"
    master = new_notebook(cells=list(_master_cells(assignment, secret)), metadata={"kernelspec": KERNEL})
    nbformat.write(master, scratch / name)
    (scratch / "requirements.txt").write_text("numpy\npandas\nmatplotlib\npsutil\n")
    otter_assign(str(scratch / name), str(scratch / "out"), no_pdfs=True, no_run_tests=True)
    set_up = _set_up_cells(assignment, scratch / "out" / "student" / "tests")
    notebooks = {}
    for otter_folder, role in (("student", "student"), ("autograder", "instructor")):
        notebooks[role] = nbformat.read(scratch / "out" / otter_folder / name, 4)
        notebooks[role].cells[1:1] = set_up
    return notebooks


def _write_bundle(original: Path, path: Path) -> None:
    """Copy otter's bundle with our runner in place of its own, in which one hang loses every question."""
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as bundle:
        for entry in source.infolist():
            is_runner = entry.filename == "run_otter.py"
            bundle.writestr(entry, inspect.getsource(gradescope) if is_runner else source.read(entry))
        for name in ("tools/__init__.py", "tools/course/__init__.py"):
            bundle.writestr(name, "")
        bundle.writestr("tools/course/running.py", inspect.getsource(running))


def practice_copy(assignment: Assignment) -> NotebookNode:
    """Return the student's notebook without making any hidden case, so that it needs no secret."""
    with tempfile.TemporaryDirectory() as temporary:
        return _assign(assignment, None, Path(temporary))["student"]


def build(assignment: Assignment, secret: str, folder: Path) -> None:
    """Write the secret's variant as student/NAME.ipynb, instructor/NAME.ipynb and instructor/NAME.zip."""
    with tempfile.TemporaryDirectory() as temporary:
        for role, notebook in _assign(assignment.varied(secret), secret, Path(temporary)).items():
            (folder / role).mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, folder / role / f"{assignment.name}.ipynb")
        [bundle] = Path(temporary, "out", "autograder").glob("*.zip")
        _write_bundle(bundle, folder / "instructor" / f"{assignment.name}.zip")
