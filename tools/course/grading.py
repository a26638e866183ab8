"""Grading one file that a student handed in."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from tools.course import written
from tools.course.running import Report, run
from tools.course.submissions import WrongFile, check_is_attempt, code_of, read_cells, variant_of


@dataclass(frozen=True)
class Grade:
    """The outcome for a file. A wrong file has no report, so that it is never mistaken for a zero."""

    status: str
    report: Report | None = None
    answer: str = ""
    experiment_output: str = ""


def read_tests(bundle: Path) -> dict[str, str]:
    """Return the source of each question's test file in a bundle."""
    with zipfile.ZipFile(bundle) as archive:
        names = [name for name in archive.namelist() if name.startswith("tests/") and name.endswith(".py")]
        return {Path(name).stem: archive.read(name).decode() for name in names}


def grade(submission: Path, bundle: Path, seconds: float) -> Grade:
    """Grade a file with a bundle and the instructor's notebook beside it, with `seconds` for each step."""
    original = read_cells(bundle.with_suffix(".ipynb"))
    try:
        cells = read_cells(submission)
        check_is_attempt(cells, bundle.stem, variant_of(original))
    except WrongFile as reason:
        return Grade(str(reason))
    report = run(code_of(cells), read_tests(bundle), seconds)
    return Grade("graded", report, written.answer(cells, original), written.experiment_output(cells))
