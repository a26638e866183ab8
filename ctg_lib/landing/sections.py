"""Dividing a long text into sections, each of which is one answer in a chat that follows an outline."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.genres import wants_story
from ctg_lib.landing.prompts import landing_templates_for
from ctg_lib.text.counting import count
from ctg_lib.text.document import LIST_MARK
from ctg_lib.text.targets import Target

_POINT = regex.compile(rf"^(?!\s){LIST_MARK}(.+)", regex.MULTILINE)


@dataclass(frozen=True)
class Section:
    """One answer in the chat: the turns that lead to it, and the whole text up to its start."""

    turns: tuple[str, ...]
    start: Draft

    def followed_by(self, job: Job, end: Draft, message: str, gap: str) -> "Section":
        """Close this answer at `end`, and open the answer to `message`. The chat so far stays cached."""
        turns = (*self.turns, end.text[len(self.start.text) :].strip(), message)
        return Section(turns, end.next_turn(job.chat_context(turns, reusing=end.context), gap))

    def ask_for_ending(self, job: Job, end: Draft, prompt_suffix: str = "") -> Draft:
        """Ask for the conclusion in a new turn, as a question, which works better than an instruction."""
        templates = landing_templates_for(job.prompt)
        message = (
            templates.questions[wants_story(job.prompt)] + templates.brevity[job.target.aim - end.words < 26]
        )
        return self.followed_by(job, end, message + prompt_suffix, gap="" if end.is_unspaced else " ").start


def section_count(target: Target) -> int:
    """How many sections to write. It is one whenever a single answer could be long enough."""
    return 1 if target.low <= config.LONGEST_ANSWER else round(target.aim / config.SECTION_WORDS)


def outline(job: Job, sections: int, sampler: Sampler) -> Task[list[str]]:
    """Ask the model for a topic for each section. A topic is empty if the model gave too few."""

    def stop_when_listed(job: Job, draft: Draft) -> Draft | None:
        listed = len(_POINT.findall(draft.text)) > sections
        return (
            draft.finish("cut") if listed or draft.words > 3 * config.OUTLINE_POINT_WORDS * sections else None
        )

    message = f"{job.prompt}\n\n{landing_templates_for(job.prompt).outline.format(sections=sections)}"
    plan = yield from sample_answer(job, job.begin(message), sampler, stop_when_listed, is_final=False)
    points = [point.replace("*", "").strip(" :.") for point in _POINT.findall(plan.text)]
    points = [" ".join(point.split()[: config.OUTLINE_POINT_WORDS]) for point in points if count(point)]
    return (points + [""] * sections)[:sections]


def section_message(job: Job, number: int, points: Sequence[str]) -> str:
    """The user's turn that asks for the section with this number."""
    templates = landing_templates_for(job.prompt)
    topic = templates.topic.format(point=points[number]) if points[number] else ""
    if number == 0:
        return f"{job.prompt}\n\n{templates.beginning.format(topic=topic)}"
    return templates.continuations[number == len(points) - 1].format(topic=topic)
