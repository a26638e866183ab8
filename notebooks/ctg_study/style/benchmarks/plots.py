"""The figure that compares LingGen with its baselines."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from ctg_study.shared.plots import new_panels
from ctg_study.style.results import SystemResults


def trade_off(systems: Mapping[str, SystemResults], count: int) -> Figure:
    """Error, perplexity and time side by side, for each that was measured, with the best control on top."""
    measures = {
        "MSE": lambda system: system.error(count=count),
        "Perplexity": lambda system: system.perplexity(count=count),
        "Milliseconds a word": SystemResults.milliseconds_a_word,
    }
    order = sorted(systems, key=lambda name: -systems[name].error(count=count).value)
    tables = {
        title: np.transpose([measure(systems[name]) for name in order]) for title, measure in measures.items()
    }
    tables = {title: table for title, table in tables.items() if (table[0] > 0).any()}
    figure, panels = new_panels(len(tables), 2.2 + 2.3 * len(tables), 1 + 0.3 * len(order))
    for panel, (title, (value, low, high)) in zip(panels, tables.items(), strict=True):
        panel.errorbar(
            value, range(len(order)), xerr=np.abs([value - low, high - value]), fmt="o", markersize=4
        )
        panel.set(
            xlabel=title,
            xscale="log",
            yticks=range(len(order)),
            yticklabels=order,
            ylim=(-0.6, len(order) - 0.4),
        )
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_locator(NullLocator())
        panel.tick_params(labelsize=9)
    return figure
