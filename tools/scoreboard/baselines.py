"""LingGen's claims about its baselines."""

from collections.abc import Iterator, Mapping, Sequence

from ctg_lib.evaluation.statistics import correlation
from ctg_study.shared.recorded import RECORDED
from ctg_study.style.benchmarks import quoted
from ctg_study.style.benchmarks.experiments import load_methods
from ctg_study.style.benchmarks.tables import LABELS
from ctg_study.style.benchmarks.training_records import DISCRIMINATOR, read_training
from ctg_study.style.results import SystemResults
from tools.scoreboard.claims import Claim, Evidence, averaged, tally

_STEERING = ("pplm", "guided", "cold", "mix-match", "bolt", "pilm")
_FINE_TUNED = ("mctune", "ptg")

type Systems = Mapping[str, SystemResults]


def _pair(systems: Systems, baseline: str) -> tuple[SystemResults, SystemResults]:
    """The LingGen to set against a baseline, and the baseline. A fine-tuned one meets its equal budget."""
    return systems[LABELS["linggen" if baseline in _FINE_TUNED else "published"]], systems[LABELS[baseline]]


def _errors(systems: Systems, baselines: Sequence[str]) -> list[Evidence]:
    gaps = {baseline: SystemResults.error_gaps(*_pair(systems, baseline)) for baseline in baselines}
    return [averaged(f"MSE minus that of {LABELS[baseline]}", gap, below=0) for baseline, gap in gaps.items()]


def _misses(systems: Systems, baseline: str, attribute: str) -> Evidence:
    ours, theirs = (system.absolute_errors(attribute, 40) for system in _pair(systems, baseline))
    return averaged(f"miss in {attribute}, minus the baseline's", ours - theirs, below=0)


def claims() -> Iterator[Claim]:
    systems = load_methods(RECORDED / "linggen", settings=False)
    yield Claim(
        "It beats steering (Table 2)", 9, _errors(systems, _STEERING), "The shipped model, of one epoch."
    )
    yield Claim(
        "It beats prompting (Table 2)",
        9,
        _errors(systems, ["prompted"]),
        "Our chat model is 200 times smaller.",
    )
    yield Claim(
        "It beats other fine-tuning (Table 2)",
        9,
        _errors(systems, _FINE_TUNED),
        "Twenty minutes and one seed each. With all 40 attributes set, PTG leads, as in the paper.",
    )
    misses = [
        _misses(systems, baseline, attribute)
        for baseline in (*_STEERING, "prompted", *_FINE_TUNED)
        for attribute in quoted.TABLE_4
    ]
    won, lost = tally(misses)
    pairs = f"{len(misses)} pairs of a baseline and an attribute"
    note = f"Of {pairs}, it wins {won} and loses {lost}, on one seed."
    yield Claim("It misses least on four common attributes (Table 4)", 9, misses, note, is_listed=False)
    yield Claim(
        "It beats prompting on deep structure (Table 5)",
        9,
        [_misses(systems, "prompted", attribute) for attribute in quoted.TABLE_5],
    )
    yield Claim("People find it the most fluent (Table 3)", 9, note="We have no human ratings.")
    checks = read_training(RECORDED / "rivals_validation", DISCRIMINATOR)
    agreement = correlation(checks.estimated, checks.real)
    yield Claim(
        "A discriminator can stand in for the extractor (section 4.2)",
        9,
        [Evidence("correlation of their errors", agreement, len(checks), ".3f", above=0.8)],
        "On real, whole texts. The bar is the paper's own figure.",
    )
