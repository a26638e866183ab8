"""A blinded sheet on which people rate fluency, and the analysis of the sheets that they hand in."""

import random
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import cohens_kappa

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import Estimate, mean
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.inputs import read_table
from ctg_lib.io.records import text_digest
from ctg_study.style.results import SystemResults

SCALE = range(1, 6)


def sheet_key(systems: Mapping[str, SystemResults], requests: int = 40, seed: int = 0) -> pd.DataFrame:
    """Every system's text for the same requests. A code comes from the text alone, and gives nothing away."""
    rows = pd.concat([system.rows[["id", "text"]].assign(system=name) for name, system in systems.items()])
    rows = rows[rows.text != ""]
    shared = sorted(id for id, own in rows.groupby("id") if len(own) == rows.system.nunique())
    rows = rows[rows.id.isin(random.Random(seed).sample(shared, min(requests, len(shared))))]
    return rows.assign(code=[f"t{text_digest(text)[:8]}" for text in rows.text]).sort_values("code")


def write_sheet(key: pd.DataFrame, folder: Path) -> Path:
    """Named after its texts, and never over a sheet that is there, which someone may have filled in."""
    sheet = key.drop_duplicates("code")
    # In quotation marks, no text can be taken for a formula, a date or a number.
    sheet = sheet.assign(text="“" + sheet.text + "”", fluency="")[["code", "text", "fluency"]]
    path = folder / f"fluency-{text_digest(''.join(sheet.code))[:6]}.csv"
    if not path.exists():
        write_atomically(path, sheet.to_csv(index=False).encode("utf-8-sig"))
    return path


def read_sheets(paths: Sequence[Path], key: pd.DataFrame) -> pd.DataFrame:
    """A row for each code, and a column for each rater, who is named by the file."""

    def rating(cells: dict[str, Any]) -> tuple[str, float]:
        if cells["code"] not in set(key.code):
            raise InputError(
                f"no text has the code {cells['code']!r}: repeat the command that made the sheet"
            )
        value = pd.to_numeric(cells["fluency"], errors="coerce")
        if cells["fluency"] not in ("", None) and value not in SCALE:
            raise InputError(f"fluency is {cells['fluency']!r}: give a whole number from 1 to 5, or nothing")
        return cells["code"], float(value)

    return pd.DataFrame({path.stem: dict(read_table(path, ("code", "fluency"), rating)) for path in paths})


def fluency_means(ratings: pd.DataFrame, key: pd.DataFrame) -> pd.DataFrame:
    """The interval resamples texts, each with its raters' mean."""
    rated = key.assign(rating=key.code.map(ratings.mean(axis=1))).dropna()
    cells = {name: (len(own), f"{mean(own.rating):.2f}") for name, own in rated.groupby("system")}
    return pd.DataFrame.from_dict(cells, orient="index", columns=["n", "Fluency"])


def kappa(first: pd.Series, second: pd.Series) -> Estimate:
    """Cohen's, over the texts that both rated. It is NaN if chance alone explains every agreement."""
    counts = pd.crosstab(first, second).reindex(index=SCALE, columns=SCALE, fill_value=0).to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        found = cohens_kappa(counts)
    return Estimate(found.kappa, found.kappa_low, min(found.kappa_upp, 1))


def agreement(ratings: pd.DataFrame) -> pd.DataFrame:
    cells = {
        f"{a} and {b}": (len(ratings[[a, b]].dropna()), f"{kappa(ratings[a], ratings[b]):.2f}")
        for a, b in combinations(ratings, 2)
    }
    return pd.DataFrame.from_dict(cells, orient="index", columns=["n", "Cohen's kappa"])
