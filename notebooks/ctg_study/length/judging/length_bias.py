"""Taking a judge's liking for length out of its ratings (the paper's eq. 10)."""

import warnings

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from ctg_lib.evaluation.statistics import Estimate


def length_bias(rows: pd.DataFrame) -> Estimate:
    """The judge's bias in points a word, from the regression rating ~ method + model + words.

    It is 0 if the method and the model settle the length.
    """
    rows = rows.dropna(subset="rating")
    groups = [name for name in ("method", "model") if name in rows and rows[name].nunique() > 1]
    if len(rows) < 3:
        return Estimate(0.0, np.nan, np.nan)
    regression = smf.ols(" + ".join(["rating ~ words", *(f"C({name})" for name in groups)]), rows)
    others = np.delete(regression.exog, regression.exog_names.index("words"), axis=1)
    if not np.linalg.matrix_rank(others) < np.linalg.matrix_rank(regression.exog) < len(rows):
        return Estimate(0.0, np.nan, np.nan)
    with warnings.catch_warnings(action="ignore"):  # method and model may coincide, which spares the slope
        fit = regression.fit()
    return Estimate(float(fit.params["words"]), *map(float, fit.conf_int().loc["words"]))


def corrected(rows: pd.DataFrame) -> pd.Series:
    """Each rating as it would be at the mean length, which keeps the scale. Give one benchmark's rows."""
    return rows.rating - length_bias(rows).value * (rows.words - rows.words[rows.rating.notna()].mean())


def with_corrected(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the column `corrected`, with one fit for each source."""
    return rows.assign(corrected=pd.concat(corrected(own) for _, own in rows.groupby("source")))
