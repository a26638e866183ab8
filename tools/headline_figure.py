"""Draw the figure of the README and the introduction from the recorded run."""

from ctg_lib.study import plots
from ctg_lib.study.comparison import RECORDED, load_comparison

if __name__ == "__main__":
    rows = load_comparison(RECORDED / "landing").query("method in ['plain', 'markers', 'landing']")
    plots.asked_against_written(rows).savefig(RECORDED.parent / "figures" / "headline.png")
