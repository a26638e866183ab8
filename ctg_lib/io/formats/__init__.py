"""File formats, one module for each.

To add a kind of table, write a module with `read_rows(path, spec)`, and list its suffix in `TABLE_FORMATS`.
If it also has `to_bytes(grid, suffix)`, list the suffix in `SHEET_SUFFIXES`, and `--output` can write it.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

TABLE_FORMATS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xlsx": "excel",
    ".json": "json_document",
    ".jsonl": "json_lines",
    ".ndjson": "json_lines",
}
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


def table_format(path: Path) -> ModuleType:
    """Import the module for a table's suffix. Importing on first use keeps `ctg count` quick to start."""
    return import_module(f"{__name__}.{TABLE_FORMATS[path.suffix.lower()]}")
