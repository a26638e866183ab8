"""Sampling a token. Every option is explicit, so a model's own generation settings play no part."""

import hashlib
import math
import random
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ctg_lib.errors import InputError

_BLOCK = 256
_ALMOST_ALL = 1 - 1e-12


def item_seed(seed: int, index: int, id: str | None = None) -> int:
    """The seed of one item in a batch. As the seed of a lone request, it gives the same text again."""
    name = id or str(index + 1)  # as a run record numbers its items
    if name == "1":
        return seed
    digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
    return int.from_bytes(digest[:4])


def _invert(weights: np.ndarray, share: float) -> tuple[int, float]:
    """The index at which the running sum passes `share` of the total, and how far into that weight."""
    cumulative = weights.cumsum(dtype=np.float64)
    point = min(share, _ALMOST_ALL) * cumulative[-1]
    index = int(cumulative.searchsorted(point, side="right"))
    return index, max(1 - (cumulative[index] - point) / weights[index], 0.0)


@dataclass(frozen=True)
class Sampler:
    """Temperature and min-p sampling. A temperature of 0 is greedy decoding."""

    temperature: float = 0.5
    min_p: float = 0.0  # drops tokens that are less likely than this share of the likeliest

    def __post_init__(self) -> None:
        if not (isinstance(self.temperature, int | float) and 0 <= self.temperature < math.inf):
            raise InputError(f"temperature must be a number from 0 up, not {self.temperature!r}")

    def draw(self, log_probs: np.ndarray, rng: random.Random, banned: Collection[int] = ()) -> int:
        """Sample a token from one row of log-probabilities, never one of the `banned`."""
        scores = log_probs.copy()
        scores[list(banned)] = -np.inf
        if self.temperature == 0:
            return int(scores.argmax())
        scores -= scores.max()
        if self.min_p:
            scores[scores <= math.log(self.min_p)] = -np.inf
        weights = np.exp(scores / self.temperature)
        # A running sum is slow, so find the block first and then the token.
        block, rest = _invert(np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK)), rng.random())
        return block * _BLOCK + _invert(weights[block * _BLOCK : (block + 1) * _BLOCK], rest)[0]
