"""The public `MarkerGen`: the paper's method, with our landing as an optional last stage."""

from dataclasses import dataclass, replace

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing.limits import is_editable
from ctg_lib.errors import InputError
from ctg_lib.landing.search import Landing
from ctg_lib.markergen.planning import plan_instruction, without_shares
from ctg_lib.markergen.stages import PaperMarkerGen


@dataclass(frozen=True)
class MarkerGen(PaperMarkerGen):
    """Plan an answer, draft it, and then rewrite it to length under markers (Yuan et al., 2025).

    Args:
        stages: 3 for the whole method. With 2, the plan is answered under markers at once, and that
            answer is never rewritten.
        markers: The markers of the last stage. Their temperature is used in every stage.
        attempts: The most rewrites to try, which the paper calls T. The closest to the target is kept.
        landing: Our addition. If it is given, the last stage does without markers: our editor brings
            the draft to length and, if it cannot, landing writes the answer. With None, the method is the
            paper's.
    """

    landing: Landing | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.landing, Landing | None):
            raise InputError(f"landing must be Landing(...) or None, not {self.landing!r}")

    @property
    def max_forks(self) -> int:
        return self.landing.forks if self.landing else 1

    def _answer(self, job: Job, plan: str) -> Task[Draft]:
        if not self.landing:
            return super()._answer(job, plan)
        # Landing shares out the words itself, and reads the task from the prompt's last line.
        notes = plan_instruction(without_shares(plan), job.prompt)
        return self.landing(replace(job, prompt=f"{notes}\n\n{job.prompt}", alternatives=1))

    def _align(self, job: Job, draft: Draft, chat: list[str], cached: Context | None) -> Task[Draft]:
        if not self.landing or job.is_met_by(draft):
            return (yield from super()._align(job, draft, chat, cached))
        # The editor imports the parser, which the paper's method does not need.
        from ctg_lib.editing.editor import edit

        if draft.words and is_editable(draft.text):
            draft = yield from edit(replace(job, prompt=draft.text, style={}))
        # A user's text is only ever edited, but the model's own draft can be written again.
        if chat and not job.is_met_by(draft):
            draft = yield from self.landing(replace(job, alternatives=1))
        return job.record_stage("rewrite", draft)
