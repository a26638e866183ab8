"""Length and style together: the measures of a run, and their tables. Brackets hold 95% intervals."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ctg_lib.evaluation.statistics import bootstrap, mean, paired_difference, proportion
from ctg_study.length.tables import by_method, table_by_method

GRADES = (4, 12)

type Cell = Callable[[pd.DataFrame], str]


def _within_a_grade(group: pd.DataFrame) -> str:
    graded = group[group.grade.between(*GRADES)]
    if graded.empty:
        return "n/a"
    return f"{proportion((graded.grade_achieved - graded.grade).abs() <= 1):.0%}, n = {len(graded)}"


def steering_table(rows: pd.DataFrame, baseline: str = "plain") -> pd.DataFrame:
    """A column for each method. Differences and ratios are paired by prompt."""
    base = rows[rows.method == baseline]

    def mse_share(group: pd.DataFrame) -> str:
        pairs = group.merge(base, on="id")[["mse_x", "mse_y"]].dropna()
        return f"{bootstrap(np.divide, pairs.mse_x, pairs.mse_y):.3f}"

    def against(cell: Cell) -> Cell:
        return lambda group: "" if group.method.iloc[0] == baseline else cell(group)

    columns: dict[str, Cell] = {
        "Exact length": lambda group: f"{proportion(group.on_target):.0%}",
        "Readability within one grade": _within_a_grade,
        "Attribute MSE": lambda group: f"{mean(group.mse.dropna()):.3f}",
        "… as a share of the plain prompt's": against(mse_share),
        "Similarity to the prompt": lambda group: f"{mean(group.similarity):.2f}",
        "… minus the plain prompt's": against(
            lambda group: f"{paired_difference(group, base, 'similarity'):+.2f}"
        ),
        "Ends a sentence": lambda group: f"{proportion(group.complete):.0%}",
        "Repeated 4-grams": lambda group: f"{mean(group.repetition):.1%}",
        "Tokens a word": lambda group: f"{bootstrap(np.divide, group.generated_tokens, group.aim):.1f}",
    }
    return table_by_method(rows, columns).T


def attribute_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each attribute's mean absolute miss, in its own unit, over the requests that set it."""
    misses = {
        label: (pd.DataFrame(list(group.achieved)) - pd.DataFrame(list(group["style"]))).abs()
        for label, group in by_method(rows).items()
    }
    counts = next(iter(misses.values())).count().sort_values(ascending=False, kind="stable")
    cells = {label: own.apply(lambda miss: f"{mean(miss.dropna()):.2f}") for label, own in misses.items()}
    return pd.DataFrame({"n": counts, **cells}).loc[counts.index]
