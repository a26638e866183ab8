"""The reward for a whole form: a letter that is signed, and a list with as many items as were asked for.

The form is read from the model's own drafts, and the number of items is the model's answer to a question.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import regex

from ctg_lib.decoding.job import Job
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.prompts import ITEMS_EXAMPLES, ITEMS_INSTRUCTION, ITEMS_QUESTION
from ctg_lib.landing.questions import ask
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.material import material_of
from ctg_lib.text.counting import count
from ctg_lib.text.document import LIST_MARK
from ctg_lib.text.language import language_of
from ctg_lib.text.sentences import is_complete

_ITEM = regex.compile(rf"^(?!\s){LIST_MARK}\S", regex.MULTILINE)
_NUMBERED_ITEM = regex.compile(r"^(?:#+ |\*\*)?\d{1,3}[.)] +\S", regex.MULTILINE)
_GREETING = regex.compile(r"\A(?:.*\n+)?(?:\S+ ){0,5}\S+,[ ]*\n")  # perhaps under a subject line


@dataclass(frozen=True)
class Form(Reward):
    """A penalty for a letter without its greeting or signature, and for a list without its `items`."""

    weight: float = config.FORM_WEIGHT
    items: int = 0  # 0 if no number was asked for
    is_letter: bool = False
    needs_new_draft = True

    def applies_to(self, job: Job) -> bool:
        return job.target.aim > 2 * config.LONGEST_TITLE  # a shorter text has no room for a form

    def informed_by(self, job: Job, drafts: Sequence[Candidate]) -> Task[Self]:
        """Want a letter if a draft has a greeting. If one has a list, ask the model for its length."""
        is_letter = any(_GREETING.match(draft.text) for draft in drafts)
        if material_of(job) or not any(_items_in(draft.text) for draft in drafts):
            return replace(self, is_letter=is_letter)
        answer = yield from ask(job, ITEMS_QUESTION, ITEMS_EXAMPLES, job.prompt)
        number = regex.match(r"\d{1,2}\b", answer)
        items = int(number[0]) if number else 0
        return replace(self, is_letter=is_letter, items=items * (items > 1))

    def instruction(self, job: Job) -> str:
        if not self.items or language_of(job.prompt) != "en":
            return ""
        return ITEMS_INSTRUCTION.format(items=self.items, words=max(round(job.target.aim / self.items), 1))

    def may_end(self, job: Job, text: str) -> bool:
        return not _lacks_signature(text) and not 0 < _items_in(text) < self.items

    def complete(self, job: Job, candidate: Candidate) -> float:
        is_miscounted = bool(self.items) and _items_in(candidate.text) != self.items
        lacks_greeting = self.is_letter and not _GREETING.match(candidate.text)
        return -(lacks_greeting + _lacks_signature(candidate.text) + is_miscounted)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        return not self.complete(job, candidate)


def _items_in(text: str) -> int:
    """The number of numbered items or, if there are none, of bullets."""
    return len(_NUMBERED_ITEM.findall(text) or _ITEM.findall(text))


def _lacks_signature(text: str) -> bool:
    """Whether the text opens with a greeting, and does not close with a line such as a name."""
    if not _GREETING.match(text + "\n"):
        return False
    *above, before, last = ["", *filter(str.strip, text.splitlines())]
    is_name = len(above) > 1 and count(last) <= config.LONGEST_TITLE and not last.endswith(",")
    return not is_name or (is_complete(last) and not before.rstrip().endswith(","))
