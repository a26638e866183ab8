"""The sentences of a document: where each lies in the source, and how it reads without markup."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from ctg_lib.text.counting import UNSPACED
from ctg_lib.text.dictionary import keeps_hyphen
from ctg_lib.text.document import Block, Document
from ctg_lib.text.inline import ADDRESS, HIDDEN, LINE_END_HYPHEN
from ctg_lib.text.sentences import sentence_spans

# A character as a reader sees it: markup is passed over, and a run of white space is one space.
SEEN = regex.compile(rf"(?P<space>\s)[\s{HIDDEN}]*|[^{HIDDEN}]")
_MARKUP_AFTER = regex.compile(rf"{HIDDEN}*+(?:[ \t]++{HIDDEN}++(?!\S)){{0,20}}")
_SPACE = regex.compile(r"\s*")
_HYPHENATED = regex.compile(
    rf"(?<!\p{{L}})(?P<first>\p{{L}}++)(?P<hyphen>{LINE_END_HYPHEN}|-{HIDDEN}++)(?=(?P<second>\p{{L}}++))"
)
_LINE_BREAK = regex.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*+")
_UNSPACED_LINE_BREAK = regex.compile(rf"(?<=[{UNSPACED}，、；：]){_LINE_BREAK.pattern}(?=[{UNSPACED}])")
_ADDRESS = regex.compile(ADDRESS)


def find_sentences(document: Document, block: Block, split_quotations: bool = False) -> list[tuple[int, int]]:
    """Return the start and end in the source of each sentence of a block.

    Only white space lies between them. Markup that follows a sentence, such as a note's mark, is part of it.
    """
    seen = list(SEEN.finditer(document.masked, block.start, block.end))
    text = "".join(found[0][0] for found in seen)
    spans, start = [], _SPACE.match(document.source, block.start).end()
    for _, last in sentence_spans(text, split_quotations)[:-1]:
        end = _MARKUP_AFTER.match(document.masked, seen[last - 1].end(), block.end).end()
        before = bisect_left(document.markup, end, key=lambda markup: markup.start)
        if before and document.markup[before - 1].end > end:  # a full stop inside code ends nothing
            continue
        spans.append((start, end))
        start = _SPACE.match(document.source, end).end()
    return [*spans, (start, block.end)]


def find_phrase(document: Document, phrase: str) -> Iterator[tuple[int, int]]:
    """Yield each span of the source that has a phrase, whatever its case, line breaks and apostrophes."""
    words = (regex.sub("['’]", "['’]", regex.escape(word)) for word in phrase.split())
    pattern = regex.compile(rf"[\s{HIDDEN}]+".join(words), regex.IGNORECASE)
    for text in (document.source, document.masked):  # with its markup, or as a reader sees it
        yield from (found.span() for found in pattern.finditer(text))


def phrases_in(text: str, phrases: Sequence[str]) -> list[str]:
    """Those of the phrases that `find_phrase` finds in a text."""
    if not phrases:
        return []
    document = Document.parse(text)
    return [phrase for phrase in phrases if any(find_phrase(document, phrase))]


def join_lines(text: str) -> str:
    """Undo line wrapping, and mend the words that it hyphenated."""

    def mended(found: regex.Match) -> str:
        is_compound = found["hyphen"][0] == "-" and keeps_hyphen(found["first"], found["second"])
        return found["first"] + "-" * is_compound

    return _LINE_BREAK.sub(" ", _UNSPACED_LINE_BREAK.sub("", _HYPHENATED.sub(mended, text)))


def prose_sentences(document: Document) -> list[str]:
    """Return the sentences as a reader reads them: no markup, code or tables, and "link" for an address."""
    sentences = (
        join_lines(document.masked[start:end]).replace(HIDDEN, "")
        for block in document.blocks
        if block.is_prose
        for start, end in find_sentences(document, block, split_quotations=True)
    )
    return [" ".join(_ADDRESS.sub("link", sentence).split()) for sentence in sentences if sentence.strip()]
