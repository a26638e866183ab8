"""Drawing a token. Every option is explicit, so a model's own generation settings play no part."""

import hashlib
import math
import random
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ctg_lib.errors import InputError


def item_seed(seed: int, place: int, id: str | None = None) -> int:
    """An item's own seed within a batch. As the seed of a lone request, it gives the same text again."""
    name = id or str(place + 1)  # as a run record numbers its items
    if name == "1":
        return seed
    digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
    return int.from_bytes(digest[:4])


@dataclass(frozen=True)
class Sampler:
    """`temperature` 0 is greedy. `min_p` drops tokens less likely than that share of the likeliest."""

    temperature: float = 0.5
    min_p: float = 0.0

    def __post_init__(self) -> None:
        if not (isinstance(self.temperature, int | float) and 0 <= self.temperature < math.inf):
            raise InputError(f"temperature must be a number from 0 up, not {self.temperature!r}")

    def draw(self, log_probs: np.ndarray, rng: random.Random, banned: Collection[int] = ()) -> int:
        scores = log_probs.copy()
        scores[list(banned)] = -np.inf
        if self.temperature == 0:
            return int(scores.argmax())
        scores -= scores.max()
        tokens = np.flatnonzero(scores > (math.log(self.min_p) if self.min_p else -np.inf))
        cumulative = np.exp(scores[tokens] / self.temperature).cumsum(dtype=np.float64)
        return int(tokens[cumulative.searchsorted(rng.random() * cumulative[-1])])
