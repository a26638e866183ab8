"""Cutting a text into runs of sentences, and putting it together again with its layout."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from ctg_lib.text.counting import LIST_MARK, count
from ctg_lib.text.sentences import is_complete

_GAP = regex.compile(r"\s+|(?<=[。！？])(?![」』）”])")
_MARK = regex.compile(rf"{LIST_MARK}|#+ +")


@dataclass(frozen=True)
class Passage:
    gap: str  # the white space before it
    mark: str  # its bullet, number or heading sign
    sentences: tuple[str, ...]
    text: str  # without the mark

    @property
    def is_heading(self) -> bool:
        return self.mark.startswith("#") or (not is_complete(self.text) and count(self.text) <= 8)


def _sentences(text: str) -> Iterator[Passage]:
    """A line break in mid-sentence is only wrapping, and becomes a space."""
    gap, start = "", 0
    for found in [*_GAP.finditer(text), None]:
        piece = text[start : found.start() if found else None]
        if found and found.end() < len(text):
            breaks = found.group().count("\n")
            new_block = breaks > 1 or (breaks and (piece[0] == "#" or _MARK.match(text, found.end())))
            if not (new_block or (is_complete(piece) and not text[found.end()].islower())):
                continue
        elif found:
            continue
        mark = matched.group() if (matched := _MARK.match(piece)) else ""
        sentence = regex.sub(r"\s*\n\s*", " ", piece[len(mark) :])
        yield Passage(gap, mark, (sentence,), sentence)
        gap, start = (found.group(), found.end()) if found else ("", len(text))


def split_passages(text: str, words: float) -> list[Passage]:
    """Passages of `words` or more. A paragraph ends one once it is a third of that."""
    passages: list[Passage] = []
    for new in _sentences(text.strip()):
        last = passages[-1] if passages else None
        enough = words / 3 if "\n" in new.gap else words
        if last and count(last.text) < enough and not (last.is_heading or new.is_heading or new.mark):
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
