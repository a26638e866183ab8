"""Blinded ratings from 1 to 5, kept in a CSV by the digest of the text that was rated."""

from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib.study.records import text_digest
from ctg_lib.study.statistics import Estimate, mean


def read_ratings(path: str | Path) -> pd.Series:
    return pd.read_csv(path, dtype={"digest": str, "rating": float}).groupby("digest").rating.mean()


def look_up(texts: pd.Series, ratings: pd.Series) -> pd.Series:
    """All NaN unless every text is rated, so that no figure silently rests on a part."""
    found = texts.map(text_digest).map(ratings).astype(float)
    return found if found.notna().all() else found * np.nan


def rating_of(texts: pd.Series, ratings: pd.Series) -> Estimate:
    return mean(look_up(texts, ratings))


def rating_change(texts: pd.Series, others: pd.Series, ratings: pd.Series) -> Estimate:
    """Paired by the two series' index."""
    return mean(look_up(texts, ratings) - look_up(others, ratings))


def with_ratings(rows: pd.DataFrame, ratings: pd.Series) -> pd.DataFrame:
    """Benchmark rows, rated wherever a method's texts on a source all are."""
    texts = rows.groupby(["model", "source", "method"]).text
    return rows.assign(rating=texts.transform(lambda own: look_up(own, ratings)).astype(float))
