"""Stage one: a plan that shares the words among the parts of an answer."""

import regex

from ctg_lib.decoding.generation import sample_answer
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.markergen.prompts import templates_for
from ctg_lib.text.document import LIST_MARK
from ctg_lib.text.targets import Target

_PLAN_TOKENS = 200
_BULLET = regex.compile(f"^{LIST_MARK}")
_SHARE = regex.compile(r"(?:(\d[\d,]*) ?(?:-|–|to) ?)?(\d[\d,]*)[ -]?(?:words?\b|字)", regex.IGNORECASE)
_BRACKETED_SHARE = regex.compile(rf"[(（]{_SHARE.pattern}[)）]", regex.IGNORECASE)
_TOTAL = regex.compile(
    r"^\W*(?:\d+\W+)?(?:in |the )?(?:total\W*(?:\d|word|length|(?:of|is) \d)|总[计共字]|合计|共计?\d)",
    regex.IGNORECASE,
)


def make_plan(job: Job, sampler: Sampler) -> Task[str]:
    """Ask for a plan, after example plans: small models give no word counts unless they are shown how."""
    templates = templates_for(job.prompt)

    def request(prompt: str, target: Target) -> str:
        return f"{prompt}\n\n{templates.fill(templates.plan, target)}"

    examples = [
        turn
        for prompt, words, plan in templates.plan_examples
        for turn in (request(prompt, Target.parse(words)), plan)
    ]
    start = job.begin_few_shot(examples, request(job.prompt, job.target))
    plan = yield from sample_answer(job, start, sampler, is_final=False, ceiling=_PLAN_TOKENS)
    return job.record_stage("plan", plan).text


def plan_instruction(plan: str, prompt: str) -> str:
    """An instruction to follow the plan. It is one line, since a small model copies any list."""
    points = [_BULLET.sub("", line).strip(" .") for line in plan.splitlines() if line.strip()]
    return templates_for(prompt).follow.format(plan="; ".join(points))


def with_plan(prompt: str, plan: str) -> str:
    """The prompt, followed by an instruction to follow the plan."""
    return f"{prompt}\n\n{plan_instruction(plan, prompt)}"


def without_shares(plan: str) -> str:
    """The plan without the word count of each part."""
    return regex.sub(rf" *[(（]?(?:{_SHARE.pattern})[)）]?", "", plan, flags=regex.IGNORECASE)


def planned_words(plan: str) -> float | None:
    """The sum of the word counts that a plan gives its parts. A range counts as its middle."""
    lines = [line for line in plan.splitlines() if _SHARE.search(line) and not _TOTAL.search(line)]
    parts = [line for line in lines if _BULLET.match(line)] or lines  # a title may state the total too
    shares = [
        [int(number.replace(",", "")) for number in share if number]
        for part in parts
        for share in _BRACKETED_SHARE.findall(part) or _SHARE.findall(part)[-1:]
    ]
    return sum(sum(share) / len(share) for share in shares) if shares else None
