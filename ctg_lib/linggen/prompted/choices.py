"""The few next tokens among which the head chooses, out of the base model's whole vocabulary.

The head never scores any other token, which makes it cheap to train and keeps the text plausible.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
import torch

from ctg_lib.decoding.local_model import LocalModel

STOP = 0  # the column that stands for all the base model's stop tokens
LIKELIEST = 32  # the columns after it, which training and decoding have in common
_SAMPLED = 16
_NOT_PROSE = regex.compile(r"[\n\r\t*#`_|<>\[\]{}\\]|  ")
_FLOOR = -30.0  # so that a banned token's log-probability stays finite


class Choices[T](NamedTuple):
    """The choices at each of some positions. The arrays are (..., positions, choices).

    Attributes:
        tokens: Token ids: a stop token, and then the likeliest tokens in order.
        log_probs: The base model's log-probability of each.
        log_weights: The log of how many tokens each one stands for. It is 0 unless the token was sampled.
    """

    tokens: T
    log_probs: T
    log_weights: T


class Vocabulary:
    """A chat model's tokens: how each is spelt, and which may occur in a paragraph of plain prose."""

    def __init__(self, model: LocalModel) -> None:
        self.stop_tokens, self.stop_token = model.stop_tokens, model.stop_tokens[0]
        # Behind a letter, since SentencePiece drops the space of a token that stands first.
        anchor = model.encode("a")
        skipped = len(model.decode(anchor))
        self.pieces = [
            model.decode([*anchor, token])[skipped:] for token in range(model.runner.info.vocab_size)
        ]
        for token in model.special_tokens.union(self.stop_tokens):
            self.pieces[token] = ""
        self.is_banned = np.array([not piece or bool(_NOT_PROSE.search(piece)) for piece in self.pieces])
        self._mask = np.where(self.is_banned, -np.inf, 0).astype(np.float32)

    def likeliest(self, log_probs: np.ndarray, size: int) -> Choices[np.ndarray]:
        """Stopping, and the `size` likeliest tokens of prose, for each row of log-probabilities."""
        values, tokens = (part.numpy() for part in torch.from_numpy(log_probs + self._mask).topk(size))
        stop = np.logaddexp.reduce(log_probs[:, self.stop_tokens], axis=1)
        own = np.column_stack([stop, values]).clip(min=_FLOOR)
        return Choices(np.insert(tokens, STOP, self.stop_token, axis=1), own, np.zeros_like(own))

    def for_training(
        self, log_probs: np.ndarray, labels: list[int], rng: np.random.Generator
    ) -> Choices[np.ndarray]:
        """The likeliest tokens, and a sample of the rest that stands for them all, as in a sampled softmax.

        A row's label, which is the token that came next, takes the last column unless it has an earlier one.
        """
        head = self.likeliest(log_probs, LIKELIEST)
        tail = np.exp(log_probs + self._mask)
        np.put_along_axis(tail, head.tokens, 0, axis=1)
        cumulative = tail.cumsum(axis=1)
        mass = cumulative[:, -1:]
        points = rng.uniform(1e-6, 1 - 1e-6, (len(labels), _SAMPLED)).astype(np.float32) * mass
        tokens = np.array([row.searchsorted(own) for row, own in zip(cumulative, points, strict=True)])
        is_listed = (head.tokens == np.array(labels)[:, None]).any(axis=1)
        tokens[:, -1] = np.where(is_listed, tokens[:, -1], labels)
        own = np.take_along_axis(log_probs, tokens, 1).clip(min=_FLOOR)
        sampled = Choices(tokens, own, np.log(mass / _SAMPLED + np.exp(_FLOOR)) - own)
        return Choices(*map(np.hstack, zip(head, sampled, strict=True)))


@lru_cache(maxsize=1)
def vocabulary_of(model: LocalModel) -> Vocabulary:
    """A model's vocabulary, which is spelt out only once."""
    return Vocabulary(model)
