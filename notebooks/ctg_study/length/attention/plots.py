"""The attention chapter's figures."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ctg_lib.evaluation.statistics import mean
from ctg_study.shared.plots import legend_above, new_figure, new_panels

_FAINTEST = 1e-3
_BOX = "#d55e00"
_LINES = ("-", "--", ":", "-.")


def labelled_map(weights: np.ndarray, tokens: Sequence[str]) -> Figure:
    """One short text's map, of the shape (queries, keys), with each row and column named by its token."""
    figure = new_figure(6.2, 5.2)
    panel = figure.subplots()
    image = panel.imshow(weights.clip(_FAINTEST), cmap="Blues", norm=LogNorm(_FAINTEST, 1))
    panel.set_xticks(range(len(tokens)), tokens, rotation=90, fontsize=9)
    panel.set_yticks(range(len(tokens)), tokens, fontsize=9)
    panel.set(xlabel="Token that is read", ylabel="Token that reads")
    panel.grid(False)
    figure.colorbar(image, ax=panel, shrink=0.7, label="Attention, mean over heads")
    return figure


def first_and_last_maps(texts: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """The first and last layers' maps, with a column for each (maps, boxed).

    They cover the last len(boxed) tokens, and `boxed` flags those to outline.
    """
    figure = new_figure(1.2 + 3.1 * len(texts), 6.3)
    panels = figure.subplots(2, len(texts), squeeze=False)
    for column, (title, (maps, boxed)) in zip(panels.T, texts.items(), strict=True):
        size = len(boxed)
        for panel, layer in zip(column, (0, len(maps) - 1), strict=True):
            weights = maps[layer, -size:, -size:].clip(_FAINTEST)
            image = panel.imshow(weights, cmap="Blues", norm=LogNorm(_FAINTEST, 1), interpolation="nearest")
            for is_boxed, run in groupby(range(size), key=boxed.__getitem__):
                first, *rest = run
                if is_boxed:
                    corner, width = (first - 0.5, first - 0.5), 1 + len(rest)
                    panel.add_patch(
                        Rectangle(corner, width, size - first, fill=False, color=_BOX, linewidth=0.7)
                    )
            panel.set_title(f"{title}, layer {layer + 1}", fontsize=10)
            panel.tick_params(labelsize=8)
            panel.grid(False)
    figure.supxlabel("Token that is read", fontsize=11)
    figure.supylabel("Token that reads", fontsize=11)
    figure.colorbar(image, ax=panels, shrink=0.6, label="Attention, mean over heads")
    return figure


def by_layer(
    panels: Mapping[str, Mapping[str, pd.DataFrame]], label: str, reference: float | None = None
) -> Figure:
    """In each panel, a line for each table: the mean of its `value` in every `layer`, with a 95% band."""
    figure, axes = new_panels(len(panels), 2 + 2.7 * len(panels), 3.6)
    for panel, (title, lines) in zip(axes, panels.items(), strict=True):
        for (name, rows), style in zip(lines.items(), _LINES, strict=False):
            layers = {layer: mean(values) for layer, values in rows.groupby("layer").value}
            value, low, high = np.transpose(list(layers.values()))
            panel.plot(list(layers), value, style, label=name)
            panel.fill_between(list(layers), low, high, alpha=0.25, linewidth=0)
        if reference is not None:
            panel.axhline(reference, color="#222222", linewidth=0.8)
        panel.set(title=title, xlabel="Layer")
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[0].set(ylabel=label, ylim=(0, None))
    legend_above(figure)
    return figure
