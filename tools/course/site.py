"""The assignments on the book's site: a page and a notebook for each, with the public rules and no secret."""

import re
from collections.abc import Iterator

import nbformat
from nbformat import NotebookNode

from tools.course.building import practice_copy
from tools.course.source import Assignment, assignments

_NOTICE = """\
:::{{admonition}} The practice copy
{{download}}`Download {name}.ipynb <../downloads/{name}.ipynb>`, which holds the data and the public tests.
It goes with {chapters}.

**If you are taking a course, use the notebook that your instructor hands out.** It asks the same questions
under slightly different rules, so an answer to this copy loses marks there. {{doc}}`../course` explains why.
:::"""


def _blocks(assignment: Assignment, notebook: NotebookNode) -> Iterator[str]:
    """Yield the notebook's cells as Markdown, without those that only serve to run it."""
    chapters = " and ".join(f"{{doc}}`/notebooks/{stem}`" for stem in assignment.chapters)
    title, marks, _instructions, _set_up, *rest = notebook.cells
    yield from (title.source, marks.source, _NOTICE.format(name=assignment.name, chapters=chapters))
    for cell in rest:
        if cell.cell_type == "markdown":
            yield re.sub(r"<!--.*?-->|_Type your answer here.*", "", cell.source)
        elif not cell.source.startswith("grader.check"):
            yield f"```python\n{cell.source}\n```"


def pages() -> dict[str, str]:
    """Return each assignment's page and notebook, by their paths in the book."""
    texts = {}
    for assignment in assignments():
        notebook = practice_copy(assignment)
        texts[f"book/assignments/{assignment.name}.md"] = "\n\n".join(_blocks(assignment, notebook))
        texts[f"book/downloads/{assignment.name}.ipynb"] = nbformat.writes(notebook)
    return texts
