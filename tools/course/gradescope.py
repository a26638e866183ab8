"""The program in a Gradescope bundle. It runs from /autograder/source, with only `running` beside it."""

import json
from pathlib import Path
from typing import Any

import nbformat

from tools.course.running import SECONDS, run


def results(root: Path) -> dict[str, Any]:
    """Grade the submission under Gradescope's folder, in its format. Students see only the public tests."""
    try:
        [path] = (root / "submission").rglob("[!.]*.ipynb")
        cells = nbformat.reads(path.read_text("utf-8-sig"), 4).cells
    except (ValueError, AttributeError, nbformat.ValidationError):
        return {"score": 0, "output": "Not graded: hand in exactly one notebook, as an .ipynb file."}
    files = {own.stem: own.read_text("utf-8") for own in sorted((root / "source" / "tests").glob("*.py"))}
    report = run([cell.source for cell in cells if cell.cell_type == "code"], files, SECONDS)
    tests = [
        {
            "name": f"{test.question}, {'hidden cases' if test.hidden else 'public test'}",
            "score": 0 if fault else test.points,
            "max_score": test.points,
            "output": fault or "Passed.",
            "visibility": "hidden" if test.hidden else "visible",
        }
        for test, fault in report.faults.items()
    ]
    return {"tests": tests}


if __name__ == "__main__":
    folder = Path(__file__).resolve().parents[1]
    (folder / "results" / "results.json").write_text(json.dumps(results(folder)))
