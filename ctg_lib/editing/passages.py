"""Cutting a text into runs of sentences to reword, and putting it together again with its layout."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from ctg_lib.text.counting import count
from ctg_lib.text.document import LIST_MARK, Document
from ctg_lib.text.inline import Markup
from ctg_lib.text.prose import find_sentences, join_lines
from ctg_lib.text.sentences import is_complete

_MARK = regex.compile(rf"{LIST_MARK}(?:\[[ xX]\][ \t]+)?|\[\^[\w-]+\]:[ \t]*")
_PROTECTED = ("link", "note", "citation", "comment", "tag", "code", "address")
_SHORT_LINE = 8  # words; an unpunctuated line of no more is a title, a greeting or part of an address


@dataclass(frozen=True)
class Passage:
    """A run of sentences, or a block that is not reworded, such as a heading, code or a table.

    Attributes:
        gap: The white space before it.
        text: Its text. Sentences have their wrapped lines joined, and anything else is as in the source.
        mark: The bullet or number before the text.
        sentences: The sentences of the text, or none if it is not to be reworded.
        suffix: The notes' marks and comments after the text.
        protected: The links, code and other markup inside the text, which every wording must repeat.
        is_verbatim: Whether it is not prose, and so is not reworded even in a text that has nothing else.
    """

    gap: str
    text: str
    mark: str = ""
    sentences: tuple[str, ...] = ()
    suffix: str = ""
    protected: tuple[str, ...] = ()
    is_verbatim: bool = False

    @property
    def is_fixed(self) -> bool:
        """Whether it keeps its wording."""
        return not self.sentences

    def allows(self, wording: str) -> bool:
        """Whether `wording` can replace the text with its markup intact. An empty one drops the passage."""
        if wording == self.text:
            return True
        if not wording:  # that saves nothing without words, and must not lose a comment or half of a link
            is_whole = not self.protected or _protected_in(self.text) == self.protected
            return is_whole and count(self.text) > 0 and "<!--" not in self.text + self.suffix
        return not self.is_verbatim and (not self.protected or _protected_in(wording) == self.protected)

    def in_place(self, wording: str) -> str:
        """Return `wording` between the passage's mark and its suffix."""
        return self.mark + wording + self.suffix


def _protected_in(text: str) -> tuple[str, ...]:
    return tuple(text[start:end] for kind, start, end in Document.parse(text).markup if kind in _PROTECTED)


def _sentence(document: Document, gap: str, start: int, end: int) -> Passage:
    source = document.source
    mark = found[0] if "\n" in gap + "\n" * (not start) and (found := _MARK.match(source, start, end)) else ""
    start += len(mark)
    first, last = (bisect_left(document.markup, at, key=lambda markup: markup.start) for at in (start, end))
    protected = [markup for markup in document.markup[first:last] if markup.kind in _PROTECTED]
    visible = document.visible(start, end)
    if not count(visible):
        return Passage(gap, source[start:end], mark, is_verbatim=True)
    stop = end
    while protected and protected[-1].kind in ("note", "comment") and protected[-1].end == stop:
        stop = start + len(source[start : protected.pop().start].rstrip())
    passage = Passage(
        gap,
        source[start:stop],
        mark,
        suffix=source[stop:end],
        protected=tuple(source[markup.start : markup.end] for markup in protected),
    )
    if not is_complete(" ".join(visible.split())) and count(visible) <= _SHORT_LINE * len(
        passage.text.splitlines()
    ):
        return passage
    text = _unwrapped(source, start, stop, protected)
    return replace(passage, text=text, sentences=(text,))


def _unwrapped(source: str, start: int, end: int, protected: list[Markup]) -> str:
    pieces = []
    for markup in protected:
        pieces += [join_lines(source[start : markup.start]), source[markup.start : markup.end]]
        start = markup.end
    return "".join(pieces) + join_lines(source[start:end])


def _pieces(text: str) -> Iterator[Passage]:
    """Each sentence of the paragraphs and list items, and each other block whole."""
    document, done = Document.parse(text), 0
    for block in document.blocks:
        if block.kind == "paragraph":
            for start, end in find_sentences(document, block):
                yield _sentence(document, text[done:start], start, end)
                done = end
        else:
            own = text[block.start : block.end]
            is_verbatim = not block.is_prose or not count(own)
            yield Passage(
                text[done : block.start], own, protected=_protected_in(own), is_verbatim=is_verbatim
            )
            done = block.end


def _can_merge(last: Passage, new: Passage) -> bool:
    """A sentence with markup stays alone, so that it does not restrict the wording of its neighbours."""
    is_new_item = new.mark or (last.mark and "\n" in new.gap)
    return not (
        last.is_fixed or new.is_fixed or is_new_item or last.suffix or last.protected or new.protected
    )


def split_passages(text: str, words: float) -> list[Passage]:
    """Split a text into passages of at least `words`. A paragraph's end closes one with a third of that."""
    passages: list[Passage] = []
    for new in _pieces(text):
        last = passages[-1] if passages else None
        if last and _can_merge(last, new) and count(last.text) < (words / 3 if "\n" in new.gap else words):
            joined, sentences = last.text + new.gap + new.text, last.sentences + new.sentences
            passages[-1] = replace(last, text=joined, sentences=sentences, suffix=new.suffix)
        else:
            passages.append(new)
    return passages


def join_passages(pairs: Iterable[tuple[Passage, str]]) -> str:
    """Put each passage's new text in its old place. A dropped passage hands on its paragraph break."""
    joined, gap = "", ""
    for passage, text in pairs:
        gap = max(passage.gap, gap, key=lambda space: space.count("\n"))
        if text:
            joined, gap = joined + gap * bool(joined) + passage.in_place(text), ""
    return joined
