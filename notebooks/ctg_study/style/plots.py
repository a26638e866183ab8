"""The figures of the chapters on LingGen."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ctg_study.shared.plots import MARKS, legend_above, new_figure
from ctg_study.style.experiments import COUNTS
from ctg_study.style.results import SystemResults


def masking_buckets(shares: pd.DataFrame) -> Figure:
    """A bar for each row, divided among the columns from light to dark."""
    figure = new_figure(7, 1.3 + 0.42 * len(shares))
    panel = figure.subplots()
    (100 * shares).plot.barh(
        stacked=True, ax=panel, legend=False, width=0.75, color=sns.color_palette("Blues", shares.shape[1])
    )
    for index, bars in enumerate(panel.containers):
        labels = [f"{share:.0%}" if share > 0.04 else "" for share in shares.iloc[:, index]]
        ink = "white" if index >= shares.shape[1] / 2 else "#222222"
        panel.bar_label(bars, labels, label_type="center", fontsize=9, color=ink)  # type: ignore[arg-type]
    panel.set(xlabel="Training samples (%)", xlim=(0, 100))
    panel.invert_yaxis()
    panel.grid(False)
    figure.legend(
        loc="outside upper center", ncols=shares.shape[1], frameon=False, title="Share of attributes hidden"
    )
    return figure


def learning_curves(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """Each model's training and validation loss against its minutes of training."""
    figure = new_figure(7, 3.4)
    panel = figure.subplots()
    for label, curve in curves.items():
        [line] = panel.plot(
            curve.seconds / 60, curve.validation_loss, marker=".", label=f"{label}, validation"
        )
        panel.plot(
            curve.seconds / 60, curve.training_loss, ":", color=line.get_color(), label=f"{label}, training"
        )
    panel.set(xlabel="Minutes of training", ylabel="Loss (nats a token)", xlim=(0, None))
    panel.legend(frameon=False, fontsize=9)
    return figure


def error_by_count(systems: Mapping[str, SystemResults]) -> Figure:
    """Each system's relative MSE against the number of attributes set."""
    figure = new_figure(7.5, 3.8)
    panel = figure.subplots()
    panel.axhline(1, color="#222222", linewidth=0.8)
    offsets = 0.045 * (np.arange(len(systems)) - (len(systems) - 1) / 2)
    for (label, system), offset, mark in zip(systems.items(), offsets, MARKS * len(systems), strict=False):
        value, low, high = np.transpose([system.relative_mse(count) for count in COUNTS])
        positions, bars = np.array(COUNTS) * np.exp(offset), np.abs([value - low, high - value])
        panel.errorbar(positions, value, bars, marker=mark, markersize=5, linewidth=1.2, label=label)
    panel.set(xscale="log", xlabel="Attributes set", ylabel="Relative MSE", ylim=(0, None))
    panel.set_xticks(COUNTS, [str(count) for count in COUNTS])
    panel.xaxis.set_minor_locator(NullLocator())
    legend_above(figure)
    return figure


def attribute_correlations(systems: Mapping[str, SystemResults]) -> Figure:
    """The correlation of target and achieved for each attribute, in the order of the last system."""
    tables = {label: system.by_attribute() for label, system in systems.items()}
    order = list(tables.values())[-1].sort_values("value", na_position="first").index
    figure = new_figure(7.5, 1.3 + 0.2 * len(order))
    panel = figure.subplots()
    for (label, table), mark in zip(tables.items(), MARKS * len(tables), strict=False):
        rows = table.loc[order]
        bars = [rows.value - rows.low, rows.high - rows.value]
        panel.errorbar(rows.value, order, xerr=bars, fmt=mark, markersize=4, linewidth=1, label=label)
    panel.set(xlabel="Correlation of target and achieved", xlim=(None, 1.02), ylim=(-1, len(order)))
    panel.tick_params(labelsize=8)
    legend_above(figure)
    return figure
