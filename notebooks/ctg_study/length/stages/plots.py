"""The figure of MarkerGen's ablation study."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ctg_study.shared.plots import MARKS, PALETTE, legend_above, new_figure


def errors_and_ratings(errors: pd.DataFrame, ratings: pd.DataFrame, plain: pd.DataFrame) -> Figure:
    """Plot each variant's error and rating by schedule, with a line for the plain prompt.

    Args:
        errors: The mean errors, as `ablations.by_schedule` gives them.
        ratings: The mean ratings, in the same form.
        plain: The plain prompt's rows, with the columns `error` and `rating`.
    """
    figure = new_figure(7.8, 3.8)
    left, right = figure.subplots(1, 2)
    for panel, cells, baseline in ((left, errors, plain.error), (right, ratings, plain.rating)):
        schedules = list(cells.x.unique())
        for rank, (variant, own) in enumerate(cells.groupby("series", sort=False)):
            places = own.x.map(schedules.index) + 0.18 * (rank - 1)
            bars = abs(own[["low", "high"]].to_numpy().T - own.value.to_numpy())  # (2, schedules)
            panel.errorbar(places, own.value, bars, fmt=MARKS[rank], color=PALETTE[rank], ms=5, label=variant)
        panel.axhline(baseline.mean(), color="#222222", linewidth=0.8, label="Plain prompt")
        panel.set(xlabel="Words between markers", xticks=range(len(schedules)), xticklabels=schedules)
        panel.tick_params(axis="x", labelsize=9)
        panel.grid(False, axis="x")
    left.set(title="Length error (lower is better)", ylim=(0, None))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(title="Rating (higher is better)")
    legend_above(figure)
    return figure
