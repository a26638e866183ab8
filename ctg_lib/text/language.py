"""Which of our two prompt languages a request is in."""

from functools import lru_cache

import regex

from ctg_lib.text.counting import count

_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


@lru_cache(maxsize=256)
def is_chinese(text: str) -> bool:
    """Whether most words are Han characters, and there are no kana, which would make it Japanese."""
    return 2 * len(_HAN.findall(text)) > count(text) and not _KANA.search(text)


def characters_in_a_word(text: str) -> float:
    """The usual characters for each word in the text's language, with spaces and punctuation."""
    return 1.15 if is_chinese(text) else 6.0
