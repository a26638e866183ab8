"""python -m tools.scoreboard, after a new recorded run."""

from tools.scoreboard.figures import headline_figures
from tools.scoreboard.page import PAGE, scoreboard

for name, figure in headline_figures().items():
    figure.savefig(PAGE.parent / "figures" / name)
PAGE.write_text(scoreboard(), encoding="utf-8", newline="\n")
