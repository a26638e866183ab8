"""Count, then revise (Retkowski and Waibel, 2024): the model learns its count only between turns."""

from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.method import Method
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.markergen.prompts import in_characters, plain_message, templates_for
from ctg_lib.text.counting import count_characters


@dataclass(frozen=True)
class Revise(Method):
    """Tell the model how long its best answer is, and ask again, up to `revisions` times."""

    revisions: int = 3
    temperature: float = 0.5

    can_rewrite = True

    def __call__(self, job: Job) -> Task[Draft]:
        message = plain_message(job.prompt, job.target)
        start = job.begin(message)
        answer = yield from sample_answer(job, start, Sampler(self.temperature), is_final=False)
        return (yield from self._revise(job, message, job.record_stage("answer", answer)))

    def rewrite(self, job: Job) -> Task[Draft]:
        """Revise the job's text as if it were the model's first answer."""
        return self._revise(job, templates_for(job.prompt).anything, job.draft_from_text(job.prompt, "model"))

    def _revise(self, job: Job, message: str, best: Draft) -> Task[Draft]:
        templates, sampler = templates_for(job.prompt), Sampler(self.temperature)
        for _ in range(self.revisions):
            if job.is_met_by(best):
                break
            report = templates.describe_miss(templates.revise, job.target, best.words)
            if job.chars and job.chars.miss(count_characters(best.text)):
                report = in_characters(
                    templates.describe_miss(templates.revise, job.chars, count_characters(best.text))
                )
            turns = [message, best.text, report]
            start = job.empty_draft(job.chat_context(turns, reusing=best.context))
            revision = job.record_stage(
                "revision", (yield from sample_answer(job, start, sampler, is_final=False))
            )
            best = job.closest(best, revision)
        return best
