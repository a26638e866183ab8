"""Taking the written answer and the experiment's saved output from a notebook, for a person to mark."""

from collections.abc import Sequence

from nbformat import NotebookNode

_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_MAX_CHARACTERS = 15_000  # well inside a workbook's cell


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]} [cut: open the notebook]"


def _from_question(cells: Sequence[NotebookNode]) -> Sequence[NotebookNode]:
    return next((cells[place:] for place, cell in enumerate(cells) if _BEGIN in cell.source), [])


def answer(cells: Sequence[NotebookNode], original: Sequence[NotebookNode]) -> str:
    """Return all the text from the written question on, without the question as `original` has it.

    Students also answer in new cells, and in the question's own.
    """
    if not (own := _from_question(cells)):
        return "[The question's cell is missing: open the notebook.]"
    text = "\n\n".join(cell.source for cell in own)
    for given in (*_from_question(original)[0].source.splitlines(), _END, _PLACEHOLDER):
        text = text.replace(given, "", 1)
    return _shortened(text.strip()) or "[No answer.]"


def experiment_output(cells: Sequence[NotebookNode]) -> str:
    """Return the text that the cells under the heading "Experiment" showed when the student ran them."""
    start = next((place for place, cell in enumerate(cells) if "## Experiment" in cell.source), len(cells))
    outputs = [output for cell in cells[start:] for output in cell.get("outputs", [])]
    texts = [output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs]
    return _shortened("\n".join(texts).strip())
