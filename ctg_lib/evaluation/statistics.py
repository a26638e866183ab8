"""Estimates with 95% intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

_RESAMPLES = 5000
_BATCH = 100  # resamples in memory at a time


class Estimate(NamedTuple):
    """A value, and the bounds of its 95% confidence interval. What cannot be estimated is NaN."""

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
    """The share of true flags, with Wilson's interval, which is still valid at 0% and 100%."""
    values = np.asarray(flags, dtype=bool)
    interval = stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
    return Estimate(float(values.mean()), interval.low, interval.high)


def bootstrap(statistic: Callable[..., np.ndarray], *columns: ArrayLike) -> Estimate:
    """Estimate a function of the columns' means, with a seeded percentile bootstrap interval.

    Args:
        statistic: Takes each column's mean, so it covers ratios of totals and paired differences.
        *columns: Each has a value for every item. A resample takes the same items from all of them.
    """

    def of_means(*samples: np.ndarray, axis: int = -1) -> np.ndarray:
        return statistic(*(sample.mean(axis=axis) for sample in samples))

    table = np.asarray(columns, dtype=float)  # (columns, items)
    value = float(of_means(*table)) if table.size else np.nan
    if np.isnan(value) or table.shape[1] < 2:
        return Estimate(value, np.nan, np.nan)
    result = stats.bootstrap(
        table, of_means, paired=True, n_resamples=_RESAMPLES, batch=_BATCH, method="percentile", rng=0
    )
    return Estimate(value, *map(float, result.confidence_interval))


def mean(values: ArrayLike) -> Estimate:
    """The mean, with a bootstrap interval."""
    return bootstrap(lambda average: average, values)


def paired_difference(rows: pd.DataFrame, baseline: pd.DataFrame, column: str) -> Estimate:
    """The mean of `rows` minus `baseline`, over the ids that both have."""
    pairs = rows[["id", column]].merge(baseline[["id", column]], on="id").dropna()
    return mean(pairs[f"{column}_x"].astype(float) - pairs[f"{column}_y"].astype(float))


def correlation(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Pearson's correlation, with Fisher's interval. It is NaN if either side never varies."""
    if min(len(np.unique(first)), len(np.unique(second))) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    result = stats.pearsonr(first, second)
    return Estimate(float(result.statistic), *map(float, result.confidence_interval()))
