"""Best-of-n sampling: write several candidates, measure them, and keep the closest to the targets.

This is ours, and LingGen and its baselines share it.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ctg_lib.decoding.sampler import item_seed
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.errors import InputError, check_whole
from ctg_lib.linggen.sampling import Sample
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import Attribute, measure
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete

MAX_CANDIDATES = 1024
MAX_REQUEST_ROWS, _MAX_BATCH_ROWS = 16, 96  # candidates at a time, for one request and for all
_MAX_REPEATED_SHARE = 0.1  # of 4-grams; above it, a text is looping


@dataclass(frozen=True)
class Styled:
    """A text written to attribute targets. All values are in the attributes' own units.

    Attributes:
        text: The text.
        target: The value that was asked for, for each attribute that was set.
        achieved: The text's measured value for each of those attributes. An attribute that you added is
            missing if no function was given to measure it.
        ending: `"model"` if the model ended the text, or `"limit"` if it ran out of tokens.
        seed: This text's own seed. Pass it to `LingGen.generate` to repeat the request alone.
        prompt: What the model was asked to write: your prompt, or the one that it picked. It is empty for a
            model that takes none.
    """

    text: str
    target: dict[str, float]
    achieved: dict[str, float]
    ending: str
    seed: int
    prompt: str = ""

    def table(self) -> pd.DataFrame:
        """A row for each attribute that was set, with the columns `target` and `achieved`."""
        return pd.DataFrame({"target": self.target, "achieved": self.achieved}).round(2)


def requests_per_batch(candidates: int) -> int:
    """How many requests to sample side by side, when each has that many candidates."""
    return _MAX_BATCH_ROWS // min(candidates, MAX_REQUEST_ROWS)


def request_seeds(requests: int, candidates: int, seed: int, ids: Sequence[str] | None) -> list[int]:
    """Check the options of a batch of so many requests, and return the seed of each."""
    check_whole("seed", seed, minimum=0)
    check_whole("candidates", candidates)
    if candidates > MAX_CANDIDATES:
        raise InputError(f"candidates must be at most {MAX_CANDIDATES}, not {candidates}")
    if ids is not None and len(ids) != requests:
        raise InputError(f"there are {len(ids)} ids for {requests} requests: give one for each")
    return [item_seed(seed, index, ids[index] if ids else "") for index in range(requests)]


def best_of_n(
    prepare: Callable[[dict[str, float], random.Random, str], Callable[[], Task[Sample]]],
    requests: Sequence[Mapping[str, float]],
    scaler: Scaler,
    candidates: int,
    seed: int,
    ids: Sequence[str] | None,
    extra: Mapping[str, Attribute] | None = None,
) -> Iterator[Task[Styled]]:
    """A task for each request, which samples its candidates and returns the best.

    `prepare` is called once for a request, with its targets, its own seeded generator and its id.
    It returns the function that starts one sample. The rest are as in `LingGen.generate_each`.
    """
    seeds = request_seeds(len(requests), candidates, seed, ids)

    def task(index: int) -> Task[Styled]:
        targets, id = dict(requests[index]), ids[index] if ids else ""
        sample = prepare(targets, random.Random(seeds[index]), id)
        samples: list[Sample] = []
        while rows := min(candidates - len(samples), MAX_REQUEST_ROWS):
            samples += yield from together([sample() for _ in range(rows)])
        return select_best(samples, targets, scaler, seeds[index], extra)

    return map(task, range(len(requests)))


def select_best(
    samples: Sequence[Sample],
    targets: Mapping[str, float],
    scaler: Scaler,
    seed: int,
    extra: Mapping[str, Attribute] | None = None,
) -> Styled:
    """Measure the samples, and return the best.

    A complete text that does not loop is preferred first, then one with the exact word count if that was
    set, and then the one with the least squared error.
    """
    achieved = measure([sample.text for sample in samples], extra)
    is_flawed = [
        ending == "limit" or not is_complete(text) or repeated_share(text) > _MAX_REPEATED_SHARE
        for text, ending, _ in samples
    ]
    errors = pd.DataFrame(scaler.squared_errors(scaler.clip_targets(targets), achieved), columns=scaler.names)
    is_miscounted = errors.filter(["total_words"]).sum(axis=1) > 0
    *_, best = min(zip(is_flawed, is_miscounted, errors.sum(axis=1), range(len(samples)), strict=True))
    measured = {name: achieved[name].iloc[best].item() for name in targets if name in achieved}
    return Styled(samples[best].text, dict(targets), measured, samples[best].ending, seed)
