"""The corpora that a chapter's `data` parameter can name."""

from collections.abc import Sequence
from itertools import islice

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.io.inputs import read_texts
from ctg_lib.linggen.corpus import cut_documents, passages, split_texts, stable_random, with_attributes
from ctg_lib.text.sentences import split_sentences
from ctg_study.length.comparison import load_comparison
from ctg_study.shared.recorded import RECORDED
from ctg_study.style.corpus_sources import SOURCES

SINGLE_SENTENCES = 0.3  # the share kept of sources that have nothing longer, which would swamp the paragraphs
_SENTENCE_SOURCES = {"wikipedia", "fool_me_twice", "disfl_qa"}
_HUB = "hf:"
_HUB_ROWS = 50_000  # when no number is given, since C4 alone has hundreds of millions


def public_corpus(seed: int = 0) -> pd.DataFrame:
    """The corpus from the fetched public data: columns id, source, split and text."""
    texts = (
        (source, document, text)
        for source, read in SOURCES.items()
        for document, paragraph in read()
        for text in passages(paragraph)
        if source not in _SENTENCE_SOURCES
        or len(split_sentences(text)) > 1
        or stable_random(text) < SINGLE_SENTENCES
    )
    return split_texts(texts, seed)


def hub_texts(name: str, columns: Sequence[str], rows: int) -> list[str]:
    """Stream texts from the train split of the data set "owner/name" or "owner/name:configuration"."""
    import datasets

    path, _, configuration = name.partition(":")
    try:
        table = list(
            islice(datasets.load_dataset(path, configuration or None, split="train", streaming=True), rows)
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the data set {name!r}: check its name ({cause})") from error
    for column in columns:
        if table and column not in table[0]:
            raise InputError(f"{name} has no column {column!r}: choose from {', '.join(table[0])}")
    return [str(row[column]) for row in table for column in columns if row[column] is not None]


def load_corpus(data: str, columns: Sequence[str] = ("text",), rows: int = 0) -> pd.DataFrame:
    """Load, split and measure texts. `data` is "sample", "public", a file, or "hf:" and a data set's name.

    `columns` and `rows` say what to take from such a data set.
    """
    if data == "public":
        return with_attributes(public_corpus())
    if data == "sample":
        texts = load_comparison(RECORDED / "landing").query("complete").text
        documents = [text for text in texts if "[…]" not in text]
    elif data.startswith(_HUB):
        documents = hub_texts(data.removeprefix(_HUB), columns, rows or _HUB_ROWS)
    else:
        documents = read_texts(data)
    return with_attributes(split_texts(cut_documents(documents)))
