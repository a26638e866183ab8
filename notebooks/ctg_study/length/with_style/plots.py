"""The figures of the chapter on length and style."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure

from ctg_lib.evaluation.statistics import proportion
from ctg_lib.result import Result
from ctg_study.length.plots import colour_of
from ctg_study.length.tables import by_method
from ctg_study.shared.plots import new_panels


def grade_plot(rows: pd.DataFrame) -> Figure:
    """The grade measured against the one asked for, with a panel for each method."""
    groups = by_method(rows.dropna(subset="grade"))
    figure, panels = new_panels(len(groups), 3.3 * len(groups) + 0.5, 3.5, sharex=True)
    ends = np.array([rows.grade.min() - 0.5, rows.grade.max() + 0.5])
    for panel, (label, group) in zip(panels, groups.items(), strict=True):
        panel.fill_between(ends, ends - 1, ends + 1, color="#dddddd")
        colour = colour_of(group.method.iloc[0])
        panel.scatter(
            group.grade, group.grade_achieved, s=22, alpha=0.75, color=colour, linewidth=0, zorder=3
        )
        within = proportion((group.grade_achieved - group.grade).abs() <= 1)
        panel.set_title(f"{label}\n{within:.0%} within one grade, n = {len(group)}", fontsize=10)
        panel.set(xlabel="Grade asked for", xlim=ends)
    panels[0].set_ylabel("Grade measured")
    return figure


def side_by_side(results: Sequence[Result]) -> HTML:
    """Several results, shown as one output."""
    return HTML("".join(result._repr_html_() for result in results))
