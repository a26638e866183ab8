"""Hard truncation: an exact count, even if it falls in the middle of a sentence."""

from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.markergen.prompts import plain_message


def _cut_at_target(job: Job, draft: Draft) -> Draft | None:
    return draft.finish("cut") if draft.words >= job.target.aim else None


@dataclass(frozen=True)
class Truncate(Method):
    """Forbid the model to stop, and cut it off after word N."""

    temperature: float = 0.5

    needs_continuation = True

    def __call__(self, job: Job) -> Task[Draft]:
        draft = job.begin(plain_message(job.prompt, job.target))
        return sample_answer(job, draft, Sampler(self.temperature), _cut_at_target, may_stop=False)
