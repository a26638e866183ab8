"""Length and style together: the measures of a run, and their tables. Brackets hold 95% intervals."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure

from ctg_lib.evaluation.statistics import bootstrap, mean, paired_difference, proportion
from ctg_lib.linggen.checkpoint import SHIPPED, read_description
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.runs import named
from ctg_study.length.tables import by_method, table_by_method
from ctg_study.length.with_style.relevance import similarities
from ctg_study.shared.plots import colour_of, new_figure

GRADES = (4, 12)

type Cell = Callable[[pd.DataFrame], str]


def with_grades(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the grade that was asked for and the one that was measured, or NaN where none was set."""
    asked, got = (
        rows[name].map(lambda own: own.get("readability", np.nan)) for name in ("style", "achieved")
    )
    return rows.assign(grade=asked, grade_achieved=got)


def with_measures(rows: pd.DataFrame, requests: Sequence[Request]) -> pd.DataFrame:
    """Adds each text's similarity to its prompt, its grades, and its MSE on LingGen's scale."""
    prompts = {request.id: request.prompt for request in named(requests)}
    scaler = Scaler(**read_description(SHIPPED["feedback"])["scaler"])
    asked, got = (pd.DataFrame(list(rows[name]), rows.index) for name in ("style", "achieved"))
    return with_grades(rows).assign(
        similarity=similarities(list(rows.id.map(prompts)), list(rows.text)),
        mse=pd.DataFrame(scaler.squared_errors(asked, got), rows.index).mean(axis=1),
    )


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


def grade_plot(rows: pd.DataFrame) -> Figure:
    groups = by_method(rows.dropna(subset="grade"))
    figure = new_figure(3.3 * len(groups) + 0.5, 3.5)
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    ends = np.array([rows.grade.min() - 0.5, rows.grade.max() + 0.5])
    for panel, (label, group) in zip(panels, groups.items(), strict=True):
        panel.fill_between(ends, ends - 1, ends + 1, color="#dddddd")
        colour = colour_of(group.method.iloc[0])
        panel.scatter(
            group.grade, group.grade_achieved, s=22, alpha=0.75, color=colour, linewidth=0, zorder=3
        )
        within = proportion((group.grade_achieved - group.grade).abs() <= 1)
        panel.set_title(f"{label}\n{within:.0%} within one grade, n = {len(group)}", fontsize=10)
        panel.set(xlabel="Grade asked for", xlim=ends)
    panels[0].set_ylabel("Grade measured")
    return figure


def side_by_side(results: Sequence[Result]) -> HTML:
    return HTML("".join(result._repr_html_() for result in results))
