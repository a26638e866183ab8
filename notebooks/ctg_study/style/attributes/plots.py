"""The attribute chapter's figures."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ctg_study.shared.plots import new_figure


def correlations(matrix: pd.DataFrame) -> Figure:
    """A heat map of the attributes' correlations."""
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
