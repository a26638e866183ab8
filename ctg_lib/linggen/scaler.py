"""The training set's statistics, which turn raw units into z-scores."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ctg_lib.errors import InputError

_TOLERANCE = 0.25  # standard deviations
_EXTRAPOLATION = 0.25  # how far past the training range a target is followed, as a share of that range


@dataclass(frozen=True)
class Scaler:
    """Each attribute's name, and its mean, standard deviation and range in the training set.

    `is_count` says whether all of an attribute's values there were whole numbers.
    """

    names: list[str]
    mean: list[float]
    deviation: list[float]
    low: list[float]
    high: list[float]
    is_count: list[bool]

    @classmethod
    def fit(cls, attributes: pd.DataFrame) -> "Scaler":
        """Compute the statistics of each column, and warn of columns that never vary."""
        values = attributes.apply(pd.to_numeric, errors="coerce").astype(float)
        if bad := [name for name in values if not np.isfinite(values[name]).all()]:
            raise InputError(
                f"the attribute {bad[0]} has a missing or non-numeric value: fill or drop those rows"
            )
        if constant := [name for name in values if values[name].nunique() == 1]:
            warnings.warn(
                f"these never vary in training, and cannot be learnt: {', '.join(constant)}", stacklevel=2
            )
        deviation = values.std(ddof=0).mask(values.nunique() == 1, 1.0)
        columns = (values.mean(), deviation, values.min(), values.max(), (values % 1 == 0).all())
        return cls(list(values), *(column.tolist() for column in columns))

    def z_scores(self, attributes: pd.DataFrame) -> np.ndarray:
        """Standardise a frame as (rows, attributes) in the scaler's order. A missing column is NaN."""
        return (attributes.reindex(columns=self.names).to_numpy(float) - self.mean) / self.deviation

    def clip_targets(self, targets: Mapping[str, float]) -> pd.DataFrame:
        """The targets as a one-row frame, clipped to a little beyond the training range."""
        low, high = np.array([self.low, self.high])
        values = np.array([targets.get(name, np.nan) for name in self.names], dtype=float)
        margin = _EXTRAPOLATION * (high - low)
        # Asked for no sentences, or a negative reading time, the model would write nothing.
        floor = np.maximum(low - margin, np.where(low < 0, -np.inf, np.minimum(low, 1)))
        return pd.DataFrame([values.clip(floor, high + margin)], columns=self.names)

    @property
    def shrinkage(self) -> np.ndarray:
        """The factor on each z-score that raises a count's standard deviation to at least 1."""
        return np.where(self.is_count, np.minimum(self.deviation, 1), 1)

    def squared_errors(self, targets: pd.DataFrame, achieved: pd.DataFrame, floor: bool = True) -> np.ndarray:
        """The squared z-score error of each row and attribute, or NaN where there is no target.

        With `floor`, a count's standard deviation is at least 1. Without it, this is the paper's measure,
        in which one stray law entity can outweigh all else.
        """
        errors = self.z_scores(achieved) - self.z_scores(targets)
        return (errors * (self.shrinkage if floor else 1)) ** 2

    def misses(self, targets: pd.DataFrame, achieved: pd.DataFrame) -> np.ndarray:
        """Whether each row misses each target that is set.

        A count has to be exact, and any other value within a quarter of a standard deviation.
        """
        errors = np.abs(self.z_scores(achieved) - self.z_scores(targets))
        return errors > np.where(self.is_count, 0.5 / np.array(self.deviation), _TOLERANCE)
