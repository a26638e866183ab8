"""The table of ratios, from a record of pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean, ttest_1samp

from ctg_lib.evaluation.statistics import Estimate
from ctg_lib.io.records import Item


class Row(NamedTuple):
    work: str
    beside: str
    unit: str
    goal: float
    more_is_better: bool = False


ROWS = {
    "one text": Row("One text of exactly 100 words", "`generate`", "s", 1.25),
    "batch, stock": Row("32 texts under markers", "`generate`", "tokens/s", 1.8, more_is_better=True),
    "batch, llama": Row("32 texts under markers", "llama.cpp", "tokens/s", 1.8, more_is_better=True),
    "perplexity": Row("Perplexity", "float32", "", 1.07),
    "long text": Row("1,000 words", "100 words", "s", 12),
    "published": Row("LingGen as published", "its base", "ms a token", 1.1),
    "feedback": Row("LingGen with feedback", "its base", "ms a token", 1.1),
    "help": Row("`ctg --help`", "a second", "s", 0.5),
    "count": Row("`ctg count`", "a second", "s", 0.5),
}


def ratio(ours: Sequence[float], beside: Sequence[float]) -> Estimate:
    """The geometric mean, with Student's interval: a bootstrap of three pairs would be far too narrow."""
    logs = np.log(ours) - np.log(beside)
    return Estimate(*np.exp([logs.mean(), *ttest_1samp(logs, 0).confidence_interval()]))


def table(items: Sequence[Item]) -> str:
    """In Markdown."""
    pairs = [pair for item in items for pair in item["pairs"]]
    lines = ["| Work | Beside | n | Ours : theirs | Ratio | Goal |", "|---|---|---|---|---|---|"]
    for name, row in ROWS.items():
        if own := [numbers for label, *numbers in pairs if label == name]:
            ours, beside = zip(*own, strict=True)
            found = ratio(ours, beside)
            is_met = found.value >= row.goal if row.more_is_better else found.value <= row.goal
            goal = f"{'≥' if row.more_is_better else '≤'} {row.goal}, {'met' if is_met else '**missed**'}"
            sizes = f"{gmean(ours):.3g} : {gmean(beside):.3g} {row.unit}".strip()
            lines.append(f"| {row.work} | {row.beside} | {len(own)} | {sizes} | {found:.2f} | {goal} |")
    return "\n".join(lines)
