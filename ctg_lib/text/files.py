"""Reading users' files."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError
from ctg_lib.request import Request


def read_text(source: str | Path) -> str:
    """A UTF-8 file, or standard input for "-"."""
    try:
        content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text: save it as UTF-8") from None


def _rows(path: Path) -> Iterator[tuple[int, Any]]:
    """Each row with its number as an editor or spreadsheet shows it."""
    text = read_text(path)
    if path.suffix.lower() == ".csv":
        rows = csv.reader(io.StringIO(text, newline=""), strict=True)
        header = next(rows, [])
        for number, cells in enumerate(rows, start=2):
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}, row {number}: more cells than columns; quote a prompt that has a comma"
                )
            yield number, dict(zip(header, cells, strict=False))
    elif path.suffix.lower() == ".jsonl":
        for number, line in enumerate(text.split("\n"), start=1):
            try:
                yield number, json.loads(line.strip() or "{}")
            except ValueError:
                raise InputError(f"{path}, row {number}: not JSON; put one object on each line") from None
    else:
        raise InputError(f"cannot read prompts from {path}: save it as .csv or .jsonl")


def _request(row: Any) -> Request | None:
    if not isinstance(row, dict):
        raise InputError('not an object; write {"prompt": ..., "words": ...}')
    cells = {name.strip().lower(): cell for name, cell in row.items()}
    if not any(str(cell).strip() for cell in cells.values()):
        return None
    if missing := [name for name in ("prompt", "words") if name not in cells]:
        raise InputError(
            f"no {missing[0]} among {list(row)}; name the columns prompt and words, with commas between"
        )
    prompt = cells["prompt"].strip() if isinstance(cells["prompt"], str) else cells["prompt"]
    return Request(prompt, cells["words"], str(cells.get("id", "")).strip() or None)


def read_requests(source: str | Path) -> list[Request]:
    """The requests of a CSV or JSON Lines file with the columns prompt, words and, if you like, id."""
    requests: list[Request] = []
    try:
        for number, row in _rows(Path(source)):
            try:
                requests += filter(None, [_request(row)])
            except InputError as error:
                raise InputError(f"{source}, row {number}: {error}") from None
    except csv.Error as error:
        raise InputError(f"{source} is not well-formed CSV ({error}): check its quotes") from None
    if not requests:
        raise InputError(f"{source} has no rows: add a prompt and its words under the header")
    return requests
