"""Reading a baseline's scores along a given text, so that a version built by hand can be checked."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import run
from ctg_study.style.baselines.job import Batched, StyleJob


@dataclass(frozen=True)
class _ForcedSampler(Sampler):
    """Draws the given `tokens` in order, and keeps the scores that it was offered at each step."""

    tokens: Sequence[int] = ()
    scores: list[np.ndarray] = field(default_factory=list)

    def draw(self, log_probs: np.ndarray, rng: random.Random, banned: Collection[int] = ()) -> int:
        self.scores.append(log_probs)
        return self.tokens[len(self.scores) - 1]


def replay_scores(
    method: Batched, job: StyleJob, tokens: Sequence[int], next_log_probs: Callable[[list[int]], np.ndarray]
) -> np.ndarray:
    """Make a method write `tokens` and stop, and return the scores that it would have sampled from.

    Args:
        method: A baseline that samples from left to right.
        job: The request that it is steered towards.
        tokens: The text, without a start token or a stop token.
        next_log_probs: Maps the tokens so far to the next token's log-probabilities, in place of the model.

    Returns:
        An array of (len(tokens) + 1, vocabulary), whose row n holds the scores after the first n tokens.
    """
    sampler = _ForcedSampler(tokens=[*tokens, job.kit.end_token])

    def predict(contexts: Sequence[Context]) -> np.ndarray:
        return next_log_probs([prefix.token for prefix in contexts[0].lineage()[1:]])[None]

    run(predict, [method.task(replace(job, sampler=sampler), method.text_sampler(job.kit))])
    return np.stack(sampler.scores)
