"""Running the editing tasks into records, and loading those records with their measures."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.io.records import text_digest
from ctg_lib.text.document import Document
from ctg_study.length.comparison import load_comparison
from ctg_study.length.editing.tasks import TASKS, kind_of, requests_for
from ctg_study.length.editing.whole_sentences import WholeSentences
from ctg_study.length.runner import Runner
from ctg_study.shared.rating_sheets import labelled, write_sheet

LABELS = ("usable", "distorts", "alters")
_TASK_TEXTS = {
    "trim": "Shorten it by 5 to 10%.",
    "cut": "Shorten it by 25%.",
    "lengthen": "Lengthen it by 10%.",
    "level": "Make it easier to read, by three school grades.",
}


def run_edits(
    runner: Runner, texts: Mapping[str, str], tasks: Sequence[str], methods: Sequence[str], folder: Path
) -> pd.DataFrame:
    """Run or resume each method on each task that it can take, and return the rows of those runs."""
    asked = []
    for task in tasks:
        able = [
            name
            for name in methods
            if name == "landing" or task in ("trim", "cut") or (task == "lengthen" and name != "sentences")
        ]
        writers = {name: runner.writer(WholeSentences() if name == "sentences" else name) for name in able}
        [runs] = runner.write([(writers, requests_for(task, texts), folder / task)])
        asked += [{"task": task, "method": name, "id": item["id"]} for name in runs for item in runs[name]]
    return pd.DataFrame(asked).merge(load_edits(folder, texts))


def load_edits(folder: Path, texts: Mapping[str, str]) -> pd.DataFrame:
    """A row for each task, method and text. `source` and `intact` are empty for one not in `texts`."""
    rows = pd.concat(
        [
            load_comparison(folder / task).assign(task=task)
            for task in TASKS
            if any((folder / task).glob("*.jsonl"))
        ],
        ignore_index=True,
    )
    rows["kind"], rows["source"] = rows.id.map(kind_of), rows.id.map(texts)
    rows["code"] = [text_digest(f"{row.task} {row.id} {row.digest}") for row in rows.itertuples()]
    rows["intact"] = [
        keeps_markup(row.source, row.text) if row.id in texts else None for row in rows.itertuples()
    ]
    rows["grade_miss"] = [
        abs(own["readability"] - style["readability"]) if style else None
        for own, style in zip(rows.achieved, rows["style"], strict=True)
    ]
    return rows.assign(hit=rows.met & ~(rows.grade_miss.astype(float) > 1))


def keeps_markup(source: str, text: str) -> bool:
    """Whether a text still has, in order, every heading, table, block of code, link and inline code."""
    document, at = Document.parse(source), 0
    spans = [block[1:] for block in document.blocks if block.kind != "paragraph"]
    spans += [
        own[1:]
        for own in document.markup
        if own.kind in ("link", "code", "address")
        and not any(start <= own.start < end for start, end in spans)
    ]
    return all((at := text.find(source[start:end], at)) >= 0 for start, end in sorted(spans))


def reading_sheet(rows: pd.DataFrame, folder: Path) -> Path:
    """Write the blinded sheet on which a reader labels these edits, and return its path."""
    return write_sheet(
        rows.assign(task=rows.task.map(_TASK_TEXTS))[["code", "task", "source", "text"]],
        [*LABELS, "reason"],
        folder,
    )


def with_labels(rows: pd.DataFrame, sheet: Path) -> pd.DataFrame:
    """The rows that a filled-in sheet covers, with their labels."""
    return labelled(rows, sheet, LABELS)
