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
    """A panel for each model, with its training and validation loss against its steps of training.

    A training that was validated only once has no curve to draw, so its panel states its losses in words.
    """
    figure = new_figure(7.5, 3.4)
    panels = figure.subplots(1, len(curves), squeeze=False)[0]
    for panel, (title, curve) in zip(panels, curves.items(), strict=True):
        panel.set_title(title)
        if len(curve) > 1:
            panel.plot(curve.step, curve.validation_loss, marker=".", label="Validation texts")
            panel.plot(curve.step, curve.training_loss, ":", label="Training texts")
            panel.set(xlabel="Training steps", ylabel="Loss (nats per token)", xlim=(0, None))
            panel.legend(frameon=False, fontsize=9)
        else:
            [point] = curve.itertuples()
            note = (
                f"Training ended at step {point.step},\nwhich is too soon to draw a curve.\n\n"
                f"Training loss: {point.training_loss:.2f}\nValidation loss: {point.validation_loss:.2f}"
            )
            panel.text(0.5, 0.5, note, ha="center", va="center", transform=panel.transAxes)
            panel.set_axis_off()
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
