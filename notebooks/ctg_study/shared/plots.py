"""The figures' theme, which colour-blind readers can tell apart, and two plots for general use."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

PALETTE = sns.color_palette("colorblind")
MARKS = "osD^vP"


def new_figure(width: float, height: float) -> Figure:
    """An empty figure in the book's theme, with its size in inches."""
    sns.set_theme(style="whitegrid", palette="colorblind")
    return Figure(figsize=(width, height), dpi=130, layout="constrained", facecolor="white")


def new_panels(count: int, width: float, height: float, sharex: bool = False) -> tuple[Figure, np.ndarray]:
    """An empty figure with a row of panels that share their y axis."""
    figure = new_figure(width, height)
    return figure, figure.subplots(1, count, sharex=sharex, sharey=True, squeeze=False)[0]


def estimates(
    rows: pd.DataFrame, x: str, y: str, *, reference: float | None = None, is_wide: bool = False
) -> Figure:
    """Plot each row's `value` from `low` to `high` at its `x`, by `series` and by `panel`.

    If the range `is_wide`, the axis is logarithmic above 10%.
    """
    rows = rows[rows.groupby("panel").value.transform("count") > 0]
    groups, series = rows.groupby("panel", sort=False), list(rows.series.unique())
    figure, panels = new_panels(len(groups), 2 + 2.9 * len(groups), 3.7)
    for panel, (title, group) in zip(panels, groups, strict=True):
        positions = list(group.x.unique())
        for name, part in group.groupby("series", sort=False):
            rank, (value, low, high) = series.index(name), 100 * part[["value", "low", "high"]].to_numpy().T
            shifted = part.x.map(positions.index) + 0.14 * (rank - (len(series) - 1) / 2)
            style = {"fmt": MARKS[rank % len(MARKS)], "color": PALETTE[rank % len(PALETTE)], "markersize": 5}
            panel.errorbar(shifted, value, abs(np.array([value - low, high - value])), label=name, **style)
        if reference is not None:
            panel.axhline(100 * reference, color="#222222", linewidth=0.8)
        panel.set(
            title=title,
            xlabel=x,
            xticks=range(len(positions)),
            xticklabels=positions,
            xlim=(-0.5, len(positions) - 0.5),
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
    """Put a legend above the figure, with one entry for each label, whichever panels it is in."""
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
    figure, panels = new_panels(len(tables), 2 + 2.4 * len(tables), 3.7)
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
