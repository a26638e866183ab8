"""The blinded reading of new texts: the sheet that a reader fills in, and the labels that come back."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.io.records import text_digest
from ctg_lib.request import Request
from ctg_lib.runs import named
from ctg_study.shared.rating_sheets import labelled, write_sheet

LABELS = ("usable", "wind_up", "self_talk", "contradicts")


def _with_codes(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(code=[text_digest(f"{row.id} {row.digest}") for row in rows.itertuples()])


def _as_shown(request: Request) -> str:
    """The request as its reader sees it: all that the model was told, but for the length and the style."""
    told = {
        "System prompt": request.system,
        "Use": ", ".join(request.include),
        "Avoid": ", ".join(request.exclude),
    }
    return "\n\n".join([request.message, *(f"{name}: {value}" for name, value in told.items() if value)])


def reading_sheet(rows: pd.DataFrame, requests: Sequence[Request], folder: Path) -> Path:
    """Write the blinded sheet on which a reader labels these texts, and return its path."""
    messages = {request.id: _as_shown(request) for request in named(requests)}
    texts = _with_codes(rows).assign(request=rows.id.map(messages))
    return write_sheet(texts[["code", "request", "text"]], [*LABELS, "reason"], folder)


def with_labels(rows: pd.DataFrame, sheet: Path) -> pd.DataFrame:
    """The rows that a filled-in sheet covers, with their labels."""
    return labelled(_with_codes(rows), sheet, LABELS)
