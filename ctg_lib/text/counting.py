"""Counting words and characters."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex

from ctg_lib.errors import check_choice
from ctg_lib.text.document import Document
from ctg_lib.text.inline import LIST_NUMBER

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ"  # scripts with no spaces between words

_SEPARATOR = regex.compile(
    r"[—―…|，。、；：！？（）「」『』《》【】\p{Extended_Pictographic}]|-(?=-)|\.(?=\.\.)|[0-9]\ufe0f?\u20e3"
)
_CHUNK = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_LIST_NUMBER = regex.compile(LIST_NUMBER)
_PLAIN_LINE = regex.compile(r"\n?\p{L}[^\r\n\0\u00ad\[<&\\`*_~]*+")  # the parser would hide nothing in it
_GRAPHEME = regex.compile(r"\X")


def plain_words(text: str) -> Iterator[str]:
    """Yield the "writer" counter's words of a text that has no markup, with their punctuation."""
    chunks = (found[0] for found in _CHUNK.finditer(_SEPARATOR.sub(" ", text)))
    return (chunk for chunk in chunks if chunk[0].isalpha() or _LETTER_OR_DIGIT.search(chunk))


COUNTERS: dict[str, Callable[[str], Iterable[str]]] = {
    "writer": lambda text: plain_words(Document.parse(text).visible()),
    "whitespace": str.split,
    "ifeval": re.compile(r"\w+").findall,
}


def split_words(text: str, counter: str = "writer") -> list[str]:
    """Return the words of `text`, with any punctuation that the counter leaves on them."""
    check_choice("counter", counter, COUNTERS)
    return list(COUNTERS[counter](text))


def count(text: str, counter: str = "writer") -> int:
    """Count the words in a text.

    Args:
        text: Plain text or Markdown.
        counter: What a word is. "writer" counts the words that a reader sees, so not front matter,
            comments, markup or a link's address. "whitespace" counts whatever lies between spaces, as
            `wc -w` does. "ifeval" counts runs of letters and digits, as IFEval's checker does.

    Raises:
        InputError: The counter is unknown.
    """
    check_choice("counter", counter, COUNTERS)
    return _length(COUNTERS[counter](text))


def count_characters(text: str) -> int:
    """Count characters as a reader sees them (grapheme clusters), including spaces and line breaks."""
    return len(text) - text.count("\r\n") if text.isascii() else _length(_GRAPHEME.finditer(text))


def ends_in_list_number(text: str) -> bool:
    """Whether the last line is only a number such as "2.", which stops being a word if an item follows."""
    return bool(_LIST_NUMBER.fullmatch(text.rpartition("\n")[2]))


def _length(items: Iterable[object]) -> int:
    return sum(1 for _ in items)


@dataclass(frozen=True)
class RunningCount:
    """The word count of a growing text, always equal to `count` of the whole.

    Only the last paragraph or list item is counted again. It is immutable, so forks can share one.

    Attributes:
        counter: The counter's name.
        words: The count so far.
    """

    counter: str = "writer"
    words: int = 0
    _settled_words: int = 0
    _tail: str = ""

    def add(self, piece: str) -> "RunningCount":
        """Return the count with `piece` appended to the text."""
        text = self._tail + piece
        split = plain_words if self.counter == "writer" else COUNTERS[self.counter]
        if self.counter == "writer" and not _PLAIN_LINE.fullmatch(text):
            document = Document.parse(text)
            cut = document.settled
            done, rest = document.visible(0, cut), document.visible(cut)
        else:
            cut = text.rfind("\n") + 1
            done, rest = text[:cut], text[cut:]
        settled = self._settled_words + _length(split(done))
        # The tail keeps the line break before it, so that it cannot be taken for front matter.
        return RunningCount(self.counter, settled + _length(split(rest)), settled, text[max(cut - 1, 0) :])
