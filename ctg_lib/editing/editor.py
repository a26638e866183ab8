"""The editor: it gathers the edits that a job allows, has the planner choose, and delivers the text."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import batched

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing import config
from ctg_lib.editing.edits import LOSSY, Edit, changes_of
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.offers import is_allowed, kept_share, miss, rule_edits
from ctg_lib.editing.planner import Plan, Planner, is_near_enough
from ctg_lib.editing.proposals.explanations import explanations
from ctg_lib.editing.proposals.rewordings import Direction, rewordings
from ctg_lib.editing.protection import Protection
from ctg_lib.editing.style_effects import drift_of
from ctg_lib.text.attributes.names import GRADES
from ctg_lib.text.changes import Change, apply_changes, compose
from ctg_lib.text.counting import RunningCount


def edit(job: Job) -> Task[Draft]:
    """Bring the job's text to its length and style, or as close as safe edits can."""
    source, end = job.prompt, len(job.prompt.rstrip())
    changes = [Change(end, len(source), "")] if end < len(source) else []
    for number in range(config.STYLE_PASSES if job.style else 1):
        text = apply_changes(source, changes)
        own = replace(job, prompt=text, instruction=job.instruction * (number == 0))
        if own.instruction or miss(job, text) or not is_near_enough(drift_of(job, text)):
            plan = yield from _plan(own, asks_model=number == 0)
            changes = compose(source, changes, changes_of(text, plan.edits))
    job.changes, text = changes, apply_changes(source, changes)
    empty = job.draft_from_text("", "model" if text == source.rstrip() else "landed")
    return replace(empty, text=text, running_count=RunningCount(job.counter).add(text))


def _plan(job: Job, asks_model: bool) -> Task[Plan]:
    """Plan with the rules' edits, and then ask the model for rewordings for as long as they help."""
    manuscript = Manuscript.parse(job.prompt, job.keep)
    planner = Planner(job, manuscript)

    def offer(edits: Iterable[Edit]) -> None:
        planner.offer(own for own in edits if is_allowed(job, manuscript, own))

    offer(rule_edits(job, manuscript))
    if asks_model and (grade := _grade_to_explain_for(job)) is not None:
        offer((yield from explanations(job, manuscript, grade)))
    plan = yield from planner.plan()
    for batch in batched(_to_reword(job, manuscript, plan) if asks_model else (), config.SENTENCES_AT_ONCE):
        if not job.instruction and _is_finished(job, plan):
            break
        offer(found := (yield from rewordings(job, batch, _direction(job))))
        plan = yield from planner.plan()
        if not job.instruction and not set(found) & set(plan.edits):
            break
    return plan


def _direction(job: Job) -> Direction:
    """Which way the model should reword: towards the grade if there is one, and else towards the length."""
    for name, drift in zip(job.style, drift_of(job, job.prompt), strict=False):
        if name in GRADES and abs(drift) > config.NEAR_ENOUGH:
            return "plainer" if drift > 0 else "harder"
    return "shorter" if kept_share(job) < 1 else "longer"


def _grade_to_explain_for(job: Job) -> float | None:
    """The grade to which the text is being lowered, if its readers need terms explained."""
    grade = min((job.style[name] for name in GRADES if name in job.style), default=math.inf)
    return (
        grade
        if grade <= config.EXPLAINED_UP_TO and _direction(job) == "plainer" and job.edits != "delete"
        else None
    )


def _is_finished(job: Job, plan: Plan) -> bool:
    """Whether a plan meets its targets and loses no content, so that a rewording could add nothing."""
    return (
        not miss(job, plan.text)
        and is_near_enough(plan.drift)
        and not any(own.kind in LOSSY for own in plan.edits)
    )


def _to_reword(job: Job, manuscript: Manuscript, plan: Plan) -> list[Sentence]:
    """The sentences that the model may reword, longest first."""
    dropped = [own for own in plan.edits if own.kind == "sentence"]
    sentences = [
        sentence
        for sentence in manuscript.sentences
        if job.edits != "delete"
        and len(sentence.words) <= config.LONGEST_SENTENCE
        and (manuscript.protection[sentence.start : sentence.end] == Protection.FREE).mean() > 0.5
        and not any(own.start <= sentence.start < own.end for own in dropped)
    ]
    return sorted(sentences, key=lambda sentence: -len(sentence.words))
