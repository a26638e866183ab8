"""The headline figures, by the name of each one's file."""

from matplotlib.figure import Figure

from ctg_study.length.comparison import load_comparison
from ctg_study.length.with_style import tables as steering_study
from ctg_study.shared import plots
from ctg_study.shared.recorded import RECORDED


def headline_figures() -> dict[str, Figure]:
    lengths = load_comparison(RECORDED / "landing").query("method in ['plain', 'markers', 'landing']")
    grades = steering_study.with_grades(load_comparison(RECORDED / "steering"))
    return {
        "headline.png": plots.asked_against_written(lengths),
        "headline_style.png": steering_study.grade_plot(grades),
    }
