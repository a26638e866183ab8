"""A claim, its evidence, and the rule that turns one into a verdict on the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from ctg_lib.evaluation.statistics import Estimate, mean
from ctg_study.shared.verdicts import verdict_of

NOT_RUN = "not run"


class Evidence(NamedTuple):
    """An estimate from `n` items, which a claim says lies `above` one value, or `below` one."""

    label: str
    estimate: Estimate
    n: int
    spec: str = "+.2f"
    above: float | None = None
    below: float | None = None

    @property
    def margin(self) -> Estimate:
        """The estimate's distance from the claim's bound, which is positive where the claim is right."""
        value, low, high = self.estimate
        if self.above is not None:
            return Estimate(value - self.above, low - self.above, high - self.above)
        assert self.below is not None
        return Estimate(self.below - value, self.below - high, self.below - low)

    def __str__(self) -> str:
        side = f"> {self.above:g}" if self.above is not None else f"< {self.below:g}"
        parts = (f"({side}):", f"{self.estimate:{self.spec}},", f"n = {self.n}")
        return " ".join([self.label, *(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)])


def averaged(label: str, values: pd.Series, spec: str = "+.2f", **side: float) -> Evidence:
    """Evidence from the mean of a value for each item."""
    return Evidence(label, mean(values.dropna()), int(values.count()), spec, **side)


def tally(evidence: Sequence[Evidence]) -> tuple[int, int]:
    """How many intervals lie wholly on the claim's side, and how many on the other."""
    return sum(one.margin.low > 0 for one in evidence), sum(one.margin.high < 0 for one in evidence)


@dataclass(frozen=True)
class Claim:
    """A paper's claim, the number of the chapter that tests it, and the evidence on it."""

    text: str
    chapter: int
    evidence: Sequence[Evidence] = ()
    note: str = ""
    is_listed: bool = True  # False if the evidence is too long for the page, and the note sums it up

    @property
    def verdict(self) -> str:
        return verdict_of([(one.margin, one.n) for one in self.evidence]) if self.evidence else NOT_RUN
