"""The benchmark chapter's tables. Brackets hold 95% intervals, and differences are paired by item."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from ctg_lib.baselines.ruler import level_of
from ctg_lib.evaluation.statistics import Estimate, bootstrap, mean, paired_difference, proportion
from ctg_study.length.judging.length_bias import corrected
from ctg_study.length.tables import LABELS, SOURCES, by_method, table_by_method

type Measure = Callable[[pd.DataFrame, pd.DataFrame], Estimate]  # of a method's rows, among its source's


def source_label(source: str) -> str:
    name, _, target = source.partition("@")
    return SOURCES.get(name, name) + f", {target.replace('r-', 'r ')}" * bool(target)


def _sources(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """In the book's order, and one benchmark's fixed targets from short to long."""
    order = [*SOURCES, *(source.partition("@")[0] for source in rows.source)]
    aims = rows.groupby("source").aim.mean()
    for source in sorted(aims.index, key=lambda name: (order.index(name.partition("@")[0]), aims[name])):
        yield source_label(source), rows[rows.source == source]


def by_source(rows: pd.DataFrame, measure: Measure, spec: str) -> pd.DataFrame:
    """A row for each source, and a column for each method."""
    cells = {
        source: {"n": own.id.nunique()}
        | {label: format(measure(group, own), spec) for label, group in by_method(own).items()}
        for source, own in _sources(rows)
    }
    return pd.DataFrame.from_dict(cells, orient="index").fillna("").replace("n/a", "")


def contrasts(
    rows: pd.DataFrame, pairs: Sequence[tuple[str, str]], against: Callable[[str], Measure], spec: str
) -> pd.DataFrame:
    """A row for each source, and a column for each pair of a method and its baseline."""
    cells = {
        source: {"n": own.id.nunique()}
        | {
            f"{LABELS[method]} against {LABELS[baseline].replace('Plain', 'plain')}": format(
                against(baseline)(own[own.method == method], own), spec
            )
            for method, baseline in pairs
        }
        for source, own in _sources(rows)
    }
    return pd.DataFrame.from_dict(cells, orient="index").replace("n/a", "")


def pooled_ratings(rows: pd.DataFrame, methods: Sequence[str], baseline: str = "plain") -> pd.DataFrame:
    """Each method's rating minus the baseline's, over the items of all the sources."""
    rows = rows.assign(
        id=rows.source + "/" + rows.id, corrected=pd.concat(corrected(own) for _, own in _sources(rows))
    )

    def difference(column: str) -> Callable[[pd.DataFrame], str]:
        return lambda group: f"{paired_difference(group, rows[rows.method == baseline], column):+.2f}"

    columns = {"As rated": difference("rating"), "Corrected for length": difference("corrected")}
    return table_by_method(rows[rows.method.isin(methods) & rows.rating.notna()], columns)


def error(group: pd.DataFrame, source: pd.DataFrame) -> Estimate:
    return mean(group.error)


def violations(group: pd.DataFrame, source: pd.DataFrame) -> Estimate:
    """The paper's E_r."""
    return proportion(~group.on_target)


def rouge(group: pd.DataFrame, source: pd.DataFrame) -> Estimate:
    return mean(group.rouge_l.dropna())


def rating(group: pd.DataFrame, source: pd.DataFrame) -> Estimate:
    """Corrected for length within the source."""
    return mean(corrected(source)[group.index].dropna())


def error_against(baseline: str) -> Measure:
    return lambda group, source: paired_difference(group, source[source.method == baseline], "error")


def cost_against(baseline: str) -> Measure:
    """The ratio of their tokens, without prompts."""

    def ratio(group: pd.DataFrame, source: pd.DataFrame) -> Estimate:
        pairs = group.merge(source[source.method == baseline], on="id")
        return bootstrap(np.divide, pairs.tokens_x, pairs.tokens_y)

    return ratio


def method_table(rows: pd.DataFrame, baseline: str = "plain") -> pd.DataFrame:
    """Everything about one source. A column with nothing to show is left out."""
    columns: dict[str, tuple[Measure, str]] = {
        "Mean error": (error, ".0%"),
        f"Against {baseline}": (error_against(baseline), "+.0%"),
        "On target": (lambda group, _: proportion(group.on_target), ".0%"),
        "Tokens a word": (lambda group, _: bootstrap(np.divide, group.tokens, group.aim), ".1f"),
        "Seconds": (lambda group, _: mean(group.seconds), ".0f"),
        "ROUGE-L": (rouge, ".2f"),
        "Rating": (rating, ".1f"),
    }
    cells = {
        label: {"n": len(group)}
        | {title: format(cell(group, rows), spec) for title, (cell, spec) in columns.items()}
        for label, group in by_method(rows).items()
    }
    table = pd.DataFrame.from_dict(cells, orient="index")
    return table.loc[:, (table != "n/a").any()]


def match_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Ruler's own measures: whether a text falls in the narrow and the wide band round its level."""

    def share(group: pd.DataFrame, band: str) -> str:
        flags = [
            words in getattr(level_of(aim), band) for words, aim in zip(group.words, group.aim, strict=True)
        ]
        return f"{proportion(flags):.0%}"

    return table_by_method(
        rows,
        {
            "Precise match": lambda group: share(group, "precise"),
            "Flexible match": lambda group: share(group, "flexible"),
            "Mean error": lambda group: f"{mean(group.error):.0%}",
        },
    )
