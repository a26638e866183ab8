"""The benchmark chapter's tables. Brackets hold 95% intervals, and differences are paired by item."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ctg_lib.baselines.ruler import level_of
from ctg_lib.evaluation.statistics import bootstrap, mean, paired_difference
from ctg_study.length.judging.length_bias import with_corrected
from ctg_study.length.tables import LABELS, SOURCES, by_method, table_by_method
from ctg_study.shared.tables import Cell, build_table, difference_from, mean_of, ratio_of, ratio_to, share_of

ERROR = mean_of("error", ".0%")
VIOLATIONS = share_of("~on_target")  # the paper's E_r


def source_label(source: str) -> str:
    """A source's title, as in "Open QA, under 100"."""
    name, _, target = source.partition("@")
    return SOURCES.get(name, name) + f", {target.replace('r-', 'r ')}" * bool(target)


def _sources(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each source's rows by label, in the book's order, with a benchmark's targets from short to long."""
    order = [*SOURCES, *(source.partition("@")[0] for source in rows.source)]
    aims = rows.groupby("source").aim.mean()
    ordered = sorted(aims.index, key=lambda name: (order.index(name.partition("@")[0]), aims[name]))
    return {source_label(source): rows[rows.source == source] for source in ordered}


def by_source(rows: pd.DataFrame, cell: Cell) -> pd.DataFrame:
    """A table of one measure, with a row for each source and a column for each method."""
    cells = {
        source: {"n": own.id.nunique()} | {label: cell(group) for label, group in by_method(own).items()}
        for source, own in _sources(rows).items()
    }
    return pd.DataFrame.from_dict(cells, orient="index").fillna("").replace("n/a", "")


def error_against(baseline: pd.DataFrame) -> Cell:
    """A cell with the error minus the baseline's."""
    return difference_from(baseline, "error", "+.0%")


def cost_against(baseline: pd.DataFrame) -> Cell:
    """A cell with the tokens spent over the baseline's, without prompts."""
    return ratio_to(baseline, "tokens", ".1f")


def contrasts(
    rows: pd.DataFrame, pairs: Sequence[tuple[str, str]], against: Callable[[pd.DataFrame], Cell]
) -> pd.DataFrame:
    """A table with a row for each source, and a column for each pair of a method and its baseline."""

    def contrast(method: str, baseline: str) -> Cell:
        return lambda own: against(own[own.method == baseline])(own[own.method == method])

    short = LABELS | {"plain": "plain"}
    columns = {f"{LABELS[a]} vs {short[b]}": contrast(a, b) for a, b in pairs}
    return build_table(_sources(rows), {"n": lambda own: own.id.nunique(), **columns}).replace("n/a", "")


def sources_by_outcome(rows: pd.DataFrame, method: str, baseline: str) -> dict[str, list[str]]:
    """Sort the sources by whether the method's error is "lower" or "higher" than the baseline's.

    A source is "unclear" if the interval of the paired difference includes zero.
    """
    outcomes: dict[str, list[str]] = {"lower": [], "higher": [], "unclear": []}
    for label, own in _sources(rows).items():
        gap = paired_difference(own[own.method == method], own[own.method == baseline], "error")
        outcomes["lower" if gap.high < 0 else "higher" if gap.low > 0 else "unclear"].append(label)
    return outcomes


def _pooled(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the corrected ratings, and ids that tell apart two sources with the same prompts."""
    return with_corrected(rows).assign(id=rows.source + "/" + rows.id)


def pooled_estimates(rows: pd.DataFrame, methods: Sequence[str], baseline: str = "plain") -> pd.DataFrame:
    """Estimate three measures of each method, over the items of all the sources.

    They are its mean `error`, its `cost` in tokens over the baseline's, and its corrected `rating` minus
    the baseline's. Each cell is an `Estimate`.
    """
    rows = _pooled(rows)
    base = rows[rows.method == baseline]
    columns: dict[str, Cell] = {
        "error": lambda own: mean(own.error),
        "cost": lambda own: bootstrap(np.divide, own.tokens, own.id.map(base.set_index("id").tokens)),
        "rating": lambda own: paired_difference(own, base, "corrected"),
    }
    return build_table({method: rows[rows.method == method] for method in methods}, columns)


def pooled_ratings(rows: pd.DataFrame, methods: Sequence[str], baseline: str = "plain") -> pd.DataFrame:
    """Each method's rating minus the baseline's, over the items of all the sources."""
    rows = _pooled(rows)
    base = rows[rows.method == baseline]
    columns = {
        "As rated": difference_from(base, "rating", "+.2f"),
        "Corrected for length": difference_from(base, "corrected", "+.2f"),
    }
    return table_by_method(rows[rows.method.isin(methods) & rows.rating.notna()], columns)


def method_table(rows: pd.DataFrame, baseline: str = "plain") -> pd.DataFrame:
    """Every measure of each method on one source. A column with nothing to show is left out."""
    columns = {
        "Mean error": ERROR,
        f"Against {baseline}": error_against(rows[rows.method == baseline]),
        "On target": share_of("on_target"),
        "Tokens a word": ratio_of("tokens", "aim", ".1f"),
        "Seconds": mean_of("seconds", ".0f"),
        "ROUGE-L": mean_of("rouge_l", ".2f"),
        "Rating": mean_of("corrected", ".1f"),
    }
    table = table_by_method(with_corrected(rows), columns)
    return table.loc[:, (table != "n/a").any()]


def first_texts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's text for the first item of one source, with its number of words."""
    first = by_method(rows[rows.id == rows.id.iloc[0]])
    return build_table(first, {"Words": lambda own: own.words.iloc[0], "Text": lambda own: own.text.iloc[0]})


def match_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Ruler's own measures: whether a text falls in the narrow and the wide band round its level."""
    levels = list(zip(rows.words, map(level_of, rows.aim), strict=True))
    rows = rows.assign(
        precise=[words in level.precise for words, level in levels],
        flexible=[words in level.flexible for words, level in levels],
    )
    columns = {"Precise match": share_of("precise"), "Flexible match": share_of("flexible")}
    return table_by_method(rows, columns | {"Mean error": ERROR})
