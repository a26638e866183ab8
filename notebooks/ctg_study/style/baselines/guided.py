"""Guided Decoding (Glandorf et al., 2025), as LingGen's eqs. 2 to 4 adapt it."""

from dataclasses import dataclass

import numpy as np

from ctg_lib.decoding.scheduler import Task
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_study.style.baselines.job import Batched, StyleJob

_LEAST_ERROR = 1e-9


def normalized_scores(errors: np.ndarray) -> np.ndarray:
    """Eqs. 3 and 4, over the candidates of one step. Equal candidates get no favour."""
    inverse = 1 / np.maximum(errors, _LEAST_ERROR)
    return (inverse - inverse.min()) / (np.ptp(inverse) or 1)


@dataclass(frozen=True)
class Guided(Batched):
    """`strength` is λ. The candidates are the likeliest tokens and the likeliest way to stop."""

    strength: float = 5.0
    choices: int = 16

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        def processor(written: list[int], log_probs: np.ndarray) -> np.ndarray:
            likeliest = log_probs.argpartition(-self.choices)[-self.choices :].tolist()
            stop = max(text_sampler.stop_tokens, key=log_probs.__getitem__)
            tokens = [token for token in {*likeliest, stop} if log_probs[token] > -np.inf]
            errors = job.errors(
                [written if token in text_sampler.stop_tokens else [*written, token] for token in tokens]
            )
            scores = np.full_like(log_probs, -np.inf)
            scores[tokens] = log_probs[tokens] + self.strength * normalized_scores(errors.cpu().numpy())
            return scores

        return job.sample_task(processor)
