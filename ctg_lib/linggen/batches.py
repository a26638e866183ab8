"""Training texts as padded batches of similar length."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ctg_lib.errors import InputError
from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.scaler import Scaler

IGNORED = -100
_BATCHES_IN_A_BUCKET = 50


def batches_by_length(lengths: Sequence[int], size: int, rng: np.random.Generator) -> list[list[int]]:
    """Shuffle the indices of some texts into one epoch of batches, grouped by length to save padding."""
    order, bucket = rng.permutation(len(lengths)).tolist(), size * _BATCHES_IN_A_BUCKET
    for start in range(0, len(order), bucket):
        order[start : start + bucket] = sorted(order[start : start + bucket], key=lengths.__getitem__)
    return [order[start : start + size] for start in rng.permutation(range(0, len(order), size))]


class _TextEncoder(Protocol):
    """What `Examples.prepare` needs from a model: its tokenizer, token limit and scaler."""

    architecture: ModelConfig
    scaler: Scaler

    @property
    def start_token(self) -> int: ...

    @property
    def end_token(self) -> int: ...

    def encode_text(self, text: str) -> list[int]: ...


@dataclass(frozen=True)
class Examples:
    """Tokenised texts with their attributes."""

    tokens: list[list[int]]  # each from its start token to its end token
    values: np.ndarray  # (texts, attributes), as z-scores

    @classmethod
    def prepare(cls, network: _TextEncoder, rows: pd.DataFrame) -> "Examples":
        """Tokenise the `text` column, and standardise the attribute columns.

        Texts over the token limit are left out, since a truncated text no longer has its measured attributes.
        """
        tokens = [network.encode_text(text) for text in rows.text]
        fits = [index for index, text in enumerate(tokens) if len(text) <= network.architecture.max_tokens]
        if not fits:
            raise InputError(
                f"a split has no text within {network.architecture.max_tokens} tokens: add shorter ones"
            )
        if len(fits) < 0.9 * len(tokens):
            warnings.warn(
                f"{len(tokens) - len(fits)} of {len(tokens)} texts are over "
                f"{network.architecture.max_tokens} tokens, and are left out",
                stacklevel=2,
            )
        values = network.scaler.z_scores(rows)[fits]
        if not np.isfinite(values).all():
            raise InputError("an attribute has a missing value: fill or drop those rows")
        return cls([[network.start_token, *tokens[index], network.end_token] for index in fits], values)

    def batches(self, size: int, rng: np.random.Generator) -> list[list[int]]:
        """The texts' indices, in one epoch of batches."""
        return batches_by_length([len(text) for text in self.tokens], size, rng)

    def tensors(self, indices: Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
        """The padded input ids, labels and z-scores of some texts. Padding has the label `IGNORED`."""
        texts = [torch.tensor(self.tokens[index]) for index in indices]
        pad = torch.nn.utils.rnn.pad_sequence
        inputs = pad([text[:-1] for text in texts], batch_first=True)
        labels = pad([text[1:] for text in texts], batch_first=True, padding_value=IGNORED)
        return inputs, labels, torch.tensor(self.values[list(indices)], dtype=torch.float32)
