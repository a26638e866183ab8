"""The rewards for reading well, as the model itself judges it."""

from dataclasses import dataclass

import numpy as np

from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward


@dataclass(frozen=True)
class Fluency(Reward):
    """The text's log-probability, scaled to the target length, less a penalty for each surprising token."""

    weight: float = config.FLUENCY_WEIGHT

    def complete(self, job: Job, candidate: Candidate) -> float:
        earlier = candidate.opening.words
        scale = (job.target.aim - earlier) / max(candidate.words - earlier, 1)
        surprise = np.maximum(config.SURPRISING_LOG_PROB - candidate.log_probs, 0).sum()
        return float(scale * candidate.log_probs.sum() - config.SURPRISE_PENALTY * surprise)


@dataclass(frozen=True)
class Cohesion(Reward):
    """Minus what the splices have cost: how much less likely each makes the words that follow it."""

    weight: float = config.COHESION_WEIGHT

    def complete(self, job: Job, candidate: Candidate) -> float:
        return -candidate.seam_loss
