"""Named word counters. No rule looks across a line break, which makes counting incremental."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import regex

from ctg_lib.errors import check_choice

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ"
LIST_MARK = r"[ \t>]*(?:\d{1,3}[.)]|[-*+•])[ \t]+"

_LIST_NUMBER = r"[ \t>#*_+•-]*\d{1,3}[.)][*_]*"
_NOT_PROSE = regex.compile(
    rf"""
      ^{_LIST_NUMBER}[ \t]
    | ^{LIST_MARK}\[[ xX]\]                     # a check box
    | ^[ \t]*(?:```|~~~)[\w+\#-]*[ \t]*$        # a code fence and its language
    | (?<=\])\((?:[^()\s]|\([^()\s]*\))*\)      # a link's address
    | [0-9]\ufe0f?\u20e3 | \p{{Extended_Pictographic}}
    """,
    regex.VERBOSE,
)
_SEPARATORS = r"\s—―…|，。、；：！？（）「」『』《》【】"
_CHUNK = regex.compile(rf"[{UNSPACED}]|(?:(?!--|\.\.\.)[^{_SEPARATORS}{UNSPACED}])+")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_LINE_BREAK = re.compile(r"[\r\n]")


def _writer_words(line: str) -> list[str]:
    chunks = _CHUNK.findall(_NOT_PROSE.sub(" ", line))
    return [chunk for chunk in chunks if _LETTER_OR_DIGIT.search(chunk)]


COUNTERS: dict[str, Callable[[str], list[str]]] = {
    "writer": _writer_words,
    "whitespace": str.split,
    "ifeval": re.compile(r"\w+").findall,
}


def split_words(text: str, counter: str = "writer") -> list[str]:
    """The words of `text`, with any punctuation that the counter leaves on them."""
    check_choice("counter", counter, COUNTERS)
    return [word for line in _LINE_BREAK.split(text) for word in COUNTERS[counter](line)]


def count(text: str, counter: str = "writer") -> int:
    """The number of words in `text`, by the counter "writer", "whitespace" or "ifeval"."""
    return len(split_words(text, counter))


def count_characters(text: str) -> int:
    """Count characters as a reader sees them (grapheme clusters), including spaces and line breaks."""
    if text.isascii():
        return len(text) - text.count("\r\n")
    return sum(1 for _ in regex.finditer(r"\X", text))


def ends_in_list_number(text: str) -> bool:
    """Such a number counts as a word only until the item after it begins."""
    return bool(regex.fullmatch(_LIST_NUMBER, text.rpartition("\n")[2]))


@dataclass(frozen=True)
class RunningCount:
    """The count of a growing text. Only its unfinished line is ever counted again."""

    counter: str = "writer"
    words: int = 0
    _finished: int = 0
    _line: str = ""

    def add(self, piece: str) -> "RunningCount":
        *lines, line = _LINE_BREAK.split(self._line + piece)
        split = COUNTERS[self.counter]
        finished = self._finished + sum(len(split(done)) for done in lines)
        return RunningCount(self.counter, finished + len(split(line)), finished, line)
