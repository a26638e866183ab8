"""Saving one text as a plain or Word file. A rewritten Word file keeps its formatting."""

import io
from dataclasses import replace
from pathlib import Path

from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.inputs import is_folder
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.text.prose import phrases_in


def source_file(request: Request, source: str | None) -> Path | None:
    """The Word file from which a text to rewrite was read, if any. `source` is a file or a folder."""
    path = Path(source, request.id or "") if source and is_folder(source) else Path(source or "")
    return path if path.suffix.lower() == ".docx" and path.is_file() else None


def with_anchors_kept(request: Request, source: str | None) -> Request:
    """The request, set to keep the words that carry a Word file's links, citations, notes and emphasis."""
    if not (path := source_file(request, source)):
        return request
    from ctg_lib.io.tracked_changes import anchored_phrases

    found = phrases_in(request.prompt, list(anchored_phrases(path)))
    return replace(request, keep=(*request.keep, *found))


def write_document(path: Path, result: Result, original: Path | None = None) -> None:
    """Write a text. In a .docx, a rewrite's changes are tracked, in a copy of any `original`."""
    if path.suffix.lower() != ".docx":
        return write_atomically(path, f"{result.text}\n".encode())
    from ctg_lib.io.tracked_changes import tracked_copy, tracked_text

    document = (
        tracked_copy(original, result.changes)
        if original
        else tracked_text(result.source or result.text, result.changes)
    )
    document.save(content := io.BytesIO())
    return write_atomically(path, content.getvalue())
