"""The benchmark chapter's figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ctg_study.length.plots import colour_of
from ctg_study.length.tables import LABELS
from ctg_study.shared.plots import new_panels

# For each measure: its axis label, the factor that its values are shown at, and the value to draw a line at.
_PANELS = {
    "error": ("Mean length error (%)\nLower is better", 100, 0),
    "cost": ("Tokens, times the plain prompt's\nLower is better", 1, 1),
    "rating": ("Rating minus the plain prompt's\nHigher is better", 1, 0),
}


def trade_offs(estimates: pd.DataFrame) -> Figure:
    """Plot `tables.pooled_estimates`, with a panel for each measure and a row for each method."""
    figure, panels = new_panels(len(_PANELS), 8.6, 2.9)
    for panel, (measure, (label, factor, reference)) in zip(panels, _PANELS.items(), strict=True):
        panel.axvline(reference, color="#222222", linewidth=0.8)
        for row, (method, estimate) in enumerate(estimates[measure].items()):
            value, low, high = factor * np.array(estimate)
            panel.plot([low, high], [row, row], color=colour_of(str(method)), linewidth=2)
            panel.plot(value, row, "o", color=colour_of(str(method)))
        panel.set_xlabel(label, fontsize=10)
        panel.locator_params(axis="x", nbins=4)
    labels = [LABELS.get(method, method) for method in estimates.index]
    panels[0].set(yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))
    return figure
