"""LingGen's claims about its own parts, each tested on models that had ten minutes of training."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from ctg_lib.evaluation.statistics import Estimate
from ctg_study.shared.recorded import RECORDED
from ctg_study.style.benchmarks.ablations import load_ablation
from ctg_study.style.results import SystemResults
from tools.scoreboard.claims import Claim, Evidence

_ABLATIONS = RECORDED / "ablations"


@cache
def _seed_range() -> float:
    """The range of the MSE over trainings that differ only in their seed."""
    return float(np.ptp([system.error().value for system in load_ablation(_ABLATIONS, "seeds").values()]))


def _gap(system: SystemResults, other: SystemResults, count: int | None = None) -> tuple[Estimate, int]:
    """The difference in MSE and its n. Resampling ignores a training's seed, so its range is added."""
    value, low, high = system.error_against(other, count)
    return Estimate(value, low - _seed_range(), high + _seed_range()), len(other.references)


def _beats(systems: Mapping[str, SystemResults], name: str) -> list[Evidence]:
    return [
        Evidence(f"MSE of {name} minus {other}", *_gap(systems[name], systems[other]), below=0)
        for other in systems
        if other != name
    ]


def _shapes() -> Iterator[Claim]:
    small, usual, large = (SystemResults(RECORDED / "masking", f"b-{b}") for b in (1, 5, 20))
    yield Claim(
        "Hiding many attributes, with a small shape b, harms accuracy (appendix F)",
        7,
        [Evidence("MSE at b = 1 minus b = 5", *_gap(small, usual), above=0)],
        f"Here and in the next four claims, each model trained for ten minutes, and intervals are widened by "
        f"{_seed_range():.2f}, the range of three seeds.",
    )
    yield Claim(
        "Hiding few, with a large b, harms robustness (appendix F)",
        7,
        [Evidence("MSE on one attribute, b = 20 minus b = 5", *_gap(large, usual, 1), above=0)],
    )


def claims() -> Iterator[Claim]:
    masks, family, sites = (load_ablation(_ABLATIONS, name) for name in ("masking", "family", "injection"))
    yield from _shapes()
    yield Claim("P-masking beats other masks (Table 10)", 9, _beats(masks, "bos-pareto"))
    yield Claim(
        "It does so on other base models too (Table 11)", 9, _beats(family, "other-pareto"), "On Pythia-70M."
    )
    evidence = []
    for mask in ("pareto", "none"):
        evidence += _beats({name: sites[name] for name in sites if name.endswith(mask)}, f"bos-{mask}")
    yield Claim("The start token is the best place for the vector (Table 12)", 9, evidence)
