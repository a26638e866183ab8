"""Baselines that neither steer nor train: the base model, and lookups in the corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ctg_lib.decoding.scheduler import Task
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_study.style.baselines.job import Baseline, Batched, StyleJob


@dataclass(frozen=True)
class Base(Batched):
    """Samples from the base model, which is told nothing of the targets."""

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        return job.sample_task()


def _nearest(job: StyleJob, targets: pd.DataFrame) -> str:
    """The training text with the least squared error against a row of targets."""
    errors = job.kit.scaler.squared_errors(targets, job.kit.training)
    return job.kit.training.text.iloc[np.nansum(errors, axis=1).argmin()]


@dataclass(frozen=True)
class Nearest(Baseline):
    """The training text that measures closest to the targets."""

    quotes = True

    def __call__(self, job: StyleJob) -> str:
        return _nearest(job, pd.DataFrame([job.targets]))


@dataclass(frozen=True)
class Typical(Baseline):
    """The training text nearest the mean, whatever is asked."""

    quotes = True

    def __call__(self, job: StyleJob) -> str:
        return _nearest(job, pd.DataFrame([job.kit.scaler.mean], columns=job.kit.scaler.names))


@dataclass(frozen=True)
class Reference(Baseline):
    """The text that the targets were measured on. A request's id begins with its id."""

    quotes = True

    texts: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __call__(self, job: StyleJob) -> str:
        return self.texts[job.id.partition("/")[0]]
