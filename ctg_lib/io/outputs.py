"""Deciding which files `ctg write --output` writes, so that it never replaces an input or another run."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctg_lib.errors import InputError
from ctg_lib.io.formats import SHEET_SUFFIXES
from ctg_lib.io.inputs import is_folder, list_files
from ctg_lib.io.records import is_record, read_header

_RECORD_SUFFIXES = (".jsonl", ".ndjson", "")
_DOCUMENT_SUFFIXES = (".txt", ".md", ".docx")


class OutputPaths(NamedTuple):
    """The files to write. With none, the texts go to standard output.

    Attributes:
        record: The run record, to write or resume.
        sheet: A spreadsheet, made from the record once the run is over.
        document: A file that holds a single text and nothing else.
        folder: A folder for the rewritten files of another.
    """

    record: Path | None = None
    sheet: Path | None = None
    document: Path | None = None
    folder: Path | None = None


def plan_outputs(output: Path, inputs: Sequence[str], overwrite: bool) -> OutputPaths:
    """Choose the files for an output by its suffix, and refuse one that would lose data.

    Args:
        output: The path that the user gave.
        inputs: The files and folders that the command reads, where "-" is standard input.
        overwrite: Whether an existing output may be replaced.
    """
    suffix = output.suffix.lower()
    if _is_input(output, inputs):
        raise InputError(f"{output} is part of the input: choose another place for the output")
    if suffix in _RECORD_SUFFIXES or (is_record(output) and not overwrite):
        return OutputPaths(record=output)
    if suffix not in (*SHEET_SUFFIXES, *_DOCUMENT_SUFFIXES):
        choices = ", ".join((*SHEET_SUFFIXES, *_DOCUMENT_SUFFIXES))
        raise InputError(f"cannot write a {suffix} file: end the output's name in .jsonl, {choices}")
    if output.exists() and not overwrite:
        raise InputError(
            f"{output} exists, and may have been edited: "
            "move it away to resume, or pass --overwrite to start again"
        )
    if suffix in _DOCUMENT_SUFFIXES:
        return OutputPaths(document=output)
    return OutputPaths(record=_record_for(output, inputs), sheet=output)


def plan_folder(output: Path, source: str, names: Sequence[str], overwrite: bool) -> OutputPaths:
    """Choose a folder for the rewritten files of the folder `source`, unless that would lose data."""
    if not is_folder(source) or not all((Path(source) / name).is_file() for name in names):
        raise InputError(
            "only a folder of text or Word files is rewritten into a folder: choose a file as the output"
        )
    for path in (output / name for name in names):
        if _is_input(path, [source]):
            raise InputError(f"{path} is part of the input: choose another place for the output")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists, and may have been edited: move it away, or pass --overwrite")
    return OutputPaths(record=output / ".run.jsonl", folder=output)


def _is_input(path: Path, inputs: Sequence[str]) -> bool:
    """Whether a path lies in an input folder, or is an input file under any name, a hard link included."""
    for source in inputs:
        if source != "-" and path.resolve().is_relative_to(Path(source).resolve()):
            return True
        files = list_files(source) if is_folder(source) else [Path("/dev/stdin" if source == "-" else source)]
        if path.exists() and any(file.exists() and file.samefile(path) for file in files):
            return True
    return False


def _record_for(sheet: Path, inputs: Sequence[str]) -> Path:
    """Name the record of texts.csv: texts.run.jsonl, or texts.csv.run.jsonl if that is something else's."""
    names = [sheet.with_suffix(".run.jsonl"), sheet.with_name(f"{sheet.name}.run.jsonl")]
    allowed = [path for path in names if not _is_input(path, inputs)]
    own = [path for path in allowed if _output_suffix(path) == sheet.suffix]
    free = [path for path in allowed if not path.exists() or not path.stat().st_size]
    if not own + free:
        raise InputError(
            f"{names[0]} and {names[1].name} are both in use: choose another name for the output"
        )
    return (own + free)[0]


def _output_suffix(record: Path) -> str | None:
    """Return the suffix of the output that a record was made for, from the command in its header."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--output", type=Path)
    output = parser.parse_known_args(shlex.split(read_header(record).get("command", "")))[0].output
    return output and output.suffix
