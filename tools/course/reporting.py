"""Writing a class's grades, its sheet of written answers, and a feedback file for each student."""

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ctg_lib.io.sheets import write_table
from tools.course.grading import Grade


def outputs(grades: Path) -> tuple[Path, Path, Path]:
    """Return the paths of the grades, the sheet of answers, and the folder of feedback."""
    return grades, grades.with_stem(f"{grades.stem}-answers"), grades.with_name(f"{grades.stem}-feedback")


def encodable(text: str) -> str:
    """Replace the lone surrogates that a notebook or a file's name can hold, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _marks(grade: Grade) -> dict[str, Any]:
    if not (report := grade.report):
        return {"percent": None}
    scores = report.scores()
    percent = round(100 * sum(scores.values()) / report.possible(), 1)
    return {"percent": percent, **scores, "stopped": "; ".join(dict.fromkeys(report.stopped))}


def _feedback(name: Path, grade: Grade) -> Iterator[str]:
    """Yield the lines of a student's feedback, which shows no hidden case."""
    yield f"Feedback on {name.as_posix()}\n"
    if not (report := grade.report):
        yield f"This was not graded, because it is {grade.status}. Please speak to your instructor."
        return
    scores = report.scores()
    yield f"Your functions earned {sum(scores.values()):g} of {report.possible():g} marks."
    yield "Your instructor marks the experiment and the written answer separately."
    for question in scores:
        yield f"\n{question}"
        for test, fault in report.faults.items():
            if test.question == question:
                kind = "Hidden cases" if test.hidden else "Public test"
                yield f"  {kind}: {0 if fault else test.points:g} of {test.points:g}"
                yield from textwrap.indent(fault, "    ").splitlines()
    for number, fault in sorted(report.cell_faults.items()):
        yield f"\nCode cell {number} {fault}"


def write_reports(path: Path, grades: Mapping[Path, Grade]) -> None:
    """Write all three outputs. `write_table` keeps a text that looks like a formula as text."""
    _, sheet, folder = outputs(path)
    marks, answers = [], []
    for name, grade in grades.items():
        row = {"file": encodable(name.as_posix()), "status": grade.status}
        marks.append(row | _marks(grade))
        texts = {"answer": encodable(grade.answer), "experiment_output": encodable(grade.experiment_output)}
        answers.append(row | texts | {"mark": None, "comment": None})
        feedback = folder / f"{name}.feedback.txt"
        feedback.parent.mkdir(parents=True, exist_ok=True)
        feedback.write_text(encodable("\n".join(_feedback(name, grade))) + "\n", encoding="utf-8")
    write_table(path, marks)
    write_table(sheet, answers)
