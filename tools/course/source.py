"""An assignment's one source: a jupytext script that holds its text, rules, solutions and marking.

A code cell with a solution, followed by a cell tagged "public" and one tagged "marking", is a question, named
after its function. For a question q, the marking defines `cases_q(rng)`, which gives tuples of arguments, and
`wrong_q`. It may define `observe_q(function, *arguments)`, which makes the call, and `library_q`.
"""

import ast
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jupytext
import pandas as pd
from nbformat import NotebookNode

from tools.course.rules import Value, choose, declared, fill

SOURCES = Path(__file__).parents[2] / "notebooks" / "assignments"


def tag_of(cell: NotebookNode) -> str:
    """Return a cell's first tag, or ""."""
    return next(iter(cell.metadata.get("tags", [])), "")


def definitions(source: str) -> Iterator[ast.FunctionDef]:
    """Yield the functions that a cell defines."""
    return (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))


@cache
def _read(path: Path) -> list[NotebookNode]:
    return jupytext.read(path, fmt="py:percent").cells


@dataclass(frozen=True, eq=False)
class Assignment:
    """One variant of the assignment at `path`. A rule that is not in `chosen` has its public value."""

    path: Path
    chosen: Mapping[str, Value] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def options(self) -> dict[str, list[Value]]:
        """The values that each rule can take, the public one first."""
        [cell] = [cell for cell in _read(self.path) if tag_of(cell) == "rules"]
        return declared(cell.source)

    @cached_property
    def rules(self) -> dict[str, Value]:
        return {name: self.chosen.get(name, values[0]) for name, values in self.options.items()}

    @property
    def variant(self) -> str:
        """A label for these rules. It is made from the rules alone, so it says nothing of the secret."""
        return hashlib.sha256(repr(self.rules).encode()).hexdigest()[:8] if self.chosen else "public"

    def varied(self, secret: str) -> "Assignment":
        """Return the variant that a secret chooses."""
        return Assignment(self.path, choose(self.options, f"{secret}/{self.name}"))

    @cached_property
    def cells(self) -> list[NotebookNode]:
        """The cells with the rules' values written in, and without the cell that declares them."""
        return [
            NotebookNode(cell, source=fill(cell.source, self.rules, cell.cell_type == "code"))
            for cell in _read(self.path)
            if tag_of(cell) != "rules"
        ]

    @property
    def chapters(self) -> list[str]:
        """The notebooks to read first, by their stems, from the first cell's metadata."""
        return self.cells[0].metadata.chapters

    @cached_property
    def questions(self) -> dict[int, str]:
        """Each question's name, by the index of its solution's cell."""
        indices = [index - 1 for index, cell in enumerate(self.cells) if tag_of(cell) == "public"]
        return {index: next(definitions(self.cells[index].source)).name for index in indices}

    @cached_property
    def namespace(self) -> dict[str, Any]:
        """The names that the solution, data and marking cells define. The experiment is not run."""
        names: dict[str, Any] = {}
        for cell in self.cells[: max(self.questions) + 3]:
            if cell.cell_type == "code" and tag_of(cell) != "public":
                exec(cell.source, names)
        return names

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that the cell tagged "data" assigns, by name."""
        [cell] = [cell for cell in self.cells if tag_of(cell) == "data"]
        nodes = [node for node in ast.parse(cell.source).body if isinstance(node, ast.Assign)]
        return {name: self.namespace[name] for name in (ast.unparse(node.targets[0]) for node in nodes)}


def assignments() -> list[Assignment]:
    """List the assignments in order, with their public rules."""
    return [Assignment(path) for path in sorted(SOURCES.glob("*.py"))]
