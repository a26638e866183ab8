"""Baselines that only prompt the model."""

from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.markergen.prompts import plain_message


@dataclass(frozen=True)
class Plain(Method):
    """State the length in the prompt."""

    temperature: float = 0.5

    def __call__(self, job: Job) -> Task[Draft]:
        draft = job.begin(plain_message(job.prompt, job.target))
        return sample_answer(job, draft, Sampler(self.temperature))


@dataclass(frozen=True)
class Free(Method):
    """Say nothing of length, to show how the model writes when it is left alone."""

    temperature: float = 0.5

    def __call__(self, job: Job) -> Task[Draft]:
        return sample_answer(job, job.begin(job.prompt), Sampler(self.temperature))
