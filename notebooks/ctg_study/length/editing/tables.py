"""The tables of the chapter on editing. Brackets hold 95% intervals."""

from collections.abc import Mapping

import pandas as pd

from ctg_lib.text.attributes.extractor import measure
from ctg_lib.text.counting import count
from ctg_lib.text.document import Document
from ctg_lib.text.prose import prose_sentences
from ctg_study.shared.tables import Cell, build_table, mean_of, share_of

TASKS = {"trim": "Trim 5–10%", "cut": "Cut 25%", "lengthen": "Lengthen 10%", "level": "Down 3 grades"}
METHODS = {
    "sentences": "whole sentences",
    "revise": "ask the model",
    "markergen": "MarkerGen",
    "landing": "our editor",
}
_SHORTEST_GRADED = 8  # words; the grade of a shorter sentence means little


def _by_task_and_method(rows: pd.DataFrame, columns: Mapping[str, Cell]) -> pd.DataFrame:
    groups = {
        f"{label}: {METHODS.get(method, method)}": own
        for task, label in TASKS.items()
        for method in dict.fromkeys([*METHODS, *rows.method])
        if len(own := rows[(rows.task == task) & (rows.method == method)])
    }
    return build_table(groups, {"n": len, **columns})


def target_table(rows: pd.DataFrame) -> pd.DataFrame:
    """How often each method met its target, which for a grade is to come within one of it."""
    return _by_task_and_method(rows, {"Target met": share_of("hit"), "Length error": mean_of("error", ".1%")})


def reading_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The reader's labels. A text that comes back unchanged is usable, so the second column matters most."""
    return _by_task_and_method(
        rows, {"Usable": share_of("usable"), "Usable and met": share_of("usable & hit")}
    )


def safety_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's damage over all its tasks. Markup is checked on the Markdown texts."""
    groups = {
        label.capitalize() if name != "markergen" else label: own
        for name, label in METHODS.items()
        if len(own := rows[rows.method == name])
    }

    def markup(own: pd.DataFrame) -> str:
        intact = own[own.kind == "markdown"].intact
        return f"{intact.sum()} of {len(intact)}"

    columns = {
        "Claim reversed or invented": share_of("distorts"),
        "Number or name altered": share_of("alters"),
    }
    return build_table(groups, {"n": len, **columns, "Markup intact": markup})


def hardest_sentence(text: str) -> float:
    """The reading grade of a text's hardest sentence."""
    sentences = [own for own in prose_sentences(Document.parse(text)) if count(own) >= _SHORTEST_GRADED]
    return float(measure(sentences).readability.max())
