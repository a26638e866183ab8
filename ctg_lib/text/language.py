"""Which language a request is in, as far as the prompts and the parser need to know."""

from functools import lru_cache

import regex

from ctg_lib.text.counting import count
from ctg_lib.text.dictionary import known_share
from ctg_lib.text.document import Document

_HAN = regex.compile(r"\p{Han}")
_WORD = regex.compile(r"\p{L}+")
_ENGLISH_ALONE = frozenset(
    ["the", "and", "with", "that", "this", "are", "were", "from", "you", "which", "it"]
)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


@lru_cache(maxsize=256)
def is_chinese(text: str) -> bool:
    """Whether most words are Han characters, and there are no kana, which would make it Japanese."""
    return 2 * len(_HAN.findall(text)) > count(text) and not _KANA.search(text)


def is_english(text: str) -> bool:
    """Whether the prose has English's commonest words or, failing that, mostly words of its dictionary."""
    document = Document.parse(text)
    prose = " ".join(document.visible(block.start, block.end) for block in document.blocks if block.is_prose)
    words = [word for word in _WORD.findall(prose) if not word[0].isupper()]  # names tell nothing
    if sum(word in _ENGLISH_ALONE for word in words) > len(words) / 20:
        return True
    return known_share(words) >= 0.8


@lru_cache(maxsize=256)
def language_of(text: str) -> str:
    """The text's language, as a code such as "en". Most prompts are English, which is quick to confirm."""
    if is_chinese(text):
        return "zh"
    if not _KANA.search(text) and is_english(text):
        return "en"
    import py3langid  # it takes a second to load

    return str(py3langid.classify(text[:2000])[0])


def characters_in_a_word(text: str) -> float:
    """The usual characters for each word in the text's language, with spaces and punctuation."""
    return 1.15 if is_chinese(text) else 6.0
