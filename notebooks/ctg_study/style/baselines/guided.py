"""Guided Decoding (Glandorf et al., 2025), as LingGen's eqs. 2 to 4 adapt it."""

from dataclasses import dataclass

import numpy as np

from ctg_lib.decoding.scheduler import Task
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_study.style.baselines.job import Batched, StyleJob

_MIN_ERROR = 1e-9


def normalized_scores(errors: np.ndarray) -> np.ndarray:
    """Scale the inverse errors of one step's candidates to [0, 1] (eqs. 3 and 4). Equal errors all get 0."""
    inverse = 1 / np.maximum(errors, _MIN_ERROR)
    return (inverse - inverse.min()) / (np.ptp(inverse) or 1)


@dataclass(frozen=True)
class Guided(Batched):
    """Adds `strength` (λ) times a token's normalised score to its log-probability.

    The candidates are the `choices` likeliest tokens, and the likeliest stop token.
    """

    uses_discriminator = True

    strength: float = 5.0
    choices: int = 16

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        def processor(generated: list[int], log_probs: np.ndarray) -> np.ndarray:
            likeliest = log_probs.argpartition(-self.choices)[-self.choices :].tolist()
            stop = max(text_sampler.stop_tokens, key=log_probs.__getitem__)
            tokens = [token for token in {*likeliest, stop} if log_probs[token] > -np.inf]
            errors = job.errors(
                [generated if token in text_sampler.stop_tokens else [*generated, token] for token in tokens]
            )
            scores = np.full_like(log_probs, -np.inf)
            scores[tokens] = log_probs[tokens] + self.strength * normalized_scores(errors.cpu().numpy())
            return scores

        return job.sample_task(processor)
