"""No control: the levels that any method has to beat."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ctg_lib.decoding.scheduler import Task
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_study.style.baselines.job import Batched, StyleJob


@dataclass(frozen=True)
class Base(Batched):
    """The base model, told nothing."""

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        return job.sample_task()


class Quoting:
    """Answers with a text of the corpus, which a record must therefore leave out."""


def _nearest(job: StyleJob, wanted: pd.DataFrame) -> str:
    errors = job.kit.scaler.squared_errors(wanted, job.kit.training)
    return job.kit.training.text.iloc[np.nansum(errors, axis=1).argmin()]


@dataclass(frozen=True)
class Nearest(Quoting):
    """The training text that measures closest to the targets."""

    def __call__(self, job: StyleJob) -> str:
        return _nearest(job, pd.DataFrame([job.targets]))


@dataclass(frozen=True)
class Typical(Quoting):
    """The training text nearest the mean, whatever is asked."""

    def __call__(self, job: StyleJob) -> str:
        return _nearest(job, pd.DataFrame([job.kit.scaler.mean], columns=job.kit.scaler.names))


@dataclass(frozen=True)
class Reference(Quoting):
    """The text that the targets were measured on. A request's id begins with its id."""

    texts: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __call__(self, job: StyleJob) -> str:
        return self.texts[job.id.partition("/")[0]]
