"""The headline figures, by the name of each one's file."""

from matplotlib.figure import Figure

from ctg_study.length.comparison import load_comparison
from ctg_study.length.plots import asked_against_written
from ctg_study.length.with_style.measures import with_grades
from ctg_study.length.with_style.plots import grade_plot
from ctg_study.shared.recorded import RECORDED


def headline_figures() -> dict[str, Figure]:
    lengths = load_comparison(RECORDED / "landing")
    grades = with_grades(load_comparison(RECORDED / "steering"))
    return {
        "headline.png": asked_against_written(lengths),
        "headline_style.png": grade_plot(grades),
    }
