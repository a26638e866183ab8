"""The tables of the chapter on length and style. Brackets hold 95% intervals."""

import pandas as pd

from ctg_lib.evaluation.statistics import mean, proportion
from ctg_study.length.tables import by_method, table_by_method
from ctg_study.shared.tables import blank_for, difference_from, mean_of, ratio_of, ratio_to, share_of

GRADES = (4, 12)


def _within_a_grade(group: pd.DataFrame) -> str:
    graded = group[group.grade.between(*GRADES)]
    if graded.empty:
        return "n/a"
    return f"{proportion((graded.grade_achieved - graded.grade).abs() <= 1):.0%}, n = {len(graded)}"


def steering_table(rows: pd.DataFrame, baseline: str = "plain") -> pd.DataFrame:
    """Length, style and cost, with a column for each method. Differences and ratios are paired by prompt."""
    base = rows[rows.method == baseline]
    columns = {
        "Exact length": share_of("on_target"),
        "Readability within one grade": _within_a_grade,
        "Attribute MSE": mean_of("mse", ".3f"),
        "… as a share of the plain prompt's": blank_for(baseline, ratio_to(base, "mse", ".3f")),
        "Similarity to the prompt": mean_of("similarity", ".2f"),
        "… minus the plain prompt's": blank_for(baseline, difference_from(base, "similarity", "+.2f")),
        "Ends a sentence": share_of("complete"),
        "Repeated 4-grams": mean_of("repetition", ".1%"),
        "Tokens a word": ratio_of("generated_tokens", "aim", ".1f"),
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
