"""Finding what students handed in, and telling a notebook that can be graded from a wrong file."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ctg_lib.errors import InputError
from tools.course.source import Assignment, assignments

STAMP = "# Assignment {name}, variant {variant}"
_STAMP = re.compile(STAMP.format(name=r"\w+", variant=r"(\w+)"))
_BLANK_BODY = r".*\n\s+\.\.\.\n(?!\s*^[ \t]+\S)"  # "...", with no indented line after it
# Made by Jupyter, the notebooks or an operating system, and not by a student.
_LITTER = (
    *(".ipynb_checkpoints", "__pycache__", "public_tests_*", ".OTTER_LOG", ".git"),
    *("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini"),
)


class WrongFile(Exception):
    """A file that cannot be graded. The message says why, and becomes its status."""


def handed_in(folder: Path) -> list[Path]:
    """List every file under a folder, at any depth, and each student's folder that holds none."""
    names = [path.relative_to(folder) for path in sorted(folder.rglob("*"))]
    names = [name for name in names if not any(fnmatch(part, own) for part in name.parts for own in _LITTER)]
    parents = {name.parent for name in names}
    if not names:
        raise InputError(f"{folder} is not a folder with files in it: check the path, and unpack any .zip")
    return [name for name in names if name not in parents]


def _cells(path: Path) -> list[NotebookNode] | None:
    """Return a notebook's cells, or None if the file is anything else."""
    try:
        cells = nbformat.reads(path.read_text("utf-8-sig"), 4).cells
        return cells if all(cell.cell_type and isinstance(cell.source, str) for cell in cells) else None
    except (OSError, ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError):
        return None


def read_cells(path: Path) -> list[NotebookNode]:
    """Return the cells of a .ipynb file, or raise WrongFile."""
    if path.is_dir():
        raise WrongFile("an empty folder")
    cells, suffix = _cells(path), path.suffix.lower()
    if cells is None and suffix in (".zip", ".gz", ".tar", ".7z", ".rar"):
        raise WrongFile("an archive: unpack it")
    if cells is None:
        raise WrongFile("not a notebook")
    if suffix != ".ipynb":
        raise WrongFile("a misnamed notebook: rename it to end in .ipynb")
    return cells


def code_of(cells: Iterable[NotebookNode]) -> list[str]:
    """Return the sources of the code cells."""
    return [cell.source for cell in cells if cell.cell_type == "code"]


def variant_of(cells: Iterable[NotebookNode]) -> str | None:
    """Return the variant that the set-up cell names. Editors keep a cell's text, but may drop metadata."""
    return found[1] if (found := _STAMP.search("\n".join(code_of(cells)))) else None


def check_is_attempt(cells: list[NotebookNode], name: str, variant: str | None) -> None:
    """Raise WrongFile unless the cells are an attempt at this variant of the assignment `name`."""
    code = "\n".join(code_of(cells)) + "\n"

    def defined(assignment: Assignment, body: str = "") -> int:
        return len(re.findall(rf"(?m)^def ({'|'.join(assignment.questions.values())})\({body}", code))

    likeliest = max(assignments(), key=lambda own: (defined(own), own.name == name))
    if not defined(likeliest):
        raise WrongFile("a notebook with none of the assignment's functions")
    if likeliest.name != name:
        raise WrongFile(f"another assignment: {likeliest.name}")
    if (found := variant_of(cells)) not in (None, variant):
        whose = "the site's practice copy" if found == "public" else "another class's copy"
        raise WrongFile(f"{whose}, which has other rules")
    if defined(likeliest, _BLANK_BODY) == defined(likeliest):
        raise WrongFile("a blank copy, in which no function is filled in")
