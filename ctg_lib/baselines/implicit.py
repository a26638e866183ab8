"""The MarkerGen paper's baseline: plan, then write, with no markers."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job, Usage
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.markergen.markers import make_marker_filter
from ctg_lib.markergen.planning import make_plan, with_plan
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.markergen.stages import PaperMarkerGen
from ctg_lib.text.targets import Target


def best_within(job: Job, sampler: Sampler, budget: int) -> Task[Draft]:
    """Answer one plan until more than `budget` tokens are spent, and keep the closest answer."""
    planned = with_plan(job.prompt, (yield from make_plan(job, sampler)))
    # The filter removes the plan's shares, such as "(80 words)", if the model copies them.
    start = job.begin(plain_message(planned, job.target), make_marker_filter(job.prompt))
    best = None
    while best is None or (job.usage.output <= budget and start.has_room):
        answer = job.record_stage("answer", (yield from sample_answer(job, start, sampler, is_final=False)))
        best = job.closest(best or answer, answer)
    return best


@dataclass(frozen=True)
class Planned(Method):
    """Make a plan, and answer it once."""

    temperature: float = 0.5

    def __call__(self, job: Job) -> Task[Draft]:
        return best_within(job, Sampler(self.temperature), budget=0)


@dataclass(frozen=True)
class Implicit(Method):
    """Answer one plan until MarkerGen's token cost is passed, and keep the closest answer.

    To learn that budget, MarkerGen is run first without being charged, unless `costs` has it.
    """

    temperature: float = 0.5
    costs: Mapping[tuple[str, Target], int] = field(default_factory=dict, repr=False)

    needs_continuation = True

    def __call__(self, job: Job) -> Task[Draft]:
        budget = self.costs.get((job.prompt, job.target))
        if budget is None:
            markergen_job = replace(job, rng=copy.copy(job.rng), usage=Usage(), stages=[])
            yield from PaperMarkerGen()(markergen_job)
            budget, job.usage.seconds = markergen_job.usage.output, 0.0
        return (yield from best_within(job, Sampler(self.temperature), budget))
