"""Estimates with 95% intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest, pearsonr

_RESAMPLES, _AT_ONCE = 5000, 100


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1%}"` gives "12.0% [9.1, 15.3]"."""
        if np.isnan(self.value):
            return "n/a"
        bounds = ", ".join(format(bound, spec).rstrip("%") for bound in (self.low, self.high))
        return format(self.value, spec) + ("" if np.isnan(self.low) else f" [{bounds}]")


def proportion(flags: ArrayLike) -> Estimate:
    """With Wilson's interval, which stays honest at 0% and 100%."""
    values = np.asarray(flags, dtype=bool)
    interval = binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
    return Estimate(float(values.mean()), interval.low, interval.high)


def bootstrap(statistic: Callable[..., np.ndarray], *columns: ArrayLike) -> Estimate:
    """A percentile interval from resampling items, the same ones in every column.

    `statistic` gets each column's mean, so ratios of totals and paired differences are both covered.
    """
    table = np.asarray(columns, dtype=float)  # (columns, items)
    if not table.size:
        return Estimate(np.nan, np.nan, np.nan)
    value, items = float(statistic(*table.mean(axis=1))), table.shape[1]
    if items < 2:
        return Estimate(value, np.nan, np.nan)
    rng = np.random.default_rng(0)
    means = [
        table[:, rng.integers(items, size=(_AT_ONCE, items))].mean(axis=2)
        for _ in range(_RESAMPLES // _AT_ONCE)
    ]
    low, high = np.quantile(statistic(*np.hstack(means)), [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def mean(values: ArrayLike) -> Estimate:
    return bootstrap(lambda average: average, values)


def paired_difference(rows: pd.DataFrame, baseline: pd.DataFrame, column: str) -> Estimate:
    """The mean of `rows` minus `baseline`, over the ids that both have."""
    pairs = rows[["id", column]].merge(baseline[["id", column]], on="id").dropna()
    return mean(pairs[f"{column}_x"].astype(float) - pairs[f"{column}_y"].astype(float))


def correlation(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Pearson's, with Fisher's interval. It is NaN if either side never varies."""
    if min(len(np.unique(first)), len(np.unique(second))) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    result = pearsonr(first, second)
    return Estimate(float(result.statistic), *map(float, result.confidence_interval()))
