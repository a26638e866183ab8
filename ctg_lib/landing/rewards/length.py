"""The rewards for a text's length, and for ending where the model wants to stop."""

import math
from dataclasses import dataclass

from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.text.counting import count, count_characters
from ctg_lib.text.language import characters_in_a_word
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target


@dataclass(frozen=True)
class Length(Reward):
    """Minus the number of words by which the text misses its target."""

    weight: float = config.LENGTH_WEIGHT

    def target(self, job: Job) -> Target:
        return job.target

    def size(self, candidate: Candidate) -> int:
        return candidate.words

    def complete(self, job: Job, candidate: Candidate) -> float:
        return -self.target(job).miss(self.size(candidate))


@dataclass(frozen=True)
class Characters(Length):
    """As `Length`, for a target in characters. The miss is converted to words."""

    def applies_to(self, job: Job) -> bool:
        return job.chars is not None

    def target(self, job: Job) -> Target:
        assert job.chars
        return job.chars

    def size(self, candidate: Candidate) -> int:
        return count_characters(candidate.text)

    def complete(self, job: Job, candidate: Candidate) -> float:
        return super().complete(job, candidate) / characters_in_a_word(job.prompt)


@dataclass(frozen=True)
class Ending(Reward):
    """The log-probability that the model stops after the text."""

    weight: float = config.ENDING_WEIGHT
    needs_new_draft = True

    def complete(self, job: Job, candidate: Candidate) -> float:
        stop = math.log(max(candidate.stop_probability, config.LEAST_STOP_PROBABILITY))
        return stop - config.TRAILING_OFF_PENALTY * trails_off(candidate.text)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        return candidate.stop_probability >= config.WANTED_STOP_PROBABILITY


def trails_off(text: str) -> bool:
    """Whether the text stops in mid-sentence. A short last line, such as a signature, needs no full stop."""
    last_line = text.rpartition("\n")[2]
    after_stop = last_line[max(map(last_line.rfind, ".!?")) + 1 :]  # such as hashtags or an emoji
    is_short = count(after_stop) <= config.LONGEST_TITLE and (
        after_stop == last_line or all(word[0] in "#@" or not count(word) for word in after_stop.split())
    )
    return not is_complete(text) and (not is_short or text.endswith((":", ",")) or '"' in last_line)
