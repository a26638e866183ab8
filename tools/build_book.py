"""Execute the chapters that are out of date, then render the book into _build/html."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import papermill

ROOT = Path(__file__).resolve().parents[1]


def _digest(root: Path, files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.relative_to(root).as_posix().encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _shared_inputs(root: Path) -> list[Path]:
    """What can change any chapter's output: the library, the recorded runs and the environment."""
    files = [
        *(root / "ctg_lib").rglob("*"),
        *(root / "book" / "results").rglob("*"),
        root / "environment.yml",
    ]
    return [file for file in files if file.is_file() and file.suffix != ".pyc"]


def execute_chapters(root: Path) -> list[Path]:
    """The executed copy of every notebook. A failed cell raises, and leaves its chapter out of date."""
    folder = root / "_build" / "executed"
    folder.mkdir(parents=True, exist_ok=True)
    chapters = []
    for notebook in sorted((root / "notebooks").glob("[0-9]*.ipynb")):
        executed, stamp = folder / notebook.name, folder / f"{notebook.stem}.sha256"
        digest = _digest(root, [notebook, *_shared_inputs(root)])
        if executed.exists() and stamp.exists() and stamp.read_text() == digest:
            print(f"{notebook.name} is up to date", flush=True)
        else:
            print(f"Running {notebook.name}", flush=True)
            stamp.unlink(missing_ok=True)
            papermill.execute_notebook(notebook, executed, cwd=root, progress_bar=sys.stderr.isatty())
            stamp.write_text(digest)
        chapters.append(executed)
    return chapters


def render(root: Path, chapters: Iterable[Path]) -> None:
    """Jupyter Book wants one source folder, so the pages and executed chapters are gathered into one."""
    source = root / "_build" / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(root / "book", source / "book", ignore=shutil.ignore_patterns("*.jsonl"))
    (source / "notebooks").mkdir()
    for chapter in chapters:
        shutil.copy(chapter, source / "notebooks")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(root / name, source)
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--path-output", str(root), "--all", "--warningiserror", "--keep-going", "--quiet"]
    subprocess.run([*jupyter_book, "build", str(source), *options], check=True)


if __name__ == "__main__":
    render(ROOT, execute_chapters(ROOT))
