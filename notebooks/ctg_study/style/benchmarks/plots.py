"""The figure that compares LingGen with its baselines, or with its ablations."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from ctg_lib.evaluation.statistics import Estimate
from ctg_study.shared.plots import MARKS, PALETTE, legend_above, new_panels
from ctg_study.style.benchmarks.tables import LABELS, TRIVIAL
from ctg_study.style.results import SystemResults

_TRAINING = "Training"  # the kind of every system that is not listed under another
_KINDS = {
    _TRAINING: (),
    "Steering": ("guided", "pplm", "pilm", "cold", "bolt", "mix-match"),
    "Trivial baseline": TRIVIAL,
    "Prompting": ("prompted",),
    "Base model": ("base",),
}
_KIND_OF = {LABELS[name]: kind for kind, names in _KINDS.items() for name in names}


def _draw_estimates(panel: Axes, estimates: Mapping[str, Estimate]) -> None:
    """Draw each system's estimate and interval in a row of its own, in its kind's colour and marker."""
    for row, (name, (value, low, high)) in enumerate(estimates.items()):
        kind = _KIND_OF.get(name, _TRAINING)
        rank, bars = list(_KINDS).index(kind), np.abs([[value - low], [high - value]])
        panel.errorbar(value, row, xerr=bars, fmt=MARKS[rank], color=PALETTE[rank], markersize=5, label=kind)
    panel.set(
        xscale="log",
        yticks=range(len(estimates)),
        yticklabels=list(estimates),
        ylim=(-0.6, len(estimates) - 0.4),
    )
    panel.xaxis.set_major_formatter("{x:g}")
    panel.xaxis.set_minor_locator(NullLocator())
    left, right = panel.get_xlim()
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 3) if right > 10 * left else (1, 2, 3, 4, 5, 7)))
    panel.tick_params(labelsize=9)


def trade_off(systems: Mapping[str, SystemResults], count: int | None, scored: int) -> Figure:
    """Plot MSE, perplexity and time side by side, with the lowest MSE on top.

    The MSE is at one `count` of attributes or over all of them, and the perplexity is at the count `scored`.
    Dashed lines mark the MSE of one typical text and the perplexity of the real texts. A measure that no
    system has gets no panel.
    """
    errors = {name: system.error(count=count) for name, system in systems.items()}
    order = sorted(systems, key=lambda name: -errors[name].value)
    measures = {
        "MSE": {name: errors[name] for name in order},
        "Perplexity": {name: systems[name].perplexity(count=scored) for name in order},
        "Milliseconds a word": {name: systems[name].milliseconds_a_word() for name in order},
    }
    measures = {title: own for title, own in measures.items() if any(one.value > 0 for one in own.values())}
    lines = {
        "MSE": errors[LABELS["typical"]].value,
        "Perplexity": systems[order[0]].perplexity(of_references=True).value,
    }
    figure, panels = new_panels(len(measures), 8, 1.3 + 0.28 * len(order))
    for panel, (title, estimates) in zip(panels, measures.items(), strict=True):
        _draw_estimates(panel, estimates)
        panel.set_xlabel(title)
        if title in lines:
            panel.axvline(lines[title], color="#222222", linewidth=0.8, linestyle="--")
    legend_above(figure)
    return figure
