"""The style reward: it states the style in the prompt, biases the logits, and penalises drift."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.style_bias import extra_letters, full_stop_bias, letter_penalty
from ctg_lib.landing.rewards.style_drift import drift, drift_penalty
from ctg_lib.landing.rewards.style_shape import shape_of
from ctg_lib.text.attributes.style import in_plain_words
from ctg_lib.text.counting import count
from ctg_lib.text.sentences import is_complete, split_sentences


@dataclass(frozen=True)
class Style(Reward):
    """Minus the penalty for the text's drift from the job's attribute targets."""

    weight: float = config.STYLE_WEIGHT

    def applies_to(self, job: Job) -> bool:
        return bool(job.style)

    def instruction(self, job: Job) -> str:
        return in_plain_words(job.style)

    def prefix(self, job: Job, text: str) -> float:
        share = min(count(text, job.counter) / job.target.aim, 1)
        return -float(drift_penalty(drift(job.style, text, share))) if text else 0.0

    def complete(self, job: Job, candidate: Candidate) -> float:
        return -float(drift_penalty(drift(job.style, candidate.text, 1)))

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        return bool((abs(drift(job.style, candidate.text, 1)) <= 1).all())

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        """Favour words of the wanted length, and a full stop where a sentence has the wanted length."""
        shape, biases = shape_of(job.style, job.target.aim), np.zeros(len(pieces))
        if shape.letters:
            penalty = letter_penalty(shape.letters, sum(map(str.isalnum, draft.text)), draft.words)
            biases -= penalty * np.array(list(map(extra_letters, pieces)))
        stops = np.array([piece.startswith((".", "!", "?")) for piece in pieces])
        if shape.words and stops.any() and not is_complete(draft.text):
            *done, begun = split_sentences(" ".join(draft.text.split())) or [""]
            planned = job.style.get("sentences") or round(job.target.aim / shape.words)
            words_left = job.target.aim - count(" ".join(done), job.counter)
            wanted = words_left / (planned - len(done)) if planned > len(done) else shape.words
            biases += full_stop_bias(wanted - count(begun, job.counter)) * stops
        return biases.tolist()
