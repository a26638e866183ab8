"""Grading a folder of notebooks, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import psutil

from ctg_lib.errors import InputError
from tools.course.building import KERNEL

type Grade = dict[str, Any]


def _run_with_timeout(command: list[str], folder: Path, seconds: float) -> bool:
    """Run a command, and return whether it finished in time.

    Its children are killed one by one, because the kernel is not in the command's process group.
    """
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        finally:
            with suppress(psutil.NoSuchProcess):
                for running in (*psutil.Process(process.pid).children(recursive=True), process):
                    running.kill()
    return True


def grade(submission: Path, bundle: Path, seconds: float) -> Grade:
    """Grade one notebook, and return its status, its percentage and its score for each question.

    A notebook that could not be graded has only a status, so that it is never mistaken for a zero.
    """
    try:
        notebook = nbformat.reads(submission.read_text("utf-8-sig"), 4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return {"status": "not a notebook"}
    notebook.metadata.kernelspec = KERNEL  # the student's own is not installed here
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        nbformat.write(notebook, scratch / "submission.ipynb")
        command = [sys.executable, "-m", "otter", "run", "-a", str(bundle.resolve()), "submission.ipynb"]
        if not _run_with_timeout(command, scratch, seconds):
            return {"status": f"timed out after {seconds:g} s"}
        results = json.loads(path.read_bytes()) if (path := scratch / "results.json").exists() else {}
    if not (tests := [test for test in results.get("tests", []) if "max_score" in test]):
        return {"status": "crashed"}
    scores = {test["name"]: test["score"] for test in tests}
    percent = 100 * sum(scores.values()) / sum(test["max_score"] for test in tests)
    return {"status": "graded", "percent": round(percent, 1), **scores}


def grade_folder(folder: Path, bundle: Path, seconds: float) -> list[Grade]:
    """Grade every notebook under a folder, at any depth: each student often has a subfolder."""
    names = [
        path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".ipynb"
    ]
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise InputError(f"{folder} holds no .ipynb file: check the path, and unpack any .zip")
    return [{"file": name.as_posix()} | grade(folder / name, bundle, seconds) for name in names]
