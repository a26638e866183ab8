"""Training LingGen on texts of your choice."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.linggen.config import preset_config
from ctg_lib.linggen.corpus import cut_documents, split_of, split_texts, with_attributes
from ctg_lib.linggen.generation import LingGen
from ctg_lib.linggen.training import train
from ctg_lib.text.attributes.extractor import Attribute


def _corpus_of_table(table: pd.DataFrame, extra: Mapping[str, Attribute] | None) -> pd.DataFrame:
    """Texts are not cut here, since the table's values belong to the whole of each."""
    if "text" not in table or not all(isinstance(text, str) for text in table.text):
        raise InputError("the table needs a column named text, with a string in every row")
    corpus = with_attributes(split_texts(("own", text, text) for text in table.text), extra)
    if taken := [name for name in table if name != "text" and name in corpus]:
        raise InputError(f"every column but text becomes an attribute, and {taken[0]!r} is taken: rename it")
    return corpus.merge(table.drop_duplicates("text"), on="text")


def train_linggen(
    texts: Iterable[str] | pd.DataFrame,
    folder: str | Path,
    *,
    preset: str = "feedback",
    base: str | None = None,
    minutes: float | None = None,
    epochs: int | None = None,
    extra: Mapping[str, Attribute] | None = None,
    mixed_precision: bool = False,
    gradient_checkpointing: bool = False,
    seed: int = 0,
) -> LingGen:
    """Train into `folder`, or resume there. A table's columns beside `text` are added attributes."""
    config = replace(preset_config(preset, base, minutes, epochs), seed=seed)
    if isinstance(texts, pd.DataFrame):
        corpus = _corpus_of_table(texts, extra)
    else:
        documents = [texts] if isinstance(texts, str) else list(texts)
        if not all(isinstance(document, str) for document in documents):
            raise InputError("a text is not a string: drop empty cells or convert them")
        corpus = with_attributes(split_texts(cut_documents(documents)), extra)
    splits = split_of(corpus, "train"), split_of(corpus, "validation")
    train(
        *splits,
        folder,
        config,
        mixed_precision=mixed_precision,
        gradient_checkpointing=gradient_checkpointing,
    )
    return LingGen.from_pretrained(Path(folder), extra=extra)
