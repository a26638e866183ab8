"""Measuring texts."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import lru_cache, partial
from importlib.metadata import version
from itertools import batched, chain

import pandas as pd
from spacy.tokens import Doc

from ctg_lib.errors import InputError
from ctg_lib.parallel import parallel_map
from ctg_lib.text.attributes.lexical import lexical_attributes
from ctg_lib.text.attributes.resources import parser
from ctg_lib.text.attributes.surface import surface_attributes
from ctg_lib.text.attributes.syntactic import syntactic_attributes
from ctg_lib.text.counting import split_words

DEFINITIONS = 1  # raise it when any attribute's value changes, so that cached values are not used
LONGEST_TEXT = 200_000  # characters; the parser takes about 1 GB for 100,000
_TEXTS_IN_A_PART = 256

type Attribute = Callable[[Doc], float]


def extractor_versions() -> dict[str, str]:
    """All that an attribute's value depends on, apart from the text."""
    packages = {package: version(package) for package in ("spacy", "lftk", "wordfreq")}
    return packages | {"parser": parser().meta["version"], "definitions": str(DEFINITIONS)}


def checked(texts: Iterable[str]) -> Iterator[str]:
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is {text!r}, not a string: drop empty cells or convert them")
        if len(text) > LONGEST_TEXT:
            raise InputError(f"text {number} has over {LONGEST_TEXT:,} characters: measure it in parts")
        yield unicodedata.normalize("NFC", text)


def _attributes(doc: Doc, words: list[str], extra: Mapping[str, Attribute]) -> dict[str, float]:
    values = lexical_attributes(doc, words) | syntactic_attributes(doc) | surface_attributes(doc, words)
    for name, attribute in extra.items():
        if name in values:
            raise InputError(f"{name!r} is one of the 40 attributes: give yours another name")
        values[name] = float(attribute(doc))
        if not math.isfinite(values[name]):
            raise InputError(
                f"{name} gave {values[name]} for {doc.text[:40]!r}: it must give a finite number"
            )
    return values


def _measure_part(texts: Sequence[str], extra: Mapping[str, Attribute]) -> list[dict[str, float]]:
    """The parser reads line breaks as words, so it gets single spaces. The counter needs them for lists."""
    # The zone forgets its new words, which would break any Doc or matcher that a user's function keeps.
    with nullcontext() if extra else parser().memory_zone():
        docs = parser().pipe((" ".join(text.split()) for text in texts), batch_size=32)
        return [_attributes(doc, split_words(text), extra) for doc, text in zip(docs, texts, strict=True)]


def measure_each(
    texts: Iterable[str], extra: Mapping[str, Attribute] | None = None, workers: int = 1
) -> Iterator[dict[str, float]]:
    """Each text's attributes in turn, holding only a few hundred texts at a time."""
    parts = batched(checked(texts), _TEXTS_IN_A_PART)
    return chain.from_iterable(parallel_map(partial(_measure_part, extra=extra or {}), parts, workers))


def measure(
    texts: str | Iterable[str], extra: Mapping[str, Attribute] | None = None, *, workers: int = 1
) -> pd.DataFrame:
    """A row for each text and a column for each of the 40 attributes.

    `extra` adds your own: each is a name and a function from the text's spaCy `Doc` to a number.
    More than one of `workers` spreads the texts over Ray.
    """
    rows = list(measure_each([texts] if isinstance(texts, str) else texts, extra, workers))
    index = texts.index if isinstance(texts, pd.Series) else None
    return (
        pd.DataFrame(rows, index)
        if rows
        else pd.DataFrame(columns=[*next(measure_each([""])), *(extra or ())])
    )


@lru_cache(maxsize=512)
def attributes_of(text: str) -> dict[str, float]:
    return next(measure_each([text]))
