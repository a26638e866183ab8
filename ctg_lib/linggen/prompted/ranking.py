"""Choosing among candidates for the reader as well as for the targets, with landing's rewards."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import regex

from ctg_lib.decoding.job import Job
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import total_reward
from ctg_lib.landing.rewards.content import Coverage, Echo
from ctg_lib.landing.rewards.fluency import Fluency
from ctg_lib.landing.rewards.length import Ending
from ctg_lib.landing.rewards.repetition import Repetition
from ctg_lib.linggen.prompted import config
from ctg_lib.linggen.scaler import Scaler

_TASK_TALK = regex.compile(r"^(?:sure|certainly)\b|\bsentences?\b|\bsimple words\b", regex.IGNORECASE)


class InstructionEcho(Echo):
    """`Echo`, and a penalty for answering the instruction that we add to the prompt, which no reader sees."""

    def prefix(self, job: Job, text: str) -> float:
        asides = (own.casefold().removesuffix("s") for own in _TASK_TALK.findall(text))
        return super().prefix(job, text) - any(own not in job.prompt.casefold() for own in asides)


REWARDS = (
    Fluency(config.FLUENCY_WEIGHT),
    Ending(),
    Repetition(),
    Coverage(),
    InstructionEcho(config.ECHO_WEIGHT),
)


def target_rewards(targets: Mapping[str, float], achieved: pd.DataFrame, scaler: Scaler) -> np.ndarray:
    """The reward of each row of `achieved` for coming close to the targets, and for meeting them."""
    wanted = scaler.clip_targets(targets)
    errors, misses = scaler.squared_errors(wanted, achieved), scaler.misses(wanted, achieved)
    measured = np.maximum((~np.isnan(errors)).sum(axis=1), 1)
    return -(
        config.ERROR_WEIGHT * np.nansum(errors, axis=1) / measured
        + config.MISS_PENALTY * misses.any(axis=1)
        + config.LENGTH_PENALTY * misses[:, scaler.names.index("total_words")]
    )


def best_index(
    job: Job,
    candidates: Sequence[Candidate],
    targets: Mapping[str, float],
    achieved: pd.DataFrame,
    scaler: Scaler,
) -> int:
    """The index of the candidate with the highest reward. One that ran out of tokens ranks last."""
    rewards = target_rewards(targets, achieved, scaler) + [
        total_reward(REWARDS, job, own) for own in candidates
    ]
    return max(range(len(candidates)), key=lambda at: (candidates[at].origin.ending != "limit", rewards[at]))
