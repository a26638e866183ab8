"""Masking strategies, which choose the attributes that a sample shows (Elgaar and Amiri, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from ctg_lib.errors import InputError, check_choice

STRATEGIES = ("pareto", "none", "fixed", "dropout")
_MAX_SPARSE_ATTRIBUTES = 5


def pareto_rates(b: float, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw masking rates from eq. 1, p(x) = b / ((1 - 2^-b) (x + 1)^(b + 1)) on [0, 1], by inverse CDF."""
    return (1 - rng.random(size) * (1 - 2.0**-b)) ** (-1 / b) - 1


@dataclass(frozen=True)
class Masking:
    """A strategy for hiding attributes in training.

    Attributes:
        strategy: "pareto" (the paper's P-masking), "none", "fixed" or "dropout".
        b: The shape of the Pareto distribution. A larger one hides less.
        rate: The share of attributes that "fixed" hides exactly, and "dropout" on average.
        sparse_share: The share of samples that show just 1 to 5 attributes, as requests do. This is ours.
    """

    strategy: str = "pareto"
    b: float = 5.0
    rate: float = 0.3
    sparse_share: float = 0.0

    def __post_init__(self) -> None:
        check_choice("masking strategy", self.strategy, STRATEGIES)
        if not (self.b > 0 and 0 <= self.rate < 1 and 0 <= self.sparse_share <= 1):
            raise InputError(f"b must be above 0, and rate and sparse_share from 0 to 1, not as in {self}")

    def visible(self, samples: int, attributes: int, rng: np.random.Generator) -> np.ndarray:
        """Draw a (samples, attributes) mask that is true where shown. Every sample shows at least one."""
        shown = attributes - np.minimum(self._hidden(samples, attributes, rng), attributes - 1)
        sparse = rng.random(samples) < self.sparse_share
        shown = np.where(sparse, rng.integers(1, _MAX_SPARSE_ATTRIBUTES + 1, samples), shown)
        return rng.random((samples, attributes)).argsort(axis=1) < shown[:, None]

    def _hidden(self, samples: int, attributes: int, rng: np.random.Generator) -> np.ndarray:
        """Draw the number of attributes to hide in each sample."""
        if self.strategy == "pareto":
            return np.floor(pareto_rates(self.b, samples, rng) * attributes)
        if self.strategy == "dropout":
            return rng.binomial(attributes, self.rate, samples)
        return np.full(samples, round(self.rate * attributes) if self.strategy == "fixed" else 0)
