"""The figure of the chapter on editing."""

import pandas as pd
from matplotlib.figure import Figure

from ctg_lib.evaluation.statistics import proportion
from ctg_study.length.editing.tables import METHODS, TASKS
from ctg_study.shared.plots import estimates


def outcomes(rows: pd.DataFrame) -> Figure:
    """For each task and method, the share of texts that met the target, and that are usable as well."""
    successes = {"Meets the target": rows.hit, "Meets it and is usable": rows.hit & rows.usable}
    points = [
        {"panel": panel, "series": label, "x": task.capitalize(), **proportion(own)._asdict()}
        for panel, success in successes.items()
        for method, label in reversed(METHODS.items())
        for task in TASKS
        if len(own := success[(rows.task == task) & (rows.method == method)])
    ]
    return estimates(pd.DataFrame(points), "Task", "Texts (%)")
