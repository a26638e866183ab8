"""The book's figures, in one theme that colour-blind readers can tell apart."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from ctg_lib.evaluation.statistics import proportion
from ctg_study.length.tables import by_method

_PALETTE = sns.color_palette("colorblind")
_COLOURS = {
    "landing": _PALETTE[0],
    "markers": _PALETTE[1],
    "landing-markers": _PALETTE[2],
    "truncate": _PALETTE[4],
}
_NEUTRAL = "#666666"
MARKS = "osD^vP"


def colour_of(method: str) -> str | tuple[float, float, float]:
    return _COLOURS.get(method, _NEUTRAL)


def new_figure(width: float, height: float) -> Figure:
    sns.set_theme(style="whitegrid", palette="colorblind")
    return Figure(figsize=(width, height), dpi=130, layout="constrained", facecolor="white")


def asked_against_written(rows: pd.DataFrame) -> Figure:
    """A panel for each method and a dot for each text. Exact texts lie on the diagonal."""
    groups = by_method(rows[rows.method != "free"])
    figure = new_figure(2.7 * len(groups) + 0.5, 3.3)
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (label, group) in zip(panels, groups.items(), strict=True):
        colour = colour_of(group.method.iloc[0])
        panel.scatter(
            group.aim, group.words.clip(lower=1), s=16, alpha=0.75, color=colour, linewidth=0, zorder=3
        )
        panel.set(xscale="log", yscale="log", xlabel="Words asked for")
        panel.axline((10, 10), (100, 100), color="#222222", linewidth=0.6)
        panel.set_title(
            f"{label}\n{proportion(group.on_target):.0%} on target, n = {len(group)}", fontsize=10
        )
    for axis in (panels[0].xaxis, panels[0].yaxis):
        low, high = axis.get_view_interval()
        axis.set_ticks([tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000) if low <= tick <= high])
        axis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
        axis.set_minor_locator(NullLocator())
    panels[0].set_ylabel("Words written")
    return figure


def estimates(
    rows: pd.DataFrame, x: str, y: str, *, reference: float | None = None, is_wide: bool = False
) -> Figure:
    """`value` from `low` to `high` at each `x`, with a mark for each `series` and a plot for each `panel`.

    If the range `is_wide`, the axis is logarithmic above 10%.
    """
    rows = rows[rows.groupby("panel").value.transform("count") > 0]
    groups, series = rows.groupby("panel", sort=False), list(rows.series.unique())
    figure = new_figure(2 + 2.9 * len(groups), 3.7)
    panels = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    for panel, (title, group) in zip(panels, groups, strict=True):
        places = list(group.x.unique())
        for name, part in group.groupby("series", sort=False):
            rank, (value, low, high) = series.index(name), 100 * part[["value", "low", "high"]].to_numpy().T
            shifted = part.x.map(places.index) + 0.14 * (rank - (len(series) - 1) / 2)
            style = {
                "fmt": MARKS[rank % len(MARKS)],
                "color": _PALETTE[rank % len(_PALETTE)],
                "markersize": 5,
            }
            panel.errorbar(shifted, value, abs(np.array([value - low, high - value])), label=name, **style)
        if reference is not None:
            panel.axhline(100 * reference, color="#222222", linewidth=0.8)
        panel.set(
            title=title,
            xlabel=x,
            xticks=range(len(places)),
            xticklabels=places,
            xlim=(-0.5, len(places) - 0.5),
        )
        panel.grid(False, axis="x")
    panels[0].set_ylabel(y)
    bottom, top = panels[0].get_ylim()
    if is_wide:
        panels[0].set_yscale("symlog", linthresh=10, linscale=0.5)
        panels[0].yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    panels[0].set_ylim((-1, 1.5 * top) if is_wide else (min(bottom, -0.03 * top), top))
    legend_above(figure)
    return figure


def legend_above(figure: Figure) -> None:
    """One entry for each label, whichever panels it is in."""
    entries = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(),
        entries,
        loc="outside upper center",
        ncols=min(len(entries), 5),
        frameon=False,
        fontsize=10,
    )


def stacked(tables: Mapping[str, pd.DataFrame], x: str, y: str) -> Figure:
    """A plot for each table, with a bar for each row, divided among its columns."""
    figure = new_figure(2 + 2.4 * len(tables), 3.7)
    panels = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
    for panel, (title, table) in zip(panels, tables.items(), strict=True):
        (100 * table).plot.bar(
            stacked=True, ax=panel, legend=False, rot=0, width=0.7, title=title, xlabel=x, ylabel=y
        )
        for bars, hatch in zip(panel.containers, ("", "//", "..", "xx", "--"), strict=False):
            for bar in bars:
                bar.set_hatch(hatch)
        panel.grid(False, axis="x")
    legend_above(figure)
    return figure


def marker_positions(schedules: Mapping[str, Sequence[int]]) -> Figure:
    figure = new_figure(7.5, 0.9 + 0.5 * len(schedules))
    panel = figure.subplots()
    panel.eventplot(list(schedules.values()), colors=_PALETTE[: len(schedules)], linelengths=0.6)
    panel.set(
        yticks=range(len(schedules)), yticklabels=list(schedules), xlabel="Words written", xlim=(0, None)
    )
    panel.grid(False)
    return figure


def endings(candidates: pd.DataFrame, aim: int) -> Figure:
    """Each fork's length against the model's wish to stop there."""
    figure = new_figure(6.5, 3.2)
    panel = figure.subplots()
    panel.axvline(aim, color="#222222", linewidth=0.8, label=f"target, {aim} words")
    panel.scatter(
        candidates.words, candidates.stop_probability, alpha=0.7, label=f"fork, n = {len(candidates)}"
    )
    panel.set(xlabel="Words in the text", ylabel="P(stop) after it", ylim=(-0.05, 1.05))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def correlations(matrix: pd.DataFrame) -> Figure:
    figure = new_figure(9.5, 8.5)
    panel = figure.subplots()
    colour_bar = {"label": "Pearson correlation", "shrink": 0.5}
    sns.heatmap(
        matrix,
        vmin=-1,
        vmax=1,
        cmap="vlag",
        xticklabels=True,
        yticklabels=True,
        cbar_kws=colour_bar,
        ax=panel,
    )
    panel.tick_params(labelsize=8)
    return figure


def ranked_shares(shares: pd.DataFrame, label: str) -> Figure:
    """Each row's `value` with its interval from `low` to `high`, against the half that chance gives."""
    shares = 100 * shares.sort_values("value")
    figure = new_figure(7, 1 + 0.19 * len(shares))
    panel = figure.subplots()
    panel.axvline(50, color="#222222", linewidth=0.8)
    panel.hlines(shares.index, shares.low, shares.high)
    panel.plot(shares.value, shares.index, "o", markersize=4)
    panel.set(xlabel=label, xlim=(0, 101), ylim=(-1, len(shares)))
    panel.tick_params(labelsize=8)
    return figure
