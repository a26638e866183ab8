"""Training LingGen on texts of your choice."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ctg_lib import defaults
from ctg_lib.errors import InputError
from ctg_lib.linggen.config import preset_config
from ctg_lib.linggen.corpus import LONGEST, cut_documents, split_of, split_texts, with_attributes
from ctg_lib.linggen.generation import LingGen
from ctg_lib.linggen.prompted.head import HeadConfig
from ctg_lib.linggen.prompted.training import HeadTrainingConfig, train_head
from ctg_lib.linggen.training import train
from ctg_lib.text.attributes.extractor import Attribute
from ctg_lib.text.counting import count


def _corpus_of_table(table: pd.DataFrame, extra: Mapping[str, Attribute] | None) -> pd.DataFrame:
    """Split and measure a table's texts, and keep its other columns as attributes.

    The texts are not cut, since the table's values belong to the whole of each.
    """
    if "text" not in table or not all(isinstance(text, str) for text in table.text):
        raise InputError("the table needs a column named text, with a string in every row")
    corpus = with_attributes(split_texts(("own", text, text) for text in table.text), extra)
    if taken := [name for name in table if name != "text" and name in corpus]:
        raise InputError(f"every column but text becomes an attribute, and {taken[0]!r} is taken: rename it")
    return corpus.merge(table.drop_duplicates("text"), on="text")


def _corpus_of_answers(
    texts: Iterable[str] | pd.DataFrame, prompts: Iterable[str], extra: Mapping[str, Attribute] | None
) -> pd.DataFrame:
    """Split and measure texts that answer prompts. They are not cut, since a part is no answer."""
    table = texts if isinstance(texts, pd.DataFrame) else pd.DataFrame({"text": list(texts)})
    prompts = [prompts] * len(table) if isinstance(prompts, str) else list(prompts)
    if len(prompts) != len(table) or not all(
        isinstance(prompt, str) and prompt.strip() for prompt in prompts
    ):
        raise InputError(
            f"give one prompt, or one for each of the {len(table)} texts, and none that is empty"
        )
    if "prompt" in table:
        raise InputError("every column but text becomes an attribute: drop the table's column prompt")
    corpus = _corpus_of_table(table, extra)
    return corpus.assign(prompt=corpus.text.map(dict(zip(table.text, prompts, strict=True))))


def train_linggen(
    texts: Iterable[str] | pd.DataFrame,
    folder: str | Path,
    *,
    prompts: Iterable[str] | None = None,
    preset: str = "feedback",
    base: str | None = None,
    minutes: float | None = None,
    epochs: int | None = None,
    extra: Mapping[str, Attribute] | None = None,
    mixed_precision: bool = False,
    gradient_checkpointing: bool = False,
    seed: int = 0,
) -> LingGen:
    """Train a LingGen model on your texts, and return it ready to write.

    A tenth of the documents are held out, and the weights with the lowest validation loss are kept.
    The same call resumes an interrupted training, and opens a finished one without training again.

    Args:
        texts: At least 100 English texts. One of over 70 words is cut into runs of whole sentences. Or a
            DataFrame with the column `text`, whose other columns become added attributes; its texts are
            not cut.
        folder: Where to save the training.
        prompts: The prompt that each text answers, or one for all. With prompts, what is trained is a head
            on a frozen chat model, as in the shipped model `"chat"`. Texts are then not cut, and `preset`,
            `mixed_precision` and `gradient_checkpointing` must be left out.
        preset: `"feedback"` (ours), `"published"` (the paper's method at the same size), or `"paper"`
            (the paper's own settings on OPT-350M, for a GPU).
        base: A causal model's Hugging Face id or folder, in place of the preset's.
        minutes: The most time to train for. By default there is no limit. With prompts, the chat model
            first reads every text once, and that time is not counted.
        epochs: The most passes over the texts. By default there are 3, or 12 with prompts.
        extra: Attributes to add, by name. Each is a function from a text's spaCy `Doc` to a number.
        mixed_precision: Whether to train in bfloat16, on a GPU or on a CPU that has it.
        gradient_checkpointing: Whether to recompute activations, which saves memory and costs time.
        seed: Seeds the first weights, the order of the texts and the masks.

    Returns:
        The trained model, as `LingGen.from_pretrained(folder, extra=extra)` would load it.

    Raises:
        InputError: If there are too few texts, or the folder holds a training with other texts or settings.
    """
    if prompts is not None:
        if preset != "feedback" or mixed_precision or gradient_checkpointing:
            raise InputError("with prompts, leave out preset, mixed_precision and gradient_checkpointing")
        architecture = HeadConfig(base or defaults.MODEL)
        passes = HeadTrainingConfig.epochs if epochs is None else epochs
        head_config = HeadTrainingConfig(architecture, epochs=passes, minutes=minutes, seed=seed)
        corpus = _corpus_of_answers(texts, prompts, extra)
        train_head(split_of(corpus, "train"), split_of(corpus, "validation"), folder, head_config)
        return LingGen.from_pretrained(Path(folder), extra=extra)

    config = replace(preset_config(preset, base, minutes, epochs), seed=seed)
    if isinstance(texts, pd.DataFrame):
        corpus, are_passages = _corpus_of_table(texts, extra), False
    else:
        documents = [texts] if isinstance(texts, str) else list(texts)
        if not all(isinstance(document, str) for document in documents):
            raise InputError("a text is not a string: drop empty cells or convert them")
        corpus = with_attributes(split_texts(cut_documents(documents)), extra)
        are_passages = any(count(document) > LONGEST for document in documents)
    splits = split_of(corpus, "train"), split_of(corpus, "validation")
    train(
        *splits,
        folder,
        config,
        mixed_precision=mixed_precision,
        gradient_checkpointing=gradient_checkpointing,
        are_passages=are_passages,
    )
    return LingGen.from_pretrained(Path(folder), extra=extra)
