"""Writing several candidates, measuring them, and keeping the closest. This is ours, and suits any method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.errors import InputError, check_whole
from ctg_lib.linggen.sampling import Sample
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import Attribute, measure
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete

MOST_CANDIDATES = 1024
_FORKS, _ROWS = 16, 96  # candidates at a time, for one request and for all
_LOOPING = 0.1  # a share of repeated 4-grams


@dataclass(frozen=True)
class Styled:
    """In raw units. `achieved` lacks any added attribute that has no function to measure it."""

    text: str
    target: dict[str, float]
    achieved: dict[str, float]
    ending: str  # "model", or "limit" if it ran out of tokens
    seed: int

    def table(self) -> pd.DataFrame:
        """Target beside achieved."""
        return pd.DataFrame({"target": self.target, "achieved": self.achieved}).round(2)


def requests_at_once(candidates: int) -> int:
    check_whole("candidates", candidates)
    if candidates > MOST_CANDIDATES:
        raise InputError(f"candidates must be at most {MOST_CANDIDATES}, not {candidates}")
    return _ROWS // min(candidates, _FORKS)


def several(sample: Callable[[], Task[Sample]], candidates: int) -> Task[list[Sample]]:
    samples: list[Sample] = []
    while forks := min(candidates - len(samples), _FORKS):
        samples += yield from together([sample() for _ in range(forks)])
    return samples


def select_best(
    samples: Sequence[Sample],
    targets: Mapping[str, float],
    scaler: Scaler,
    seed: int,
    extra: Mapping[str, Attribute] | None = None,
) -> Styled:
    """First a sound text, then the exact word count if one was set, then the least squared error."""
    achieved = measure([sample.text for sample in samples], extra)
    is_flawed = [
        ending == "limit" or not is_complete(text) or repeated_share(text) > _LOOPING
        for text, ending, _ in samples
    ]
    errors = pd.DataFrame(scaler.squared_errors(scaler.within_reach(targets), achieved), columns=scaler.names)
    is_miscounted = errors.filter(["total_words"]).sum(axis=1) > 0
    *_, best = min(zip(is_flawed, is_miscounted, errors.sum(axis=1), range(len(samples)), strict=True))
    measured = {name: achieved[name].iloc[best].item() for name in targets if name in achieved}
    return Styled(samples[best].text, dict(targets), measured, samples[best].ending, seed)
