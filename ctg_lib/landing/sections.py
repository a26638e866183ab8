"""Writing a long text in sections, as one answer that follows an outline.

The model reads a heading before each section, and the reader never sees it. So the model always has a next
thing to say, and no new turn of the chat invites it to start again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task, together
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.drafts import write_draft
from ctg_lib.landing.prompts import landing_templates_for
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.sampling import SentenceSampler
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target


@dataclass(frozen=True)
class NoHeadings(Reward):
    """Keeps the model from writing the next heading, or a rule, itself."""

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        opens_line = draft.text.endswith("\n") or not draft.text
        return [-math.inf if opens_line and piece.startswith(("#", "**", "--")) else 0 for piece in pieces]


def section_count(target: Target) -> int:
    """How many sections to write. It is one whenever a single answer could be long enough."""
    return 1 if target.low <= config.LONGEST_ANSWER else round(target.aim / config.SECTION_WORDS)


def outline(sampler: SentenceSampler, sections: int) -> Task[list[str]]:
    """Ask the model for a heading for each section. One that it does not give is the section's number."""
    job = sampler.job
    plain = SentenceSampler(job, (), sampler.sampler).cooled(config.DRAFT_COOLING)
    draft = job.begin(
        f"{job.prompt}\n\n{landing_templates_for(job.prompt).outline.format(sections=sections)}"
    )
    headings = []
    for number in range(1, sections + 1):
        # We write the numbers, since a small model stops early or nests its points.
        is_in_line = draft.text and not draft.text.endswith("\n")
        start = plain.replay(draft, "\n" * bool(is_in_line) + f"{number}.")[-1]
        line = yield from plain.sentence(start, start.words + config.OUTLINE_POINT_WORDS)
        draft = line.draft if line else start
        headings.append(draft.text[len(start.text) :].replace("*", "").strip(" \n:.") or str(number))
    job.record_stage("plan", draft)
    return headings


def outline_instruction(job: Job, headings: Sequence[str]) -> str:
    """The instruction to write the text under these headings."""
    lines = "\n".join(f"## {heading}" for heading in headings)
    return landing_templates_for(job.prompt).follow_outline.format(headings=lines)


def open_last_section(
    sampler: SentenceSampler, start: Draft, headings: Sequence[str], is_streamed: bool
) -> Task[Draft]:
    """Write every section but the last, each to about its share, and return the last one's opening."""
    job, draft = sampler.job, start
    for number, heading in enumerate(headings, start=1):
        opening = _under_heading(job, draft, heading)
        if number < len(headings):
            draft = yield from _write_section(sampler, opening, job.target.aim * number // len(headings))
            if is_streamed:
                job.settle(draft)
    return opening


def _under_heading(job: Job, draft: Draft, heading: str) -> Draft:
    """The draft after a heading that only the model reads."""
    breaks = 2 - len(draft.text) + len(draft.text.rstrip("\n")) if draft.words else 0
    tokens = job.model.encode_continuation("\n" * breaks + f"## {heading}\n\n")
    job.usage.inserted += len(tokens)
    return draft.next_turn(draft.context.extend(tokens), "\n\n" * bool(draft.words))


def _write_section(sampler: SentenceSampler, opening: Draft, share: int) -> Task[Draft]:
    """The best of a few drafts of a section, which should bring the text to about `share` words."""
    job, limit = sampler.job, share + config.LONGEST_SPLICE
    tasks = [
        write_draft(sampler, opening, share, limit, may_stop_early=False)
        for _ in range(config.SECTION_DRAFTS)
    ]

    def score(candidate: Candidate) -> float:
        rewards = sum(reward.weight * reward.prefix(job, candidate.text) for reward in sampler.rewards)
        ends_paragraph = candidate.origin.text.endswith("\n") or candidate.stop_probability > 0.5
        # The next section takes up the difference, so a miss costs less than in the last one.
        miss = config.LENGTH_WEIGHT * abs(candidate.words - share)
        return (
            rewards - miss + config.TRAILING_OFF_PENALTY * (ends_paragraph + 2 * is_complete(candidate.text))
        )

    candidates = [candidate for draft in (yield from together(tasks)) for candidate in draft]
    return max(candidates, key=score).origin if candidates else opening
