"""Run the notebooks that are out of date: python -m tools.book.executing"""

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# A small model's work splits badly over threads, so two notebooks at once finish sooner than two in turn.
_AT_ONCE = 2


def notebooks(root: Path) -> list[Path]:
    """List the notebooks that are pages of the book, which is all but the playground."""
    return sorted(path for path in (root / "notebooks").glob("*.ipynb") if path.stem != "playground")


def _digest(root: Path, files: Iterable[Path]) -> str:
    """Hash the files' names and contents."""
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.relative_to(root).as_posix().encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _inputs(root: Path, notebook: Path) -> list[Path]:
    """List the files that affect a notebook's output: notebooks, both packages, records, the environment."""
    source = notebook.read_text("utf-8")
    files = [
        *(other for other in notebooks(root) if other == notebook or other.name in source),
        *(root / "ctg_lib").rglob("*"),
        *(root / "notebooks" / "ctg_study").rglob("*"),
        *(root / "book" / "results").rglob("*"),
        root / "environment.yml",
    ]
    return [file for file in files if file.is_file() and file.suffix != ".pyc"]


def stated_minutes(notebook: Path) -> int:
    """The running time that a chapter's opening line states, or 0 if it gives no number."""
    stated = re.search(r"Reading takes .*? running about (\d+)", notebook.read_text("utf-8"))
    return int(stated[1]) if stated else 0


def _execute(root: Path, notebook: Path) -> Path:
    """Run a notebook unless its inputs are unchanged, and return the path of the executed copy."""
    executed = root / "_build" / "executed" / notebook.name
    stamp, digest = executed.with_suffix(".sha256"), _digest(root, _inputs(root, notebook))
    if executed.exists() and stamp.exists() and stamp.read_text() == digest:
        print(f"{notebook.name} is up to date", flush=True)
        return executed
    print(f"Running {notebook.name}", flush=True)
    stamp.unlink(missing_ok=True)
    threads = str(max((os.cpu_count() or 1) // _AT_ONCE, 1))
    # The Hub's notices would show on the page, and its progress bars are widgets that need the network.
    settings = {"OMP_NUM_THREADS": threads, "HF_HUB_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    command = [sys.executable, "-m", "papermill", "--no-progress-bar", "--log-level", "ERROR"]
    subprocess.run([*command, notebook, executed], cwd=root, env=settings | os.environ, check=True)
    stamp.write_text(digest)
    return executed


def execute_chapters(root: Path) -> list[Path]:
    """Run the notebooks that are out of date, and return the executed copies of all, in the book's order.

    The longest start first, so that no core idles at the end. A failed cell raises an error, and leaves
    its chapter out of date.
    """
    longest_first = sorted(notebooks(root), key=stated_minutes, reverse=True)
    (root / "_build" / "executed").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return sorted(pool.map(lambda notebook: _execute(root, notebook), longest_first))


if __name__ == "__main__":
    execute_chapters(Path(__file__).resolve().parents[2])
