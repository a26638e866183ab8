"""The rule that says whether a paper's claim holds."""

from collections.abc import Sequence

from ctg_lib.evaluation.statistics import Estimate

HOLDS, FAILS, UNTOLD = "holds", "fails", "cannot be told"
_FEWEST_ITEMS = 8  # a bootstrap over fewer is too narrow to rule on


def verdict_of(margins: Sequence[tuple[Estimate, int]]) -> str:
    """Rule on a claim from its margins, each with its n.

    It holds if every interval lies above 0, and fails if any lies below.
    """
    ruled = [margin for margin, items in margins if items >= _FEWEST_ITEMS]
    if any(estimate.high < 0 for estimate in ruled):
        return FAILS
    return HOLDS if len(ruled) == len(margins) and all(estimate.low > 0 for estimate in ruled) else UNTOLD
