"""The rewards for what a text mentions: the prompt's particulars, and nothing from its instructions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from ctg_lib.decoding.backend import Backend
from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.prompts import WORDS
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.material import material_of
from ctg_lib.text.particulars import particulars
from ctg_lib.text.repetition import ngrams, terms

_WORD_COUNT = regex.compile(rf"\d+[ -]?(?:{'|'.join(WORDS.values())}|word|sentences?)\b", regex.IGNORECASE)
_SELF_TALK = regex.compile(
    r"\bAI (?:language model|assistant)|(?:cannot|can't|unable to) (?:assist|fulfil)|\nAssistant$"
)
_NAME_PAIR = regex.compile(r"\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+")


@dataclass(frozen=True)
class Coverage(Reward):
    """Minus the number of the prompt's names and numbers that the text leaves out, such as a price."""

    weight: float = config.COVERAGE_WEIGHT

    def applies_to(self, job: Job) -> bool:
        return not material_of(job)  # a summary has to leave things out

    def complete(self, job: Job, candidate: Candidate) -> float:
        return -len(_left_out(job, candidate.text))

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        """Ban a placeholder such as "[Your Name]" for as long as the prompt has something to put there."""
        opens = ["[" in piece for piece in pieces]
        is_code = "[" in job.prompt or "`" in draft.text
        is_banned = any(opens) and not is_code and bool(_left_out(job, draft.text))
        return [-math.inf if is_banned and own else 0 for own in opens]


def _left_out(job: Job, text: str) -> frozenset[str]:
    return particulars(job.prompt) - particulars(text) - set(terms(text))


@lru_cache(maxsize=64)
def _hidden_phrases(model: Backend, system: str, prompt: str) -> frozenset[tuple[str, ...]]:
    """The n-grams and names of what the model reads and the reader does not: mostly a system prompt."""
    template = model.decode(model.encode_chat([""]))
    names = [tuple(terms(name)) for name in _NAME_PAIR.findall(template)]
    grams = [*ngrams(template, config.ECHOED_NGRAM), *ngrams(system, config.ECHOED_NGRAM), *names]
    return frozenset(grams) - {*ngrams(prompt, config.ECHOED_NGRAM), *ngrams(prompt, 2)}


@dataclass(frozen=True)
class Echo(Reward):
    """A penalty for talk about the task: quoting the system prompt or the length, a lead-in or a refusal."""

    weight: float = config.ECHO_WEIGHT
    needs_new_draft = True

    def prefix(self, job: Job, text: str) -> float:
        hidden = _hidden_phrases(job.model, job.system, job.prompt)
        quotes = not hidden.isdisjoint([*ngrams(text, config.ECHOED_NGRAM), *ngrams(text, 2)])
        asides = sum(own not in job.prompt for own in _WORD_COUNT.findall(text) + _SELF_TALK.findall(text))
        first_line = text.partition("\n")[0].rstrip()
        has_lead_in = first_line.endswith(":") and len(terms(first_line)) > config.LONGEST_TITLE
        return -(quotes + asides + has_lead_in)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        return not self.complete(job, candidate)
