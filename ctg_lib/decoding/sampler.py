"""Sampling a token. Every option is explicit, so a model's own generation settings play no part."""

import hashlib
import math
import random
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ctg_lib.errors import InputError

_NEGLIGIBLE = 20  # nats below the likeliest token, after the temperature: one chance in 500 million
_ALMOST_ALL = 1 - 1e-12


def item_seed(seed: int, index: int, id: str | None = None) -> int:
    """The seed of one item in a batch. As the seed of a lone request, it gives the same text again."""
    name = id or str(index + 1)  # as a run record numbers its items
    if name == "1":
        return seed
    digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
    return int.from_bytes(digest[:4])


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
        likeliest = int(scores.argmax())
        # Only a few tokens of a large vocabulary have any chance, and the rest are never touched again.
        margin = min(-math.log(self.min_p) if self.min_p else math.inf, _NEGLIGIBLE * self.temperature)
        tokens = np.flatnonzero(scores > scores[likeliest] - margin)
        if not len(tokens):  # greedy decoding
            return likeliest
        cumulative = np.exp((scores[tokens] - scores[likeliest]) / self.temperature).cumsum(dtype=np.float64)
        point = min(rng.random(), _ALMOST_ALL) * cumulative[-1]
        return int(tokens[cumulative.searchsorted(point, side="right")])
