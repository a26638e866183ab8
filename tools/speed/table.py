"""The table of ratios, from a record of pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean, ttest_1samp

from ctg_lib.evaluation.statistics import Estimate
from ctg_lib.io.records import Item


class Row(NamedTuple):
    """With nothing `beside` it, a row is a plain figure. `goal` is the most that it or the ratio may be."""

    work: str
    beside: str
    unit: str
    goal: float | None = None


ROWS = {
    "1 rows": Row("One pass of 1 row", "llama.cpp", "ms", 1.25),
    "4 rows": Row("One pass of 4 rows", "llama.cpp", "ms"),
    "16 rows": Row("One pass of 16 rows", "llama.cpp", "ms", 0.5),
    "weights": Row("One pass of 1 row", "reading the weights once", "ms"),
    "text, ours": Row("Exactly 100 words", "our decoding, with no control", "s"),
    "text, transformers": Row("Exactly 100 words", "`generate`, in float32", "s", 0.5),
    "text, llama": Row("Exactly 100 words", "llama.cpp", "s", 2.5),
    "trim": Row("Trimming 50 words from 700", "writing exactly 100 words", "s", 1),
    "perplexity": Row("Perplexity", "float32", "", 1.03),
    "perplexity, granite": Row("Perplexity of granite-4.0-350m", "float32", "", 1.03),
    "published": Row("LingGen as published", "its base", "ms a token", 1.1),
    "feedback": Row("LingGen with feedback", "its base", "ms a token", 1.1),
    "help": Row("`ctg --help`", "", "s", 0.5),
    "count": Row("`ctg count`", "", "s", 0.5),
    "five words": Row("`ctg write` of five words", "", "s"),
    "memory, converting": Row("Peak memory of SmolLM3-3B, with its conversion", "", "GB", 8),
    "memory": Row("Peak memory of SmolLM3-3B, once converted", "", "GB"),
}


def ratio(ours: Sequence[float], beside: Sequence[float]) -> Estimate:
    """The geometric mean, with Student's interval: a bootstrap of a few pairs would be far too narrow."""
    logs = np.log(ours) - np.log(beside)
    bounds = ttest_1samp(logs, 0).confidence_interval() if len(logs) > 1 else (np.nan, np.nan)
    return Estimate(*np.exp([logs.mean(), *bounds]))


def table(items: Sequence[Item]) -> str:
    """The Markdown table of a record's pairs."""
    pairs = [pair for item in items for pair in item["pairs"]]
    lines = ["| Work | Beside | n | Ours : theirs | Ratio | Goal |", "|---|---|---|---|---|---|"]
    for name, row in ROWS.items():
        if own := [numbers for label, *numbers in pairs if label == name]:
            ours, beside = zip(*own, strict=True)
            found = ratio(ours, beside)
            sizes = f"{gmean(ours):.3g} : {gmean(beside):.3g}" if row.beside else f"{found:.2f}"
            goal = f"≤ {row.goal}, {'met' if found.value <= row.goal else '**missed**'}" if row.goal else ""
            cells = (
                row.work,
                row.beside,
                len(own),
                f"{sizes} {row.unit}".strip(),
                f"{found:.2f}" * bool(row.beside),
            )
            lines.append(f"| {' | '.join(map(str, cells))} | {goal} |")
    return "\n".join(lines)
