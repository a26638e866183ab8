"""Training LingGen on texts of your choice."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ctg_lib.errors import InputError
from ctg_lib.linggen.generation import LingGen
from ctg_lib.linggen.settings import preset_recipe
from ctg_lib.linggen.training import train
from ctg_lib.study.comparison import RECORDED, load_comparison
from ctg_lib.study.corpus import LONGEST, measure_cached, passages, public_corpus, split_of, split_texts
from ctg_lib.text.attributes.extractor import Attribute, measure
from ctg_lib.text.counting import count
from ctg_lib.text.files import read_texts

_HUB = "hf:"
_HUB_ROWS = 50_000  # when no number is given, since C4 alone has hundreds of millions


def _cut(documents: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """A short document stays as it is, and a long one becomes passages that share a split."""
    for document in documents:
        if count(document) > LONGEST:
            yield from (("own", document, text) for line in document.splitlines() for text in passages(line))
        elif document.strip():
            yield "own", document, " ".join(document.split())


def hub_texts(name: str, columns: Sequence[str], rows: int) -> list[str]:
    """From the train split of "owner/name" or "owner/name:configuration", streamed."""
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


def _measured(corpus: pd.DataFrame, extra: Mapping[str, Attribute] | None = None) -> pd.DataFrame:
    if not {"train", "validation"} <= set(corpus.split):
        raise InputError(f"{len(corpus)} distinct texts are too few to hold some out: bring 100 or more")
    return corpus.join(measure(corpus.text, extra) if extra else measure_cached(list(corpus.text)))


def load_corpus(data: str, columns: Sequence[str] = ("text",), rows: int = 0) -> pd.DataFrame:
    """Split and measured texts. `data` is "sample", "public", a file, or "hf:" and a data set's name.

    `columns` and `rows` say what to take from such a data set.
    """
    if data == "public":
        return _measured(public_corpus())
    if data == "sample":
        texts = load_comparison(RECORDED / "landing").query("complete").text
        documents = [text for text in texts if "[…]" not in text]
    elif data.startswith(_HUB):
        documents = hub_texts(data.removeprefix(_HUB), columns, rows or _HUB_ROWS)
    else:
        documents = read_texts(data)
    return _measured(split_texts(_cut(documents)))


def _corpus_of_table(table: pd.DataFrame, extra: Mapping[str, Attribute] | None) -> pd.DataFrame:
    """Texts are not cut here, since the table's values belong to the whole of each."""
    if "text" not in table or not all(isinstance(text, str) for text in table.text):
        raise InputError("the table needs a column named text, with a string in every row")
    corpus = _measured(split_texts(("own", text, text) for text in table.text), extra)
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
    recipe = replace(preset_recipe(preset, base, minutes, epochs), seed=seed)
    if isinstance(texts, pd.DataFrame):
        corpus = _corpus_of_table(texts, extra)
    else:
        documents = [texts] if isinstance(texts, str) else list(texts)
        if not all(isinstance(document, str) for document in documents):
            raise InputError("a text is not a string: drop empty cells or convert them")
        corpus = _measured(split_texts(_cut(documents)), extra)
    splits = split_of(corpus, "train"), split_of(corpus, "validation")
    train(
        *splits,
        folder,
        recipe,
        mixed_precision=mixed_precision,
        gradient_checkpointing=gradient_checkpointing,
    )
    return LingGen.from_pretrained(Path(folder), extra=extra)
