"""Which attributes a training sample gets to see (Elgaar and Amiri, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from ctg_lib.errors import InputError, check_choice

STRATEGIES = ("pareto", "none", "fixed", "dropout")
_SPARSE_MOST = 5


def pareto_rates(b: float, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draws from eq. 1, p(x) = b / ((1 - 2^-b) (x + 1)^(b + 1)) on [0, 1], by inverting its CDF."""
    return (1 - rng.random(size) * (1 - 2.0**-b)) ** (-1 / b) - 1


@dataclass(frozen=True)
class Masking:
    """`b` shapes "pareto". `rate` is hidden exactly by "fixed", and on average by "dropout".

    `sparse_share` is ours: that share of samples sees just 1 to 5 attributes, as users' requests do.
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
        """(samples, attributes), true where shown. Every sample sees at least one."""
        shown = attributes - np.minimum(self._hidden(samples, attributes, rng), attributes - 1)
        sparse = rng.random(samples) < self.sparse_share
        shown = np.where(sparse, rng.integers(1, _SPARSE_MOST + 1, samples), shown)
        return rng.random((samples, attributes)).argsort(axis=1) < shown[:, None]

    def _hidden(self, samples: int, attributes: int, rng: np.random.Generator) -> np.ndarray:
        if self.strategy == "pareto":
            return np.floor(pareto_rates(self.b, samples, rng) * attributes)
        if self.strategy == "dropout":
            return rng.binomial(attributes, self.rate, samples)
        return np.full(samples, round(self.rate * attributes) if self.strategy == "fixed" else 0)
