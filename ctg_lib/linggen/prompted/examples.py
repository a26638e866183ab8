"""Training examples: what the frozen base model would have chosen among, at each token of each text.

The base reads every text once, which is most of a training's time. So the result is cached on disk in parts,
and an interrupted training or another design of the head does not read the texts again.
"""

import hashlib
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save
from tqdm.auto import tqdm

from ctg_lib.decoding.loading import revision_of
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.cache import cache_folder
from ctg_lib.linggen.corpus import measure_cached
from ctg_lib.linggen.prompted.choices import Choices, vocabulary_of
from ctg_lib.linggen.prompted.instruction import with_instruction
from ctg_lib.text.sentences import is_complete

_PART_TEXTS, _PASS_TEXTS = 240, 6
_LENGTH_NOISE, _GRADE_NOISE, _KEPT_HINTS = 0.2, 2.0, 0.6


@dataclass(frozen=True)
class Example:
    """One text, as the head trains on it.

    Attributes:
        tokens: The text's token ids, without a stop token.
        choices: The base model's choices before each token, and after the last.
        endings: For each number of tokens after which a sentence ends, the attributes of the text so far, in
            raw units. Only the whole text has a value for an attribute that the user added.
    """

    tokens: list[int]
    choices: Choices[np.ndarray]
    endings: dict[int, np.ndarray]


def noisy_message(prompt: str, text: str, values: Mapping[str, float]) -> str:
    """The prompt with an instruction that is only roughly true of the text, as it will be in decoding."""
    rng = random.Random(text)
    words = values["total_words"] * rng.lognormvariate(0, _LENGTH_NOISE)
    hinted = {name: values[name] * (rng.random() < _KEPT_HINTS) for name in ("numerals", "proper_nouns")}
    grade = rng.gauss(values["readability"], _GRADE_NOISE)
    return with_instruction(prompt, {**values, **hinted, "total_words": words, "readability": grade})


def _read(
    model: LocalModel, messages: Sequence[str], texts: Sequence[list[int]]
) -> Iterator[Choices[np.ndarray]]:
    """Have the base read each text as its answer to a message, and yield its choices."""
    vocabulary, rng = vocabulary_of(model), np.random.default_rng(0)
    for start in range(0, len(texts), _PASS_TEXTS):
        pairs = list(zip(messages[start:], texts[start : start + _PASS_TEXTS], strict=False))
        contexts = [
            model.few_shot_context([], own).extend(text).lineage()[-len(text) - 1 :] for own, text in pairs
        ]
        log_probs = model.predict([context for own in contexts for context in own])
        for _, text in pairs:
            own, log_probs = np.split(log_probs, [len(text) + 1])
            yield vocabulary.for_training(own, [*text, vocabulary.stop_token], rng)


def _read_cached(
    model: LocalModel, base: str, messages: Sequence[str], texts: Sequence[list[int]]
) -> Iterator[Choices[np.ndarray]]:
    key = json.dumps([base, revision_of(base), model.runner.dtype, messages, texts])
    path = cache_folder() / "choices" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.safetensors"
    if not path.exists():
        columns = zip(*_read(model, messages, texts), strict=True)
        arrays = zip(
            Choices._fields, map(np.vstack, columns), (np.int32, np.float16, np.float16), strict=True
        )
        write_atomically(path, save({name: array.astype(dtype) for name, array, dtype in arrays}))
    stored, cuts = load_file(path), np.cumsum([len(text) + 1 for text in texts])[:-1]
    return map(Choices, *(np.split(stored[name], cuts) for name in Choices._fields))


def _inner_endings(pieces: Sequence[str]) -> Iterator[int]:
    """The numbers of tokens after which a sentence ends and another follows."""
    for length in range(1, len(pieces)):
        if pieces[length].startswith(" ") and is_complete("".join(pieces[:length])):
            yield length


def read_examples(
    model: LocalModel, base: str, rows: pd.DataFrame, max_tokens: int, progress: bool = False
) -> list[Example]:
    """Turn rows with a `prompt`, a `text` and its attributes into examples. Longer texts are left out."""
    pieces, names = vocabulary_of(model).pieces, rows.columns.drop(["prompt", "text"])
    rows = rows.assign(tokens=rows.text.map(model.encode))
    rows = rows[rows.tokens.map(len).between(1, max_tokens)]
    examples: list[Example] = []
    for start in tqdm(
        range(0, len(rows), _PART_TEXTS), "Reading the texts", disable=not progress, leave=False
    ):
        part = rows.iloc[start : start + _PART_TEXTS]
        texts = list(part.tokens)
        messages = [noisy_message(row["prompt"], row["text"], row) for row in part.to_dict("records")]
        inner = [(at, n) for at, text in enumerate(texts) for n in _inner_endings([pieces[t] for t in text])]
        prefixes = measure_cached([model.decode(texts[at][:length]) for at, length in inner])
        endings = [
            {len(text): values} for text, values in zip(texts, part[names].to_numpy(float), strict=True)
        ]
        for (at, length), values in zip(inner, prefixes.reindex(columns=names).to_numpy(float), strict=True):
            endings[at][length] = values
        examples += map(Example, texts, _read_cached(model, base, messages, texts), endings)
    return examples
