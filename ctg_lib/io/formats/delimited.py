"""CSV and TSV files."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ctg_lib import limits
from ctg_lib.errors import InputError
from ctg_lib.io.columns import (
    HEADER_SEARCH_ROWS,
    Grid,
    Header,
    Rows,
    TableSpec,
    choose_header,
    has_spaced_commas,
    header_candidates,
    named_rows,
    no_header_error,
    normalize_name,
    warn_of_title,
)
from ctg_lib.io.formats.plain_text import read_lines

_NO_DELIMITER = "\0"  # for a lone column, whose commas are text
_DELIMITERS = _NO_DELIMITER + ",;\t|"
_OPENS_WITH_QUOTATION = re.compile(r'(?<![^\t])"[^"\t\n]+"[^"\t\n][^\t\n]*')
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")  # with or without apostrophes before it
_OUR_COLUMN = "words_written"  # marks a sheet that `to_bytes` wrote, whose apostrophes are not text


def read_rows(path: Path, spec: TableSpec) -> Rows:
    """Yield the rows under a file's header."""
    return parse_rows(path, read_lines(path, spec.encoding), spec)


def parse_rows(source: str | Path, lines: Iterator[str], spec: TableSpec) -> Rows:
    """Yield the rows under the header. The delimiter is the one that splits the header into its names."""
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if top and top[0].startswith("```"):
        raise InputError(f"{source} begins with a code fence: delete that line, and the one that closes it")
    header = find_header(source, top, spec)
    if header is None:
        raise no_header_error(source, spec, "".join(top))
    lines = chain(top, lines)
    warn_of_title(source, list(islice(csv.reader(lines, delimiter=header.delimiter), header.row)))
    for number, row in named_rows(source, _checked_rows(source, lines, header, spec.required[0])):
        yield (
            number,
            {name: _unescape_formula(cell) for name, cell in row.items()} if _OUR_COLUMN in row else row,
        )


def find_header(source: str | Path, lines: Sequence[str], spec: TableSpec) -> Header | None:
    """Find the header among these lines, with its delimiter."""
    csv.field_size_limit(HEADER_SEARCH_ROWS * limits.ROW_CHARACTERS)
    candidates = [
        header
        for delimiter in _DELIMITERS
        for header in header_candidates(_split(lines, delimiter), spec, delimiter)
    ]
    csv.field_size_limit(limits.ROW_CHARACTERS)
    return choose_header(source, candidates)


def _split(lines: Sequence[str], delimiter: str) -> Grid:
    """Split lines leniently. A space after a delimiter is kept, since it tells prose from a header."""
    rows = csv.reader(lines, delimiter=delimiter)
    return [[cell.replace('"', "") for cell in cells] for cells in rows]


def is_header(line: str, spec: TableSpec) -> bool:
    """Whether the first line of a text file names several columns, which makes the file a table."""
    header = find_header("", [line], spec)
    if header is None or header.width == 1:
        return False
    return header.known > 1 or not has_spaced_commas(line.split(header.delimiter))


def _quote_quotations(line: str) -> str:
    """Quote a cell that opens with a quotation. Between tabs or in a lone column, people type it bare."""
    return _OPENS_WITH_QUOTATION.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', line)


def _checked_rows(source: str | Path, lines: Iterator[str], header: Header, text_column: str) -> Rows:
    """Yield the cells of the header and each row, and refuse a row that bad quoting has split or joined."""
    if header.delimiter in (_NO_DELIMITER, "\t"):
        lines = map(_quote_quotations, lines)
    reader = csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True)
    number = header.row
    try:
        names = [normalize_name(name) for name in next(reader)]
        yield (number := number + 1), names
        # A stray cell right after the text is probably a piece of it, cut off at a comma.
        ends_in_text = next(filter(None, reversed(names))) == text_column
        width = names.index(text_column) + 1 if ends_in_text else len(names)
        for cells in reader:
            number += 1
            if any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"{source}, row {number}: more cells than columns; quote a cell that has a comma"
                )
            if header.delimiter == "\t" and _holds_several_rows(cells):
                raise InputError(
                    f"{source}, row {number}: a quotation runs on over the next rows; "
                    "close it on its own line, or save the table as .csv or .xlsx"
                )
            yield number, cells
    except csv.Error as error:
        is_open = "end of data" in str(error)
        cause = "a quote is never closed" if is_open else str(error).replace("'\0'", "the end")
        raise InputError(f"{source}, row {number + 1}: not well-formed ({cause}); check its quotes") from None


def _holds_several_rows(cells: Sequence[str]) -> bool:
    """Whether a row of a TSV file spans several lines, each of which is a whole row by itself."""
    lines = [line for line in "\t".join(cells).split("\n") if line]
    return len(cells) > 1 and len(lines) > 1 and all(line.count("\t") >= len(cells) - 1 for line in lines)


def _escape_formula(cell: Any) -> Any:
    """Put an apostrophe before a text that a spreadsheet would run as a formula. CSV has no types."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def to_bytes(grid: Grid, suffix: str) -> bytes:
    """Encode a table as CSV, or as TSV if the suffix is .tsv."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",", quoting=csv.QUOTE_STRINGS)
    writer.writerows(map(_escape_formula, row) for row in grid)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding
