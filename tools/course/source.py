"""An assignment's one source: a jupytext script that holds its text, solutions and marking.

A code cell with a solution, followed by a cell tagged "public" and one tagged "marking", is a question, named
after its function. For a question q, the marking defines `cases_q(rng)`, which gives tuples of arguments, and
`wrong_q`. It may define `observe_q(function, *arguments)`, which makes the call, and `library_q`.
"""

import ast
import random
import textwrap
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jupytext
import numpy as np
import pandas as pd
from nbformat import NotebookNode

SOURCES = Path(__file__).parents[2] / "notebooks" / "assignments"

_COMPARISON = """
def same(found, stored):
    found = found.tolist() if hasattr(found, "tolist") else found
    if isinstance(stored, dict):
        return found.keys() == stored.keys() and all(same(found[key], stored[key]) for key in stored)
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(same, found, stored))
    if isinstance(stored, float):
        return abs(found - stored) <= 1e-9 + 1e-6 * abs(stored)
    return found == stored
"""


def tag_of(cell: NotebookNode) -> str:
    """Return a cell's first tag, or ""."""
    return next(iter(cell.metadata.get("tags", [])), "")


def _as_literal(value: Any) -> Any:
    """Convert arrays and tuples to lists and Python numbers, whose `repr` is a literal."""
    if isinstance(value, dict):
        return {key: _as_literal(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_literal, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _definitions(source: str) -> Iterator[ast.FunctionDef]:
    return (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))


@dataclass(frozen=True)
class Assignment:
    """An assignment, read from the jupytext script at `path`."""

    path: Path

    @cached_property
    def cells(self) -> list[NotebookNode]:
        return jupytext.read(self.path, fmt="py:percent").cells

    @cached_property
    def questions(self) -> dict[int, str]:
        """Each question's name, by the index of its solution's cell."""
        indices = [index - 1 for index, cell in enumerate(self.cells) if tag_of(cell) == "public"]
        return {index: next(_definitions(self.cells[index].source)).name for index in indices}

    @cached_property
    def namespace(self) -> dict[str, Any]:
        """The names that the solution, data and marking cells define. The experiment is not run."""
        names: dict[str, Any] = {}
        for cell in self.cells[: max(self.questions) + 3]:
            if cell.cell_type == "code" and tag_of(cell) != "public":
                exec(cell.source, names)
        return names

    def tables(self, cell: NotebookNode) -> dict[str, pd.DataFrame]:
        """Return the tables that a cell tagged "data" assigns, by name."""
        nodes = [node for node in ast.parse(cell.source).body if isinstance(node, ast.Assign)]
        return {name: self.namespace[name] for name in (ast.unparse(node.targets[0]) for node in nodes)}

    def public_test(self, index: int) -> str:
        """Return the source of the public test for the question in cell `index`."""
        return _otter_test(
            self.questions[index], "public", f"import numpy as np\n{self.cells[index + 1].source}"
        )

    def hidden_test(self, index: int, secret: str) -> str:
        """Return a hidden test's source: cases seeded by `secret` and their answers, but no solution."""
        name = self.questions[index]
        cases = self.namespace[f"cases_{name}"](random.Random(f"{secret}/{self.path.stem}/{name}"))
        observe, body = self.namespace.get(f"observe_{name}"), _COMPARISON
        if observe:
            marking = "\n".join(cell.source for cell in self.cells if tag_of(cell) == "marking")
            body += next(ast.unparse(node) for node in _definitions(marking) if node.name == observe.__name__)
        call = f"{observe.__name__}({name}, *arguments)" if observe else f"{name}(*arguments)"
        stored = [[case, eval(call, self.namespace | {"arguments": deepcopy(case)})] for case in cases]
        body += f"\nfor arguments, stored in {_as_literal(stored)!r}:\n    assert same({call}, stored)"
        return _otter_test(name, "hidden", body)


def _otter_test(name: str, kind: str, body: str) -> str:
    """Wrap `body` as an otter test. Otter passes the student's function by the parameter's name."""
    return (
        f"def test_{kind}({name}):\n{textwrap.indent(body.strip(), '    ')}\n\ntest_{kind}({name})  # IGNORE"
    )


def assignments() -> list[Assignment]:
    """List the assignments in order."""
    return [Assignment(path) for path in sorted(SOURCES.glob("*.py"))]
