"""Splitting a text into sentences, and telling whether a growing text has just ended one.

Both ask Wikimedia's sentencex, through the same few corrections, so they agree.
"""

from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from ctg_lib.text.counting import ends_in_list_number
from ctg_lib.text.inline import NOTE_MARK

_CLOSERS = r"""["'”“’»)\]*_」』）]"""
_STOP = r"[.!?。！？।؟۔]"
_END = regex.compile(rf"(?P<stop>{_STOP})(?:{_CLOSERS}|{NOTE_MARK})*+$")
_AFTER_STOP = regex.compile(rf"(?:(?<![。！？])“|(?!“){_CLOSERS}|{NOTE_MARK}){{0,20}}")
_SPACE = regex.compile(r"\s*")
_CLOSED_QUOTE_OR_INCHES = regex.compile(r'(?P<inches>(?<=\d)")|"[^"]*+"|„[^„“”]*+[“”]')
_DOUBLE_QUOTE = regex.compile(r'["“”„«»「」『』]')
# A stop and its closing marks end a sentence before a capital, even after an abbreviation.
_CLOSED_END = regex.compile(
    rf"(?<!\[\.\.)[.!?](?P<closers>(?:{_CLOSERS}|{NOTE_MARK}){{1,9}}+)"
    rf"""(?=[ ]{{1,4}}["“‘'(*]{{0,3}}\p{{Lu}})"""
)
_TAIL = 40  # characters that decide whether a text ends a sentence
_NEXT_SENTENCE = " Xavier"  # could also be the name after a title or an initial

# sentencex takes these for abbreviations, as of Maine and Illinois. Before a capital they are ordinary words.
_ORDINARY_WORD = regex.compile(
    r"""(?: \b(?: (?i:me|no|ok|may|art|ill|miss|fed|arc|ark|con|ore|etc|id|ken|bart|penn|yahoo)
                | fig|gen|mar|med|rep|reps|ref|rev|min|sec|hr|mm|DC|PA|LA )
          | (?<=(?:\b\p{Ll}{1,20}|War)\ )I )
        (?=[.!]\ {1,4}["“‘'(]?\p{Lu})""",
    regex.VERBOSE,
)
# sentencex ends a sentence at these, or does so before a word such as "The".
_NEVER_AN_END = regex.compile(
    r"(?<![\w'’-])(?:Mrs?|Ms|Dr|Prof|vs|approx|e\.g|i\.e|cf|[Vv]ols?|Ch|Eq|Figs?)\.$"
    r"|\((?:\p{L}\.)+\)$|^\d{1,3}\.\)$"
)
_ELLIPSIS = regex.compile(r"\. ?\.$")
_MAY_GO_ON = regex.compile(r"(?:[^.。！？]|\betc\.|\. ?\.)$")  # if a lower-case word comes next
_HAS_WORD = regex.compile(r"[\p{L}\p{N}]")


def _for_sentencex(text: str, split_quotations: bool) -> str:
    """A copy of the same length, without what misleads sentencex."""
    text = regex.sub(r"\s", " ", text)
    text = _CLOSED_QUOTE_OR_INCHES.sub(lambda found: "x" if found["inches"] else found[0], text)
    text = _CLOSED_END.sub(lambda found: regex.sub("[*_]", "x", found["closers"]) + "?", text)
    text = _DOUBLE_QUOTE.sub(" ", text) if split_quotations else text
    text = regex.sub(r"[\ud800-\udfff]", "x", text)  # a lone surrogate cannot be passed on
    return _ORDINARY_WORD.sub(lambda found: "7" * len(found[0]), text)


def _boundaries(text: str, split_quotations: bool) -> Iterator[int]:
    """The offset after each sentence but the last."""
    start = 0
    for found in sentencex.get_sentence_boundaries("en", _for_sentencex(text, split_quotations)):
        end = _AFTER_STOP.match(text, found["start_index"] + len(found["text"].rstrip())).end()
        following = _SPACE.match(text, end).end()
        tail = text[max(start, end - _TAIL) : end]
        if following == len(text):
            return
        if not (
            not _HAS_WORD.search(tail)
            or (following == end and tail.isascii())  # as in a file's name
            or (text[following].islower() and _MAY_GO_ON.search(tail))
            or _NEVER_AN_END.search(tail)
            or ends_in_list_number(tail)
        ):
            start = following
            yield end


def sentence_spans(paragraph: str, split_quotations: bool = False) -> list[tuple[int, int]]:
    """Return the start and end of each sentence of a paragraph, without the spaces between them.

    Args:
        paragraph: One paragraph. A line break in it counts as a space.
        split_quotations: Whether a quotation of several sentences is split too. Measuring needs that,
            while an edit must keep a quotation in one piece.
    """
    ends = [0, *_boundaries(paragraph, split_quotations), len(paragraph.rstrip())]
    if len(ends) > 2 and not _HAS_WORD.search(paragraph, ends[-2]):
        del ends[-2]  # an emoji after the last sentence belongs to it
    spans = ((_SPACE.match(paragraph, start).end(), end) for start, end in pairwise(ends))
    return [(start, end) for start, end in spans if start < end]


def split_sentences(paragraph: str) -> list[str]:
    """Split a paragraph into sentences. A quotation stays in one piece."""
    return [paragraph[start:end] for start, end in sentence_spans(paragraph)]


def ends_sentence(text: str) -> bool:
    """Whether a sentence ends here whatever comes next. After "U.S." or "Dr." only the next word can tell."""
    tail = text.rstrip()[-_TAIL:]
    if not (end := _END.search(tail)) or _ELLIPSIS.search(tail) or ends_in_list_number(tail):
        return False
    if end["stop"] != "." or end.end("stop") < len(tail):
        return not _NEVER_AN_END.search(tail)
    last_words = " ".join(regex.sub(r"[^\w\s.'’-]", "x", tail).split()[-3:])
    return len(last_words) in _boundaries(last_words + _NEXT_SENTENCE, True)


def is_balanced(text: str) -> bool:
    """Whether the last paragraph closes every quotation and bracket that it opens."""
    paragraph = text.rstrip().rpartition("\n")[2]
    unquoted = _CLOSED_QUOTE_OR_INCHES.sub("", paragraph)
    pairs = zip("“„([「", "”“)]」", strict=True)
    return '"' not in unquoted and all(unquoted.count(a) <= unquoted.count(b) for a, b in pairs)


def is_complete(text: str) -> bool:
    """Whether the text could stop here without a cut sentence or an open quotation."""
    return ends_sentence(text) and is_balanced(text)
