"""The reward for phrases that a text must have, and must not have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.text.language import language_of
from ctg_lib.text.phrases import has_phrase, missing_phrases, phrase_pattern, phrases_in_words

_TELLING_LETTERS = 4  # fewer could begin many other words


@dataclass(frozen=True)
class Phrases(Reward):
    """Minus the number of required phrases that are missing, and of banned ones that are there."""

    weight: float = config.PHRASES_WEIGHT

    def applies_to(self, job: Job) -> bool:
        return bool(job.include or job.exclude)

    def instruction(self, job: Job) -> str:
        # Naming a banned phrase makes a small model use it, so it is named only where it cannot be banned.
        exclude = () if job.model.can_score_text else job.exclude
        return phrases_in_words(job.include, exclude, is_english=language_of(job.prompt) == "en")

    def prefix(self, job: Job, text: str) -> float:
        return -sum(has_phrase(text, phrase) for phrase in job.exclude)

    def complete(self, job: Job, candidate: Candidate) -> float:
        return -len(job.phrase_faults(candidate.text))

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        """Ban a token that completes a banned phrase, and favour one that advances a missing phrase."""
        missing, tail = missing_phrases(draft.text, job.include), draft.text[-200:]

        def bias_of(piece: str) -> float:
            text = tail + piece
            for phrase in job.exclude:
                if any(found.end() > len(tail) for found in phrase_pattern(phrase).finditer(text)):
                    return -math.inf
            if not piece.strip():
                return 0
            # A ban on its last token alone would leave half a word.
            if any(_has_begun(text, phrase, len(phrase) - len(phrase.split()[-1])) for phrase in job.exclude):
                return -2 * config.PHRASE_BIAS
            return config.PHRASE_BIAS * any(_has_begun(text, phrase) for phrase in missing)

        return list(map(bias_of, pieces))


def _has_begun(text: str, phrase: str, after: int = 0) -> bool:
    """Whether the text ends with the beginning of the phrase, which reaches a few letters past `after`."""
    text, phrase = f" {text}".casefold(), phrase.casefold()
    sizes = range(min(after + _TELLING_LETTERS, len(phrase)), len(phrase) + 1)
    return any(text.endswith(phrase[:size]) and not text[-size - 1].isalpha() for size in sizes)
