"""Does setting one attribute help or hinder another? (Elgaar and Amiri, section 5.3.)

Each text has its own subset, so nothing is paired, and the test is Welch's.
"""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, t

from ctg_lib.evaluation.statistics import Estimate
from ctg_study.shared.verdicts import FAILS, HOLDS, UNTOLD
from ctg_study.style.results import SystemResults

LEVEL = 0.05
_FEWEST_TEXTS = 10  # on each side of a comparison

# The effects that the paper names: setting the first attribute helps, or hinders, each of the others.
CLAIMS = (
    ("sentences", "helps", ("words_per_sentence", "characters_per_sentence", "syllables_per_sentence")),
    ("sentences", "hinders", ("dependent_clauses",)),
    ("words_per_sentence", "helps", ("total_words", "syllables_per_sentence")),
    ("unique_word_ratio", "hinders", ("total_words", "lexical_words", "age_of_acquisition", "readability")),
    (
        "reading_time",
        "helps",
        ("lexical_sophistication", "complex_nominals", "characters", "characters_per_word"),
    ),
    ("subordinating_conjunctions", "helps", ("complex_t_units",)),
    ("complex_t_units", "helps", ("subordinating_conjunctions",)),
    ("numerals", "helps", ("sophisticated_words", "unique_lexical_words")),
)


def squared_errors(system: SystemResults) -> pd.DataFrame:
    """The squared error of each text on each attribute, or NaN where the attribute was left free."""
    return pd.DataFrame(
        system.scaler.squared_errors(system.targets, system.achieved), columns=system.scaler.names
    )


def _groups(errors: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At [i, j], of the texts that set i and are members of j: their number, mean error and its variance."""
    size, total, squares = (np.nan_to_num(part).T @ members for part in (0 * errors + 1, errors, errors**2))
    size = np.where(size < _FEWEST_TEXTS, np.nan, size)
    mean = total / size
    return size, mean, (squares / size - mean**2).clip(min=0) / (size - 1)


def interactions(errors: pd.DataFrame) -> pd.DataFrame:
    """For each attribute `of` and other attribute `by`: the change in its MSE, with an interval, p and q.

    q is p corrected for the number of tests (Benjamini and Hochberg). An untestable pair is left out.
    """
    is_set = errors.notna().to_numpy(float)
    n_with, mean_with, variance_with = _groups(errors.to_numpy(), is_set)
    n_without, mean_without, variance_without = _groups(errors.to_numpy(), 1 - is_set)
    change, variance = mean_with - mean_without, variance_with + variance_without
    variance[variance < 1e-15] = np.nan  # an error that never varies
    freedom = variance**2 / (variance_with**2 / (n_with - 1) + variance_without**2 / (n_without - 1))
    margin = t.ppf(1 - LEVEL / 2, freedom) * np.sqrt(variance)
    columns = {
        "n": n_with + n_without,
        "without": mean_without,
        "change": change,
        "low": change - margin,
        "high": change + margin,
        "p": 2 * t.sf(abs(change) / np.sqrt(variance), freedom),
    }
    pairs = pd.MultiIndex.from_product([errors.columns] * 2, names=["of", "by"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, pairs).dropna()
    return table.assign(q=false_discovery_control(table.p))


def shuffled(errors: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Permute each attribute's errors among the texts that set it, so that no effect is real."""
    values = errors.to_numpy(copy=True)
    for column in values.T:
        column[~np.isnan(column)] = rng.permutation(column[~np.isnan(column)])
    return pd.DataFrame(values, errors.index, errors.columns)


def row_normalised(table: pd.DataFrame, test: str, names: list[str]) -> pd.DataFrame:
    """The paper's map: effects whose `test`, p or q, is significant, with each row's strongest at ±1."""
    effects = table.change.where(table[test] < LEVEL).unstack().reindex(index=names, columns=names)
    return effects.div(effects.abs().max(axis=1), axis=0)


def discoveries(errors: pd.DataFrame, shuffles: int = 200, seed: int = 0) -> pd.DataFrame:
    """How many effects pass each test, beside how many do when none is real."""

    def passing(some: pd.DataFrame) -> pd.Series:
        return (interactions(some)[["p", "q"]] < LEVEL).sum()

    rng = np.random.default_rng(seed)
    by_chance = pd.DataFrame([passing(shuffled(errors, rng)) for _ in range(shuffles)])
    ranges = by_chance.quantile([0.5, 0.025, 0.975]).apply(lambda counts: f"{Estimate(*counts):.0f}")
    table = pd.DataFrame({"Found": passing(errors), f"Shuffled {shuffles} times": ranges})
    return table.set_axis([f"p < {LEVEL}, as published", f"q < {LEVEL}, corrected"])


def claim_table(table: pd.DataFrame) -> pd.DataFrame:
    """A verdict on each effect that the paper names. Named beforehand, they need no correction."""
    rows = {}
    for by, verb, others in CLAIMS:
        for of in (other for other in others if (other, by) in table.index):
            effect = table.loc[of, by]
            found = "helps" if effect.high < 0 else "hinders" if effect.low > 0 else None
            rows[f"{by} {verb} {of}"] = {
                "n": int(effect.n),
                "MSE without": f"{effect.without:.2f}",
                "Change": f"{Estimate(effect.change, effect.low, effect.high):+.2f}",
                "Verdict": UNTOLD if found is None else HOLDS if found == verb else FAILS,
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def strongest(table: pd.DataFrame, rows: int = 10) -> pd.DataFrame:
    """A table of the most significant effects that pass the correction."""
    best = table[table.q < LEVEL].nsmallest(rows, "p")
    cells = [
        (by, of, f"{row.without:.2f}", f"{Estimate(row.change, row.low, row.high):+.2f}")
        for (of, by), row in best.iterrows()
    ]
    columns = ["Setting", "Changes the error of", "MSE without", "Change"]
    return pd.DataFrame(cells, range(1, len(cells) + 1), columns)
