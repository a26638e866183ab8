"""The reward for keeping to the material that a text is written from."""

from dataclasses import dataclass
from functools import lru_cache

from ctg_lib.decoding.job import Job
from ctg_lib.landing import config, entailment
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.landing.rewards.material import material_of, sentence_stems, sentences_in
from ctg_lib.text.counting import count
from ctg_lib.text.language import language_of
from ctg_lib.text.particulars import particulars
from ctg_lib.text.repetition import stems, terms
from ctg_lib.text.sentences import is_complete


@dataclass(frozen=True)
class Source(Reward):
    """A penalty for each name or number that the material lacks, and each sentence that does not follow."""

    weight: float = config.SOURCE_WEIGHT
    is_slow = True

    def applies_to(self, job: Job) -> bool:
        return bool(material_of(job))

    def prefix(self, job: Job, text: str) -> float:
        doubt = sum(1 - support for support in self._support(job, text))
        return -(config.INVENTION_PENALTY * len(self._invented(job, text)) + doubt)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        weakest = min(self._support(job, candidate.text), default=1)
        return weakest >= config.SUPPORTED_PROBABILITY and not self._invented(job, candidate.text)

    def _invented(self, job: Job, text: str) -> frozenset[str]:
        return particulars(text) - _known(" ".join([job.prompt, job.system, *job.include]))

    def _support(self, job: Job, text: str) -> list[float]:
        """For each sentence, the probability that the material entails it. The model reads only English."""
        if language_of(job.prompt) != "en":
            return []
        claims = [own for own in sentences_in(text) if is_complete(own) and count(own) > config.LONGEST_TITLE]
        return [_support_for(claim, job.prompt) for claim in claims]


@lru_cache(maxsize=64)
def _known(material: str) -> frozenset[str]:
    return particulars(material).union(terms(material))


@lru_cache(maxsize=4096)
def _support_for(claim: str, material: str) -> float:
    """The probability that a claim follows from the few sentences that cover most of its words."""
    index, wanted = list(sentence_stems(material).items()), stems(claim)
    chosen: set[int] = set()
    for _ in range(config.EVIDENCE_SENTENCES):
        best = max(range(len(index)), key=lambda number: len(wanted & index[number][1]))
        if chosen and not wanted & index[best][1]:
            break
        chosen.add(best)
        wanted -= index[best][1]
    evidence = " ".join(index[number][0] for number in sorted(chosen))
    return entailment.entailment([(evidence[:2000], claim)])[0]
