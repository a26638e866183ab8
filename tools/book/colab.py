"""Making the book's copy of each notebook run away from the checkout, as in Colab."""

import json

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

_SET_UP = """\
# @title Set-up: this installs the project if it is missing.
repository = {repository}  # @param {{type: "string"}}

import importlib.util
import subprocess
import sys
from pathlib import Path

checkout, python = Path("ctg").resolve(), [sys.executable, "-m"]
if not importlib.util.find_spec("ctg_study"):
    assert repository, "Put the address of the project's git repository above."
    if not checkout.exists():
        subprocess.run(["git", "clone", "--depth", "1", "--", repository, checkout], check=True)
    subprocess.run([*python, "pip", "install", "--quiet", "--editable", f"{{checkout}}[colab]"], check=True)
    sys.path[:0] = [str(checkout), str(checkout / "notebooks")]
    print("Installed. If an import fails below, restart the runtime and run all again.")
if not importlib.util.find_spec("en_core_web_sm"):
    subprocess.run([*python, "spacy", "download", "en_core_web_sm"], check=True)"""


def portable(notebook: NotebookNode, repository: str) -> NotebookNode:
    """Add a set-up cell, hidden on the page, and remove the local paths that papermill recorded."""
    notebook.metadata.pop("papermill", None)
    source = _SET_UP.format(repository=json.dumps(repository))
    notebook.cells.insert(0, new_code_cell(source, metadata={"tags": ["remove-cell"], "cellView": "form"}))
    return notebook


def configuration(repository: str) -> str:
    """Return the Jupyter Book settings for an "Open in Colab" button, or "" for a repository outside GitHub.

    Colab opens notebooks from GitHub only, so the button points at the published site's own branch.
    """
    if not repository.startswith("https://github.com/"):
        return ""
    return (
        f"\nrepository: {json.dumps({'url': repository, 'branch': 'gh-pages', 'path_to_book': '_sources'})}\n"
        "launch_buttons: {colab_url: 'https://colab.research.google.com', binderhub_url: ''}\n"
    )
