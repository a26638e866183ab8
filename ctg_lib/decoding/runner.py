"""The interface of a model runner, which runs a local model's forward passes on some runtime."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ctg_lib.decoding.batches import Batch, cached_batches
from ctg_lib.decoding.cache import Context, KVCache


class ModelInfo(NamedTuple):
    """What decoding needs to know of a model's configuration."""

    context_length: int
    cached_length: int  # a longer context is read whole in every pass; 0 if the cache cannot serve the model
    vocab_size: int
    stop_tokens: list[int]


class ModelRunner(ABC):
    """A network on a runtime, with its KV cache."""

    info: ModelInfo
    cache: KVCache
    device: str
    dtype: str

    @abstractmethod
    def run(self, batch: Batch, inputs_embeds: Any = None, head_offset: Any = None) -> np.ndarray:
        """The next token's log-probabilities after each kept token, as (kept, vocabulary).

        `inputs_embeds`, (1, tokens, width), replaces the tokens' embeddings, and `head_offset`,
        (1, kept, width), is added to the final hidden states. LingGen conditions a model through these two.
        """

    @abstractmethod
    def embed(self, tokens: np.ndarray) -> np.ndarray:
        """The input embeddings of an array of token ids, in float32."""


def probe(runner: ModelRunner, is_cached: bool) -> np.ndarray:
    """Log-probabilities for a few fixed contexts, among them forks and a second tree."""
    prompt = Context.start([token % runner.info.vocab_size for token in range(260, 267)])
    contexts = [prompt.extend([11, 12]), prompt.extend([13]), Context.start([prompt.token, 14])]
    if not is_cached:
        return np.vstack([runner.run(Batch(own.lineage(), [own.length - 1], False)) for own in contexts])
    runner.run(next(cached_batches([prompt], 64)))
    return runner.run(next(cached_batches(contexts, 64)))


def relative_error(log_probs: np.ndarray, expected: np.ndarray) -> float:
    """The worst row's error, as a share of the spread of its expected values. It is NaN if any value is."""
    return float(((log_probs - expected).std(axis=1) / expected.std(axis=1).clip(min=1e-6)).max())
