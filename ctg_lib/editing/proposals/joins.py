"""Edits that join two sentences, which raises a reading grade."""

from collections.abc import Iterator
from itertools import pairwise

from ctg_lib.editing import config
from ctg_lib.editing.edits import Edit
from ctg_lib.editing.manuscript import Manuscript
from ctg_lib.editing.syntax import (
    is_clause,
    lowered,
)

_LONGEST_JOINED = 45


def joins(manuscript: Manuscript) -> Iterator[Edit]:
    """Every way of making one sentence of two statements that follow each other in a paragraph."""
    for first, second in pairwise(manuscript.sentences):
        are_statements = all(
            own.root is not None
            and is_clause(own.root)
            and own.doc[-1].text == "."
            and ";" not in own.doc.text
            for own in (first, second)
        )
        if (
            first.block != second.block
            or not are_statements
            or len(first.words) + len(second.words) > _LONGEST_JOINED
        ):
            continue
        opening = second.doc[:1]
        joint = "," if opening[0].lower_ in ("and", "but", "so", "yet") else ";"
        start, end = first.start_of(first.doc[-1]), second.end_of(opening[0])
        yield Edit(first, start, end, f"{joint} {lowered(opening)}", config.JOIN, "join")
        if (
            joint == ";"
            and opening[0].pos_ in ("PRON", "DET")
            and not any(own.dep_ == "cc" for own in (*first.doc, *second.doc))
        ):
            yield Edit(first, start, end, f", and {lowered(opening)}", config.JOIN, "join")
