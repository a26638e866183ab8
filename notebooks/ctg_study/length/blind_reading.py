"""A blinded reading: a sheet of texts without their methods, and the labels that come back."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.request import Request


def write_sheet(rows: pd.DataFrame, requests: Sequence[Request], path: str | Path) -> None:
    """A JSON line for each text that answers `requests`. Their digests name and shuffle them."""
    prompts = {request.id: request.prompt for request in requests}
    texts = rows[rows.id.isin(prompts)].drop_duplicates("digest").sort_values("digest")
    lines = [
        {"digest": row.digest, "prompt": prompts[row.id], "text": row.text} for row in texts.itertuples()
    ]
    Path(path).write_text(
        "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="utf-8"
    )


def labelled(rows: pd.DataFrame, labels: str | Path) -> pd.DataFrame:
    """The rows that a CSV of digest, finished and unpadded (each 0 or 1) covers, with their labels."""
    return rows.merge(
        pd.read_csv(labels, dtype={"digest": str, "finished": bool, "unpadded": bool}), on="digest"
    )
