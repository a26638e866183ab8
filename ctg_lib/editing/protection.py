"""Finding the parts of a text that no edit may touch."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import pairwise

import numpy as np
import regex

from ctg_lib.text.counting import count
from ctg_lib.text.document import LIST_MARK, Block, Document
from ctg_lib.text.inline import HIDDEN
from ctg_lib.text.prose import find_phrase

_QUOTATION = regex.compile(
    r"""  (?<!\d)"[^"]*+"?  |  “[^”]*+”?  |  «[^»]*+»  |  „[^“”]*+[“”]
        | (?<![\w.,!?])['‘] (?=\w) (?:[^'’]|['’](?=\w)){1,1000}+ ['’]""",
    regex.VERBOSE,
)
_CITATION = regex.compile(
    r"\((?=[^()]{0,200}\p{Lu})[^()]{0,200}?\b(?:1[6-9]|20)\d\d[a-z]?\b[^()]{0,200}\)|\(\d{4}[a-z]?\)"
)
_LABEL = regex.compile(
    rf"(?<=^|[.!?]\s+)[\s{HIDDEN}]*+\p{{Lu}}[\w.-]*+(?: [\w&-]++){{0,2}}{HIDDEN}*+:(?=[\s{HIDDEN}])",
    regex.MULTILINE,
)
_LINE = regex.compile(r"[^\r\n]+")
_ENDS_IN_A_STOP = regex.compile(r"""[.!?:;…]["”’')\s]*$""")
_GREETING_WORDS, _HEADLINE_WORDS = 4, 16
_RAGGED = 0.7  # the share of the width that even a carelessly wrapped line fills


class Protection(IntEnum):
    """What may happen to a character. Only one that is FREE can be edited inside its sentence."""

    FREE = 0
    LAYOUT = 1  # it may go with its sentence
    VERBATIM = 2  # it may go with its sentence only in a summary
    FIXED = 3


def protection_of(document: Document, keep: Iterable[str]) -> np.ndarray:
    """The `Protection` of each character of the source, and of one more at its end."""
    levels = np.zeros(len(document.source) + 1, dtype=np.int8)
    kept = [(Protection.FIXED, *span) for phrase in keep for span in find_phrase(document, phrase)]
    for level, start, end in (*_markup(document), *_in_blocks(document), *kept):
        levels[start:end] = np.maximum(levels[start:end], level)
    return levels


def _markup(document: Document) -> Iterator[tuple[Protection, int, int]]:
    """The markup, and the text between the two halves of a link or of an emphasis."""
    opened: dict[str, int] = {}
    for kind, start, end in document.markup:
        text = document.source[start:end]
        if kind == "emphasis" or (kind == "link" and (text == "[" or text[0] == "]")):
            key = text if kind == "emphasis" else kind
            if key in opened:
                yield Protection.VERBATIM, opened.pop(key), end
            else:
                opened[key] = start
        if kind in ("comment", "tag") or (kind == "mark" and regex.search(r"[\d\]]", text)):
            yield Protection.FIXED, start, end  # without item 2, the numbers of a list would have a gap
        elif kind in ("mark", "escape", "entity", "hyphenation"):
            yield Protection.LAYOUT, start, end
        else:
            yield Protection.VERBATIM, start, end


def _in_blocks(document: Document) -> Iterator[tuple[Protection, int, int]]:
    paragraphs = [block for block in document.blocks if block.kind == "paragraph"]
    width = max(
        (len(line) for _, start, end in paragraphs for line in document.visible(start, end).splitlines()),
        default=0,
    )
    for block in document.blocks:
        if block.kind != "paragraph":
            yield Protection.FIXED, block.start, block.end
            continue
        text = document.masked[block.start : block.end]
        for pattern, level in (
            (_QUOTATION, Protection.VERBATIM),
            (_CITATION, Protection.VERBATIM),
            (_LABEL, Protection.FIXED),
        ):
            for found in pattern.finditer(text):
                is_title = pattern is _QUOTATION and found[0].istitle()  # a work's name, and nobody's words
                yield (
                    Protection.LAYOUT if is_title else level,
                    block.start + found.start(),
                    block.start + found.end(),
                )
        if len(document.blocks) > 1 or "\n" in text:
            yield from ((Protection.FIXED, *span) for span in _display_lines(document, block, width))


def is_list_item(document: Document, block: Block) -> bool:
    """Whether a block begins with a bullet or a number."""
    return bool(regex.match(LIST_MARK, document.source, pos=block.start))


def _display_lines(document: Document, block: Block, width: int) -> Iterator[tuple[int, int]]:
    """The lines that are not running text: a greeting, a signature, an address or a headline.

    A line of running text is broken only where its next word would not have fitted the text's `width`.
    """
    lines = (
        [] if is_list_item(document, block) else list(_LINE.finditer(document.masked, block.start, block.end))
    )
    wraps = [
        len(line[0]) + 1 + len([*following[0].split(), ""][0]) > _RAGGED * width
        for line, following in pairwise(lines)
    ]
    for number, line in enumerate(lines):
        text = document.visible(*line.span())
        most = _GREETING_WORDS if _ENDS_IN_A_STOP.search(text) else _HEADLINE_WORDS
        if count(text) <= most and not any(wraps[max(number - 1, 0) : number + 1]):
            yield line.span()
