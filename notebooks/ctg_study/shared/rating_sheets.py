"""Blinded sheets on which readers rate texts, and the analysis of the sheets that they hand in."""

import random
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import cohens_kappa

from ctg_lib.errors import InputError
from ctg_lib.evaluation.statistics import Estimate
from ctg_lib.io.atomic import write_atomically
from ctg_lib.io.inputs import read_table
from ctg_lib.io.records import text_digest
from ctg_study.shared.tables import build_table, mean_of

SCALE = range(1, 6)


def sheet_key(systems: Mapping[str, pd.DataFrame], requests: int = 40, seed: int = 0) -> pd.DataFrame:
    """Choose requests that every system answered, and give each text a code that hides its system."""
    rows = pd.concat([own[["id", "text"]].assign(system=name) for name, own in systems.items()])
    rows = rows[rows.text != ""]
    shared = sorted(id for id, own in rows.groupby("id") if len(own) == rows.system.nunique())
    rows = rows[rows.id.isin(random.Random(seed).sample(shared, min(requests, len(shared))))]
    return rows.assign(code=[f"t{text_digest(text)[:8]}" for text in rows.text]).sort_values("code")


def write_sheet(texts: pd.DataFrame, labels: Sequence[str], folder: Path) -> Path:
    """Write a CSV sheet to fill in, and return its path. An existing sheet is never overwritten.

    Args:
        texts: What the rater sees. The first column is a digest of the text, and sorting by it shuffles.
        labels: The empty columns to add. The first also names the file, together with the digests.
        folder: Where the sheet goes.
    """
    code, *shown = texts.columns
    sheet = texts.drop_duplicates(code).sort_values(code)
    # In quotation marks, no text can be taken for a formula, a date or a number.
    sheet = sheet.assign(**{name: "“" + sheet[name] + "”" for name in shown}, **dict.fromkeys(labels, ""))
    path = folder / f"{labels[0]}-{text_digest(''.join(sheet[code]))[:6]}.csv"
    if not path.exists():
        write_atomically(path, sheet.to_csv(index=False).encode("utf-8-sig"))
    return path


def labelled(rows: pd.DataFrame, sheet: Path, labels: Sequence[str]) -> pd.DataFrame:
    """The rows whose code is on a filled-in sheet, with its `labels`, which are 0 or 1, and its reason."""
    filled = pd.read_csv(sheet, dtype={"code": str} | dict.fromkeys(labels, bool))
    return rows.merge(filled[["code", *labels, "reason"]], on="code")


def read_sheets(paths: Sequence[Path], key: pd.DataFrame) -> pd.DataFrame:
    """Read fluency sheets into a row for each code and a column for each rater, who is named by the file."""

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
    """Each system's mean fluency. The interval resamples texts, each with its raters' mean."""
    rated = key.assign(rating=key.code.map(ratings.mean(axis=1))).dropna()
    return build_table(dict(list(rated.groupby("system"))), {"n": len, "Fluency": mean_of("rating", ".2f")})


def kappa(first: pd.Series, second: pd.Series) -> Estimate:
    """Cohen's kappa over the texts that both rated. It is NaN if chance alone explains every agreement."""
    counts = pd.crosstab(first, second).reindex(index=SCALE, columns=SCALE, fill_value=0).to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        found = cohens_kappa(counts)
    return Estimate(found.kappa, found.kappa_low, min(found.kappa_upp, 1))


def agreement(ratings: pd.DataFrame) -> pd.DataFrame:
    """A table of Cohen's kappa for each pair of raters."""
    cells = {
        f"{a} and {b}": (len(ratings[[a, b]].dropna()), f"{kappa(ratings[a], ratings[b]):.2f}")
        for a, b in combinations(ratings, 2)
    }
    return pd.DataFrame.from_dict(cells, orient="index", columns=["n", "Cohen's kappa"])
