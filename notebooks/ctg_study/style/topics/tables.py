"""The tables and the figure of the chapter on style with a topic. Brackets hold 95% intervals."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from ctg_lib.evaluation.statistics import Estimate, proportion
from ctg_study.shared.plots import MARKS, new_figure
from ctg_study.shared.tables import build_table, share_of
from ctg_study.style.results import SystemResults
from ctg_study.style.tables import comparison_table
from ctg_study.style.topics.reading import read_texts

_FEW = 3  # attributes, up to which a user expects every target to be met


def _all_met(system: SystemResults) -> str:
    return f"{proportion(system.all_met(_FEW)):.0%}"


def control_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """Each system's errors, its share of small requests that were met in full, and its perplexity."""
    table = comparison_table(systems, ["n", "MSE", "Plain z-score MSE"])
    table.insert(3, "All met, of 1 or 3", list(map(_all_met, systems.values())))
    return table


def reading_table(systems: Mapping[str, SystemResults], sheet: Path) -> pd.DataFrame:
    """Each system's MSE and time, beside the labels of its texts on a filled-in sheet."""
    verdicts = {"Grammatical": "grammatical", "Meaningful": "meaningful", "On topic": "on_topic"}
    cells = {title: share_of(name) for title, name in (verdicts | {"Cut short": "cut_short"}).items()}
    labels = build_table({label: read_texts(own, sheet) for label, own in systems.items()}, cells)
    measures = {
        "MSE": lambda system: f"{system.error():.2f}",
        "All met, of 1 or 3": _all_met,
        "ms a word": lambda system: f"{system.milliseconds_a_word():.0f}",
    }
    return build_table(systems, measures).join(labels)


def count_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """Each system's MSE at each number of attributes, beside the perplexity of all its texts."""
    counts = sorted(set(next(iter(systems.values())).rows["count"]))
    cells = {f"{n} set": lambda system, n=n: f"{system.error(count=n):.2f}" for n in counts}
    return build_table(systems, cells).join(comparison_table(systems, ["n"]).Perplexity)


def request_table(systems: Mapping[str, SystemResults]) -> pd.DataFrame:
    """How often each system met all the targets of one fixed request, beside its perplexity."""
    table = comparison_table(systems, ["n"])
    table.insert(1, "All met", list(map(_all_met, systems.values())))
    return table


def usable_share(system: SystemResults, sheet: Path) -> Estimate:
    """The share of a system's texts that are grammatical, meaningful, on topic and not cut short."""
    return proportion(read_texts(system, sheet).eval("grammatical & meaningful & on_topic & ~cut_short"))


def control_against_reading(systems: Mapping[str, SystemResults], sheet: Path) -> Figure:
    """A point for each system: its MSE against the share of its texts that pass the whole reading."""
    figure = new_figure(8, 4)
    panel = figure.subplots()
    for (label, system), mark in zip(systems.items(), MARKS + "X", strict=False):
        error, usable = system.error(), 100 * np.array(usable_share(system, sheet))
        xerr, yerr = np.diff(sorted(error))[:, None], np.diff(sorted(usable))[:, None]
        panel.errorbar(error.value, usable[0], yerr, xerr, fmt=mark, markersize=7, linewidth=1, label=label)
    panel.set(xscale="log", xlabel="MSE (lower is better)", ylabel="Texts that pass the reading (%)")
    panel.set_ylim(-3, 103)
    panel.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_locator=NullLocator()
    )
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure
