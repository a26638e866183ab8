"""What every chapter needs: checked parameters, its own command, and a way to show the library's source."""

import ast
import inspect
import shlex
import tempfile
import textwrap
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown
from pydantic import TypeAdapter, ValidationError

from ctg_lib.errors import InputError, check_choice
from ctg_study.shared.recorded import RECORDED

_INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds
_LISTS = ("intervals", "shapes", "grades", "counts", "scored", "values")

pd.set_option("display.html.use_mathjax", False)  # a text with two dollar signs is no formula


def _statements(cells: list[str]) -> Iterator[ast.stmt]:
    for cell in cells:
        yield from ast.parse(cell).body


def check_parameters(namespace: dict[str, Any], notebook: str) -> str:
    """Check and convert what papermill passed in, and return the command that repeats this run.

    Papermill only warns of a misspelt name, and passes `-p flag false` as a string that is true.
    Parameters are the annotated assignments in the cells run so far.
    """
    if not RECORDED.exists():
        raise InputError("a notebook needs the recorded runs: in a checkout, run pip install --editable .")
    cells = namespace["In"]
    declared = {
        ast.unparse(statement.target): eval(ast.unparse(statement.annotation), namespace)
        for statement in _statements(cells)
        if isinstance(statement, ast.AnnAssign)
    }
    injected = _statements([cell for cell in cells if cell.startswith(_INJECTED)])
    command = ["papermill", f"notebooks/{notebook}.ipynb", "out.ipynb"]
    for name in (
        ast.unparse(statement.targets[0]) for statement in injected if isinstance(statement, ast.Assign)
    ):
        check_choice("parameter", name, declared)
        command += ["-p", name, str(namespace[name])]
    for name, kind in declared.items():
        namespace[name] = _convert(name, namespace[name], kind)
    return shlex.join(command)


def _convert(name: str, value: object, kind: Any) -> object:
    # Papermill reads a list of one as a number.
    if kind is str and type(value) in (int, float) and name in _LISTS:
        return str(value)
    try:
        return TypeAdapter(kind).validate_python(value, strict=isinstance(value, bool))
    except ValidationError as error:
        fix = f"; to keep it as text, pass it with -r {name}" if kind is str else ""
        raise InputError(f"parameter {name} is {value!r}: {error.errors()[0]['msg'].lower()}{fix}") from None


def names(text: str) -> list[str]:
    """Split a parameter that lists several things, with commas between."""
    return text.replace(",", " ").split()


def whole_numbers(parameter: str, text: str) -> list[int]:
    """Parse a parameter that lists whole numbers from 1 up."""
    if not all(name.isdecimal() and int(name) for name in names(text)):
        raise InputError(f"parameter {parameter} is {text!r}: give whole numbers from 1 up, as in 1,4,16")
    return [int(name) for name in names(text)]


def run_folder(output: str) -> Path:
    """Where a chapter's records go: `output`, or a new temporary folder if that is empty."""
    return Path(output or tempfile.mkdtemp(prefix="ctg-"))


def print_location(folder: Path) -> None:
    """Say where a run's files are. Tag the cell `remove-cell`, since the path is of no use in the book."""
    print(f"This run's records, and any model that it trained, are in {folder.resolve()}")


def print_warnings() -> None:
    """Show each warning once, as plain output, without the path of the file that raised it."""
    print_once = cache(print)
    warnings.showwarning = lambda message, *_: print_once(f"Warning: {message}")


def show_source(function: Any) -> Markdown:
    """A function's or a class's source, as a Markdown listing."""
    return Markdown(f"```python\n{textwrap.dedent(inspect.getsource(function))}```")
