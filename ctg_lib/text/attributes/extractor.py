"""Measuring texts."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import version

import pandas as pd
from spacy.tokens import Doc

from ctg_lib.errors import InputError
from ctg_lib.text.attributes.lexical import lexical_attributes
from ctg_lib.text.attributes.resources import parser
from ctg_lib.text.attributes.surface import surface_attributes
from ctg_lib.text.attributes.syntactic import syntactic_attributes
from ctg_lib.text.counting import split_words

DEFINITIONS = 1  # raise it when any attribute's value changes, so that cached values are not used
LONGEST_TEXT = 200_000  # characters; the parser takes about 1 GB for 100,000

type Attribute = Callable[[Doc], float]


def extractor_versions() -> dict[str, str]:
    """All that an attribute's value depends on, apart from the text."""
    packages = {package: version(package) for package in ("spacy", "lftk", "wordfreq")}
    return packages | {"parser": parser().meta["version"], "definitions": str(DEFINITIONS)}


def _prepared(texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """The parser reads line breaks as words, so it gets single spaces. The counter needs them for lists."""
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is {text!r}, not a string: drop empty cells or convert them")
        if len(text) > LONGEST_TEXT:
            raise InputError(f"text {number} has over {LONGEST_TEXT:,} characters: measure it in parts")
        text = unicodedata.normalize("NFC", text)
        yield " ".join(text.split()), split_words(text)


def measure_each(
    texts: Iterable[str], extra: Mapping[str, Attribute] | None = None
) -> Iterator[dict[str, float]]:
    """Each text's attributes in turn, holding only a batch of texts at a time."""
    for doc, words in parser().pipe(_prepared(texts), as_tuples=True, batch_size=32):
        values = lexical_attributes(doc, words) | syntactic_attributes(doc) | surface_attributes(doc, words)
        for name, attribute in (extra or {}).items():
            if name in values:
                raise InputError(f"{name!r} is one of the 40 attributes: give yours another name")
            values[name] = float(attribute(doc))
            if not math.isfinite(values[name]):
                raise InputError(
                    f"{name} gave {values[name]} for {doc.text[:40]!r}: it must give a finite number"
                )
        yield values


def measure(texts: str | Iterable[str], extra: Mapping[str, Attribute] | None = None) -> pd.DataFrame:
    """A row for each text and a column for each of the 40 attributes.

    `extra` adds your own: each is a name and a function from the text's spaCy `Doc` to a number.
    """
    rows = list(measure_each([texts] if isinstance(texts, str) else texts, extra))
    index = texts.index if isinstance(texts, pd.Series) else None
    return (
        pd.DataFrame(rows, index)
        if rows
        else pd.DataFrame(columns=[*next(measure_each([""])), *(extra or ())])
    )
