"""The editor: it gathers the edits that a job allows, has the planner choose, and delivers the text."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched

import regex

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.editing import config
from ctg_lib.editing.edits import LOSSY, Edit, changes_of
from ctg_lib.editing.importance import Importance
from ctg_lib.editing.manuscript import Manuscript, Sentence
from ctg_lib.editing.planner import Plan, Planner, is_near_enough
from ctg_lib.editing.proposals.afterthoughts import afterthoughts
from ctg_lib.editing.proposals.asides import asides
from ctg_lib.editing.proposals.explanations import explanations
from ctg_lib.editing.proposals.fuller_wordings import fuller_wordings
from ctg_lib.editing.proposals.modifiers import modifiers
from ctg_lib.editing.proposals.optional_words import optional_words
from ctg_lib.editing.proposals.phrases import contractions, phrase_edits
from ctg_lib.editing.proposals.rewordings import Direction, rewordings
from ctg_lib.editing.proposals.sentences import sentence_deletions
from ctg_lib.editing.proposals.splits import joins, splits
from ctg_lib.editing.proposals.tighter_wordings import tighter_wordings
from ctg_lib.editing.protection import Protection
from ctg_lib.editing.style_effects import drift_of
from ctg_lib.text.attributes.names import GRADES
from ctg_lib.text.changes import Change, apply_changes, compose
from ctg_lib.text.counting import RunningCount, count, count_characters

_WORD = regex.compile(r"[\w'’]+")


def edit(job: Job) -> Task[Draft]:
    """Bring the job's text to its length and style, or as close as safe edits can."""
    source, end = job.prompt, len(job.prompt.rstrip())
    changes = [Change(end, len(source), "")] if end < len(source) else []
    for number in range(config.STYLE_PASSES if job.style else 1):
        text = apply_changes(source, changes)
        own = replace(job, prompt=text, instruction=job.instruction * (number == 0))
        if own.instruction or _miss(job, text) or not is_near_enough(drift_of(job, text)):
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
        planner.offer(own for own in edits if _is_allowed(job, manuscript, own))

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


def _miss(job: Job, text: str) -> int:
    return job.miss_of(count(text, job.counter), count_characters(text))


def _kept_share(job: Job) -> float:
    """The share of its length that the text may keep, which is over 1 if it need not be cut."""
    words = (job.target.high or math.inf) / max(count(job.prompt, job.counter), 1)
    characters = (job.chars and job.chars.high) or math.inf
    return min(words, characters / count_characters(job.prompt))


def rule_edits(job: Job, manuscript: Manuscript) -> Iterator[Edit]:
    """All the edits that need no model. Those that lose content are offered only if the text is too long."""
    importance, share = Importance(manuscript), _kept_share(job)
    is_short = share > 1 and _miss(job, job.prompt) > 0
    is_exact = any(own.low == own.high for own in (job.target, job.chars) if own)
    for sentence in manuscript.sentences:
        shorter = [
            *phrase_edits(manuscript, sentence, "shorter"),
            *contractions(manuscript, sentence),
            *tighter_wordings(manuscript, sentence),
            *optional_words(sentence),
        ]
        longer = [*phrase_edits(manuscript, sentence, "fuller"), *fuller_wordings(sentence)]
        yield from longer if is_short else shorter
        if is_exact:  # an edit the other way may be what makes the sum come out
            yield from (
                replace(own, price=own.price + config.DETOUR) for own in (shorter if is_short else longer)
            )
        if share < 1:
            yield from (*modifiers(sentence, importance), *asides(sentence, importance))
        if job.style or job.chars:
            yield from phrase_edits(manuscript, sentence, "plainer")
        if job.style:
            yield from (*splits(sentence), *afterthoughts(sentence))
        elif share < 1 and len(sentence.words) >= config.LONG_SENTENCE:
            saving = (own for own in splits(sentence) if manuscript.source.startswith(", and", own.start))
            yield from (replace(own, price=config.SAVED_AND) for own in saving)
    if job.style:
        yield from joins(manuscript)
    if share < 1:
        yield from sentence_deletions(manuscript, importance, is_summary=share < config.SUMMARY_RATIO)


def _is_allowed(job: Job, manuscript: Manuscript, edit: Edit) -> bool:
    """Whether an edit keeps off what is protected and, if the user asked for that, only deletes."""
    # A clause may take a whole title or an escaped character with it. A sentence was checked when proposed.
    is_whole_clause = edit.kind == "clause" and not manuscript.protection[[edit.start - 1, edit.end]].any()
    most = Protection.LAYOUT if is_whole_clause else Protection.FREE
    if edit.kind != "sentence" and manuscript.protection_in(edit.start, edit.end) > most:
        return False
    old, new = (iter(_WORD.findall(text.lower())) for text in edit.in_context(manuscript.source))
    return job.edits != "delete" or (edit.kind not in ("split", "join") and all(word in old for word in new))


def _direction(job: Job) -> Direction:
    """Which way the model should reword: towards the grade if there is one, and else towards the length."""
    for name, drift in zip(job.style, drift_of(job, job.prompt), strict=False):
        if name in GRADES and abs(drift) > config.NEAR_ENOUGH:
            return "plainer" if drift > 0 else "harder"
    return "shorter" if _kept_share(job) < 1 else "longer"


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
        not _miss(job, plan.text)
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
