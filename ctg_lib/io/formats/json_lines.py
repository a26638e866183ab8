"""JSON Lines files, which run records are too."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ctg_lib.errors import InputError
from ctg_lib.io.columns import Rows, TableSpec, normalize_name
from ctg_lib.io.formats.plain_text import read_lines


def _normalized_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(named := {normalize_name(key): value for key, value in pairs}) < len(pairs):
        raise ValueError("a key comes twice in one object")
    return named


def parse_json(text: str) -> Any:
    """Parse JSON, with its keys normalized as a header's names are. NaN is an empty cell, as in pandas."""
    return json.loads(
        text,
        object_pairs_hook=_normalized_object,
        parse_constant=lambda name: None if name == "NaN" else float(name),
    )


def read_rows(path: Path, spec: TableSpec) -> Rows:
    """Yield the value on each line of a file."""
    return parse_rows(path, read_lines(path, spec.encoding))


def parse_rows(source: str | Path, lines: Iterable[str]) -> Rows:
    """Yield the value on each line. A blank line gives an empty row."""
    for number, line in enumerate(lines, start=1):
        try:
            row = parse_json(line.strip() or "{}")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{source}, row {number}: not JSON ({cause}); put one object on each line"
            ) from None
        yield number, row
