"""Finding a text's particulars, which are its names and numbers, without a parser."""

from functools import lru_cache

import regex

from ctg_lib.text.document import LIST_MARK

_LIST_MARK = regex.compile(rf"^{LIST_MARK}", regex.MULTILINE)
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
# A capital tells nothing at the start of a sentence, so a name needs a word before it.
_NAME = regex.compile(r"(?<=[\p{L}\p{N},] )\p{Lu}\p{L}+")


@lru_cache(maxsize=256)
def particulars(text: str) -> frozenset[str]:
    """The text's names, in lower case, and its numbers, without commas. A list's numbering is left out."""
    text = _LIST_MARK.sub("", text)
    numbers = [number.replace(",", "") for number in _NUMBER.findall(text)]
    return frozenset([*numbers, *map(str.casefold, _NAME.findall(text))])
