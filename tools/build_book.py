"""Execute the notebooks that are out of date, then render the book into _build/html."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # a script sees only its own folder

from tools.book import reference
from tools.book.executing import execute_chapters
from tools.book.rendering import render
from tools.course import site

ROOT = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    executed = execute_chapters(ROOT)
    texts = {name: (ROOT / name).read_text("utf-8") for name in ("CONTRIBUTING.md", "CHANGELOG.md")}
    pages = reference.pages(executed) | site.pages() | texts
    render(ROOT, executed, pages, os.environ.get("CTG_REPOSITORY", ""))
