"""Take the benchmarks' own words out of the book's records, before they are committed.

A small model often copies its article or question, and those are not ours to share. An item that loses
a quotation keeps the measures of its whole text. Run this once the texts are rated:

    python -m tools.abridge_records [FOLDER ...]
"""

import json
import operator
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ctg_lib.evaluation.benchmark_readers import Entry
from ctg_lib.evaluation.benchmarks import BENCHMARKS
from ctg_lib.io.records import Item, read_record, resume_record
from ctg_lib.text.repetition import without_quotations
from ctg_study.length.comparison import measures_of
from ctg_study.shared.recorded import RECORDED

QUOTATION = 12  # words in a row


@cache
def _entries(benchmark: str) -> list[Entry]:
    return BENCHMARKS[benchmark].read()


def source_of(id: str) -> str:
    """Return the prompt and reference of a benchmark's item, or "" if the id is not a benchmark's."""
    data, _, index = id.partition("/")
    benchmark = data.partition("@")[0]
    return "\n".join(_entries(benchmark)[int(index)][:2]) if benchmark in BENCHMARKS else ""


def abridged(item: Item, source: str) -> Item:
    """Return the item without its long quotations of `source`, keeping the measures of the whole text."""
    text = without_quotations(item["text"], source, QUOTATION)
    if text != item["text"]:  # the markers' offsets no longer hold, so they move to the end
        markers = [[len(text), *marker[1:]] for marker in item["markers"]]
        item = item | {"text": text, "markers": markers, "unabridged": measures_of(item)}
    stages = [
        stage | {"text": without_quotations(stage["text"], source, QUOTATION)}
        for stage in item.get("stages", ())
    ]
    changes = [
        own | {"new": without_quotations(own["new"], source, QUOTATION)} for own in item.get("changes", ())
    ]
    return item | {name: own for name, own in {"stages": stages, "changes": changes}.items() if own}


def abridge(path: Path, source: Callable[[str], str] = source_of) -> int:
    """Rewrite one record, and return how many of its items changed."""
    header = read_record(path).header
    with resume_record(path, header["settings"], header["command"]) as (old, _):  # for its lock
        new = [abridged(item, source(item["id"])) if "target" in item else item for item in old]
        if new != old:
            draft = path.with_suffix(".tmp")
            lines = (json.dumps(line, ensure_ascii=False) + "\n" for line in [header, *new])
            draft.write_bytes("".join(lines).encode())
            draft.replace(path)
    return sum(map(operator.ne, new, old))


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:] or [str(RECORDED)]):
        for record in sorted(folder.rglob("*.jsonl")):
            if changed := abridge(record):
                print(f"{record}: {changed} abridged")
