"""Where a sentence ends, judged from the text before that point alone."""

import regex

from ctg_lib.text.counting import ends_in_list_number

_END = regex.compile(r"""[.!?。！？।؟۔]["'”“’»)\]*_」』）]*$""")
_CLOSED_QUOTE_OR_INCHES = regex.compile(r'(?<=\d)"|"[^"]*"|„[^“”]*[“”]')
_FALSE_END = regex.compile(
    r"""
      (?<![\w'’-])(?: Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|vs|v|approx|Fig
                    | Jan|Feb|Aug|Sept|Oct|Nov|Dec
                    | [A-HJ-Z] | (?:\p{L}\.)+\p{L} )\.$     # a title, an initial, "U.S.", "e.g."
    | \.\.$
    """,
    regex.VERBOSE,
)


def ends_sentence(text: str) -> bool:
    tail = text.rstrip()[-30:]
    return bool(_END.search(tail)) and not _FALSE_END.search(tail) and not ends_in_list_number(tail)


def is_balanced(text: str) -> bool:
    """Whether the last paragraph closes every quotation and bracket that it opens."""
    paragraph = text.rstrip().rpartition("\n")[2]
    unquoted = _CLOSED_QUOTE_OR_INCHES.sub("", paragraph)
    pairs = zip("“„([「", "”“)]」", strict=True)
    return '"' not in unquoted and all(unquoted.count(a) <= unquoted.count(b) for a, b in pairs)


def is_complete(text: str) -> bool:
    """Whether the text could stop here without a cut sentence or an open quotation."""
    return ends_sentence(text) and is_balanced(text)


def split_sentences(paragraph: str) -> list[str]:
    """Split at spaces that follow a complete sentence. A quotation stays in one piece."""
    sentences, start = [], 0
    for gap in regex.finditer(r"""(?<=[.!?"'”’)]) +(?!\p{Ll})""", paragraph):
        if is_complete(paragraph[start : gap.start()]):
            sentences.append(paragraph[start : gap.start()])
            start = gap.end()
    return [*sentences, paragraph[start:]] if paragraph[start:] else sentences
