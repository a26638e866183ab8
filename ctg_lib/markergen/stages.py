"""MarkerGen's three stages (Yuan et al., 2025, section 3.2): plan, draft, and rewrite under markers."""

from dataclasses import dataclass, field

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError, check_whole
from ctg_lib.markergen.markers import Markers, make_marker_filter
from ctg_lib.markergen.planning import make_plan, with_plan
from ctg_lib.markergen.prompts import plain_message, templates_for

_ANALYSIS_TOKENS = 60


@dataclass(frozen=True)
class PaperMarkerGen(Method):
    """MarkerGen exactly as published. `ctg_lib.MarkerGen` extends it, and explains its fields."""

    stages: int = 3
    markers: Markers = field(default_factory=Markers)
    attempts: int = 2

    needs_continuation = True
    can_rewrite = True

    def __post_init__(self) -> None:
        if self.stages not in (2, 3):
            raise InputError(f"stages must be 2 or 3, not {self.stages!r}")
        check_whole("attempts", self.attempts)
        if not isinstance(self.markers, Markers):
            raise InputError(f"markers must be Markers(...), not {self.markers!r}")

    def __call__(self, job: Job) -> Task[Draft]:
        templates, sampler = templates_for(job.prompt), Sampler(self.markers.temperature)
        plan = yield from make_plan(job, sampler)
        if self.stages == 2:
            return job.record_stage("answer", (yield from self._answer(job, plan)))
        message = f"{with_plan(job.prompt, plan)} {templates.fill(templates.draft, job.target)}"
        start = job.begin(message, make_marker_filter(job.prompt))
        draft = job.record_stage("draft", (yield from sample_answer(job, start, sampler, is_final=False)))
        return (yield from self._align(job, draft, [message, draft.text], draft.context))

    def rewrite(self, job: Job) -> Task[Draft]:
        """Run stage three alone, on the text that is the job's prompt."""
        return self._align(job, job.draft_from_text(job.prompt, "model"), [], None)

    def _answer(self, job: Job, plan: str) -> Task[Draft]:
        """The second of two stages: answer the plan under markers."""
        message = self.markers.explained(plain_message(with_plan(job.prompt, plan), job.target), job.prompt)
        return self.markers.write(job, job.begin(message, self.markers.marker_filter(job.prompt)))

    def _align(self, job: Job, draft: Draft, chat: list[str], cached: Context | None) -> Task[Draft]:
        """Stage three: analyse how the draft misses its length, and rewrite it under markers.

        If the model wrote the draft, `chat` holds the turns that led to it and `cached` their context.
        """
        if job.is_met_by(draft):
            return draft
        templates, sampler = templates_for(job.prompt), Sampler(self.markers.temperature)
        question = templates.describe_miss(templates.analyse, job.target, draft.words)
        turns = [*chat, question] if chat else [f"{draft.text}\n\n{question}"]
        start = job.empty_draft(job.chat_context(turns, reusing=cached))
        analysis = yield from sample_answer(job, start, sampler, is_final=False, ceiling=_ANALYSIS_TOKENS)
        job.record_stage("analysis", analysis)
        # A turn of its own, so that the counter starts at the rewrite.
        instruction = self._rewrite_instruction(job, is_own_draft=bool(chat))
        context = job.chat_context([*turns, analysis.text, instruction], reusing=analysis.context)
        start = job.empty_draft(context, self.markers.marker_filter(job.prompt))
        for _ in range(self.attempts):
            attempt = job.record_stage("rewrite", (yield from self.markers.write(job, start, is_final=False)))
            draft = job.closest(attempt, draft)
            if job.is_met_by(draft):
                break
        return draft

    def _rewrite_instruction(self, job: Job, is_own_draft: bool) -> str:
        """The message that asks for the rewrite.

        It repeats the task, or a small model would take "the text" to mean this message.
        """
        templates = templates_for(job.prompt)
        if not is_own_draft:
            return self.markers.explained(templates.fill(templates.rewrite, job.target), job.prompt)
        task = job.prompt.strip().rpartition("\n\n")[2]
        return "\n\n".join(
            [templates.counters[self.markers.form], task, templates.fill(templates.again, job.target)]
        )
