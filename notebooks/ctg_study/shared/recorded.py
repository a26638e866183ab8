"""The book's recorded runs: where they are, and how they were made."""

import html
import re
from collections.abc import Iterable
from pathlib import Path

from ctg_lib.io.records import read_record
from ctg_study.shared.model_names import size_of

RECORDED = Path(__file__).parents[3] / "book" / "results"


def provenance(folder: str | Path, notebook: str = "") -> str:
    """Markdown that says how the records under a folder were made, or those of them from one notebook."""
    headers = [read_record(path).header for path in sorted(Path(folder).rglob("*.jsonl"))]
    headers = [header for header in headers if notebook in header["command"]]
    writing = [header for header in headers if "method" in header["settings"]] or headers

    def listed(values: Iterable[str], joint: str = " and ") -> str:
        return joint.join(dict.fromkeys(filter(None, values)))

    models = listed(sorted((header["settings"].get("model", "") for header in writing), key=size_of))
    dtypes = listed(header["settings"].get("dtype", "") for header in writing)
    made = f"with {models} in {dtypes} " if models else ""
    processors = listed(header["hardware"]["processor"] for header in writing)
    commands = listed((header["command"] for header in sorted(headers, key=lambda h: h["started"])), "\n")
    fence = max(["``", *re.findall("`+", commands)], key=len) + "`"  # a prompt in a command cannot close it
    return f"**Recorded** {html.escape(made)}({processors}), by:\n\n{fence}sh\n{commands}\n{fence}"
