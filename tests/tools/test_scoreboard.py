import pytest

from ctg_lib.evaluation.statistics import Estimate
from tools.scoreboard.claims import Claim, Evidence
from tools.scoreboard.page import PAGE, scoreboard

HIGH, WIDE = Estimate(3, 2, 4), Estimate(3, 0, 6)


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ([Evidence("", HIGH, 20, above=1), Evidence("", HIGH, 20, below=5)], "holds"),
        ([Evidence("", HIGH, 20, below=1), Evidence("", WIDE, 20, above=1)], "fails"),
        ([Evidence("", HIGH, 20, above=5)], "fails"),
        ([Evidence("", HIGH, 20, above=1), Evidence("", WIDE, 20, above=1)], "cannot be told"),
        ([Evidence("", HIGH, 7, above=1)], "cannot be told"),
        ([], "not run"),
    ],
)
def test_verdicts(evidence, verdict):
    assert Claim("It works", 1, evidence).verdict == verdict


def test_the_page_is_that_of_the_records():
    assert PAGE.read_text("utf-8") == scoreboard(), "run python -m tools.scoreboard"
