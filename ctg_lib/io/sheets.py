"""Exporting a run's texts as a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.formats import table_format
from ctg_lib.io.records import Item, each_alternative
from ctg_lib.request import Request
from ctg_lib.text.counting import count_characters

_FOR_SCORING = ("alternative", "counter", "generated_tokens", "inserted_tokens", "seconds")


def _row(request: Request, item: Item) -> Item:
    """Flatten an item. A range is written as "10 to 20", which no spreadsheet takes for a date."""
    row = {"id": item["id"], "source" if request.rewrite else "prompt": request.prompt, "text": item["text"]}
    row |= {"target": item["target"].replace("-", " to "), "words_written": item["words"], "met": item["met"]}
    if request.include or request.exclude:
        row["phrase_faults"] = ", ".join(item.get("phrase_faults", ()))
    if item.get("chars"):
        row["target_chars"] = item["chars"].replace("-", " to ")
        row["chars_written"] = count_characters(item["text"])
    for name, target in item.get("style", {}).items():
        row |= {f"target_{name}": target, f"achieved_{name}": round(item["achieved"][name], 3)}
    return row | {name: item[name] for name in _FOR_SCORING if name in item}


def write_sheet(path: Path, requests: Sequence[Request], items: Sequence[Item]) -> None:
    """Write each request beside its item, with all that `ctg score` would use from the record."""
    pairs = zip(requests, items, strict=True)
    write_table(path, [_row(request, own) for request, item in pairs for own in each_alternative(item)])


def write_table(path: Path, rows: Sequence[Item]) -> None:
    """Write rows in the format that the path's suffix names, with a column for every key that they have."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    grid = [names, *([row.get(name) for name in names] for row in rows)]
    write_atomically(path, table_format(path).to_bytes(grid, path.suffix.lower()))
