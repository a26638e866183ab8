"""Render the pages and the executed notebooks as HTML."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat

from tools.book import colab

_FOLD_LABELS = {
    "parameters": "the parameters",
    "hide-cell": "a solution",
    "hide-input": "the code",
    "hide-output": "the details",
}


def _page_source(path: Path, repository: str) -> str:
    """Return a notebook's JSON with a label on each folded cell, and with Colab's set-up cell."""
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if content := next(
            (_FOLD_LABELS[tag] for tag in _FOLD_LABELS if tag in cell.metadata.get("tags", ())), None
        ):
            prompts = {"code_prompt_show": f"Show {content}", "code_prompt_hide": f"Hide {content}"}
            cell.metadata.setdefault("mystnb", {}).update(prompts)
    return nbformat.writes(colab.portable(notebook, repository))


def render(root: Path, chapters: Iterable[Path], pages: Mapping[str, str], repository: str = "") -> None:
    """Gather the sources in one folder, as Jupyter Book requires, and build _build/html from it.

    Args:
        root: The checkout.
        chapters: The executed notebooks.
        pages: The texts of further pages, by their paths in the book.
        repository: The address of the git repository, for Colab.
    """
    source = root / "_build" / "source"
    for stale in (source, root / "_build" / "html"):
        shutil.rmtree(stale, ignore_errors=True)
    shutil.copytree(root / "book", source / "book", ignore=shutil.ignore_patterns("*.jsonl"))
    shutil.copy(root / "_toc.yml", source)
    texts = {f"notebooks/{path.name}": _page_source(path, repository) for path in chapters}
    texts["_config.yml"] = (root / "_config.yml").read_text("utf-8") + colab.configuration(repository)
    for name, text in {**texts, **pages}.items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    options = ["--path-output", str(root), "--all", "--warningiserror", "--keep-going", "--quiet"]
    subprocess.run([*jupyter_book, "build", str(source), *options], check=True)
