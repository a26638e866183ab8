"""Cutting a text into runs of sentences, and putting it together again with its layout."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from ctg_lib.text.counting import LIST_MARK, UNSPACED, count
from ctg_lib.text.sentences import is_complete

_GAP = regex.compile(r"\s+|(?<=[。！？])(?![」』）”])")
_MARK = regex.compile(LIST_MARK)
_VERBATIM = regex.compile(
    r"""
      ^[ \t]*(```|~~~) (?s:.*?) (?:^[ \t]*\1|\Z)        # fenced code
    | ^[ \t]*[|>].* (?:\n[ \t]*[|>].*)*                 # a table or a block quotation
    | ^\#+[ ].* | ^.+\n(?:={3,}|-{3,})$                 # a heading
    """,
    regex.MULTILINE | regex.VERBOSE,
)
_WRAP = regex.compile(r"\s*\n\s*")
_UNSPACED_WRAP = regex.compile(rf"(?<=[{UNSPACED}，、；：])\s*\n\s*(?=[{UNSPACED}])")
_MAY_GO_ON = regex.compile(r"(?:[^.]|\betc\.)$")  # if a lower-case word comes next
_SHORT_LINE = 8  # words


@dataclass(frozen=True)
class Passage:
    """One that `is_fixed` is not prose, and is never reworded: a heading, code, a table, an address."""

    gap: str  # the white space before it
    text: str
    mark: str = ""  # its bullet or number, which is not in the text
    sentences: tuple[str, ...] = ()

    @property
    def is_fixed(self) -> bool:
        return not self.sentences


def _unwrapped(text: str) -> str:
    return _WRAP.sub(" ", _UNSPACED_WRAP.sub("", text))


def _sentence(gap: str, piece: str) -> Passage:
    mark = found.group() if (found := _MARK.match(piece)) else ""
    text = _unwrapped(piece[len(mark) :])
    if not is_complete(text) and count(text) <= _SHORT_LINE * len(piece.splitlines()):
        return Passage(gap, piece[len(mark) :], mark)
    return Passage(gap, text, mark, (text,))


def _pieces(text: str) -> Iterator[Passage]:
    """Sentences and fixed blocks. A line break in mid-sentence is only wrapping."""
    blocks = {found.end() - len(found.group().lstrip()): found.end() for found in _VERBATIM.finditer(text)}
    gap, start = "", 0
    while start < len(text):
        for found in _GAP.finditer(text, start + 1 if start not in blocks else blocks[start]):
            piece, breaks = text[start : found.start()], found.group().count("\n")
            if (
                start in blocks
                or found.end() in blocks
                or breaks > 1
                or (breaks and _MARK.match(text, found.end()))
            ):
                break
            if is_complete(_unwrapped(piece)) and not (
                text[found.end() :][:1].islower() and _MAY_GO_ON.search(piece)
            ):
                break
        else:
            piece = text[start:]
        yield Passage(gap, piece) if start in blocks else _sentence(gap, piece)
        rest = text[start + len(piece) :]
        gap, start = rest[: len(rest) - len(rest.lstrip())], len(text) - len(rest.lstrip())


def split_passages(text: str, words: float) -> list[Passage]:
    """Passages of `words` or more. A paragraph ends one that has a third of that, and a list item any."""
    passages: list[Passage] = []
    for new in _pieces(text.strip()):
        last, is_new_line = passages[-1] if passages else None, "\n" in new.gap
        if (
            last
            and count(last.text) < (words / 3 if is_new_line else words)
            and not (last.is_fixed or new.is_fixed or new.mark or (last.mark and is_new_line))
        ):
            joined = last.text + new.gap + new.text
            passages[-1] = replace(last, sentences=last.sentences + new.sentences, text=joined)
        else:
            passages.append(new)
    return passages


def join_passages(pairs: Iterable[tuple[Passage, str]]) -> str:
    """Each passage's new text in its old place. A passage that is left out hands on its paragraph break."""
    joined, gap = "", ""
    for passage, text in pairs:
        gap = max(passage.gap, gap, key=lambda space: space.count("\n"))
        if text:
            joined, gap = joined + gap * bool(joined) + passage.mark + text, ""
    return joined
