"""The interaction chapter's figure."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ctg_study.shared.plots import new_figure


def interaction_map(effects: pd.DataFrame) -> Figure:
    """A heat map of effects from -1 to 1, blank where there is none."""
    figure = new_figure(9.5, 8.5)
    panel = figure.subplots()
    colour_bar = {"label": "Change in error, over the row's strongest (below 0 helps)", "shrink": 0.6}
    look = {
        "cmap": "vlag",
        "xticklabels": True,
        "yticklabels": True,
        "linewidths": 0.3,
        "linecolor": "#dddddd",
    }
    sns.heatmap(effects, vmin=-1, vmax=1, cbar_kws=colour_bar, ax=panel, **look)
    panel.set(xlabel="When this is set too", ylabel="The error of")
    panel.grid(False)
    panel.tick_params(labelsize=8)
    return figure
