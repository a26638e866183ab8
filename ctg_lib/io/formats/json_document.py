"""JSON files: a list of rows, an object that holds such a list, or an object of columns, as pandas writes."""

from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.io.columns import Rows, TableSpec
from ctg_lib.io.formats.json_lines import parse_json
from ctg_lib.io.formats.plain_text import read_lines


def read_rows(path: Path, spec: TableSpec) -> Rows:
    """Return a file's rows, numbered from 1."""
    size = path.stat().st_size
    limits.check_limit(str(path), size, limits.UNPACKED_BYTES, "bytes", "save it as .csv or .jsonl")
    text = "".join(read_lines(path, spec.encoding))
    try:
        document = parse_json(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON ({error}): mend it, or name it .jsonl if a line is a row"
        ) from None
    if isinstance(document, dict) and spec.required[0] not in document:
        document = _rows_of_inner_list(path, document, spec)
    elif isinstance(document, dict) and isinstance(document[spec.required[0]], list | dict):
        document = _rows_of_columns(path, document, spec.required[0])
    return enumerate(document if isinstance(document, list) else [document], start=1)


def _rows_of_inner_list(path: Path, document: dict[str, Any], spec: TableSpec) -> list[Any]:
    """Take the object's one list as the rows. The values beside it, such as a length, hold for all."""
    text_column = spec.required[0]
    lists = [key for key, value in document.items() if isinstance(value, list)]
    if not lists:
        return [document]
    if len(lists) > 1:
        raise InputError(f"{path} has the lists {' and '.join(lists)}: keep only the one with the rows")
    [name], rows = lists, document[lists[0]]
    shared = {key: value for key, value in document.items() if key not in (name, "id")}
    strings = [key for key, value in shared.items() if isinstance(value, str) and key not in spec.optional]
    if strings and name != f"{text_column}s" and not all(isinstance(row, dict) for row in rows):
        raise InputError(
            f"{path} has no {text_column}, which could be its {strings[0]} or each of its {name}: "
            "name one of them with --column"
        )
    return [shared | (row if isinstance(row, dict) else {text_column: row}) for row in rows]


def _rows_of_columns(path: Path, document: dict[str, Any], text_column: str) -> list[dict[str, Any]]:
    """Turn columns into rows. A single value beside the columns holds for all of the rows."""
    table = {key: dict(enumerate(own)) if isinstance(own, list) else own for key, own in document.items()}
    columns = {key: column for key, column in table.items() if isinstance(column, dict)}
    if any(column.keys() != columns[text_column].keys() for column in columns.values()):
        raise InputError(f"the columns of {path} differ in length: give each a value for every row")
    shared = {key: value for key, value in table.items() if key != "id"}
    return [
        shared | {key: column[index] for key, column in columns.items()} for index in columns[text_column]
    ]
