"""Figures of length methods, for chapters 2 and 4."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from ctg_lib.evaluation.statistics import proportion
from ctg_study.length.tables import by_method
from ctg_study.shared.plots import PALETTE, new_figure, new_panels

_COLOURS = {
    "landing": PALETTE[0],
    "markers": PALETTE[1],
    "landing-markers": PALETTE[2],
    "truncate": PALETTE[4],
}
_NEUTRAL = "#666666"


def colour_of(method: str) -> str | tuple[float, float, float]:
    """A method's colour, which is the same in every figure."""
    return _COLOURS.get(method, _NEUTRAL)


def asked_against_written(rows: pd.DataFrame) -> Figure:
    """A panel for each method and a dot for each text. Exact texts lie on the diagonal."""
    groups = by_method(rows[rows.method != "free"])
    figure, panels = new_panels(len(groups), 2.7 * len(groups) + 0.5, 3.3, sharex=True)
    for panel, (label, group) in zip(panels, groups.items(), strict=True):
        colour = colour_of(group.method.iloc[0])
        panel.scatter(
            group.aim, group.words.clip(lower=1), s=16, alpha=0.75, color=colour, linewidth=0, zorder=3
        )
        panel.set(xscale="log", yscale="log", xlabel="Words asked for")
        panel.axline((10, 10), (100, 100), color="#222222", linewidth=0.6)
        panel.set_title(
            f"{label}\n{proportion(group.on_target):.0%} on target, n = {len(group)}", fontsize=10
        )
    for axis in (panels[0].xaxis, panels[0].yaxis):
        low, high = axis.get_view_interval()
        axis.set_ticks([tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000) if low <= tick <= high])
        axis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
        axis.set_minor_locator(NullLocator())
    panels[0].set_ylabel("Words written")
    return figure


def marker_positions(schedules: Mapping[str, Sequence[int]]) -> Figure:
    """A row of strokes for each schedule, at the word counts where it puts a marker."""
    figure = new_figure(7.5, 0.9 + 0.5 * len(schedules))
    panel = figure.subplots()
    panel.eventplot(list(schedules.values()), colors=PALETTE[: len(schedules)], linelengths=0.6)
    panel.set(
        yticks=range(len(schedules)), yticklabels=list(schedules), xlabel="Words written", xlim=(0, None)
    )
    panel.grid(False)
    return figure


def endings(candidates: pd.DataFrame, aim: int) -> Figure:
    """Each candidate's length against its stop probability."""
    figure = new_figure(6.5, 3.2)
    panel = figure.subplots()
    panel.axvline(aim, color="#222222", linewidth=0.8, label=f"target, {aim} words")
    panel.scatter(
        candidates.words, candidates.stop_probability, alpha=0.7, label=f"candidate, n = {len(candidates)}"
    )
    panel.set(xlabel="Words in the text", ylabel="P(stop) after it", ylim=(-0.05, 1.05))
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure
