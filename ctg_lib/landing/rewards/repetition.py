"""The rewards for saying something new: within a text, and beside the other alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.landing import config
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.base import Reward
from ctg_lib.text.language import is_chinese
from ctg_lib.text.repetition import ngrams, stems, terms

_SENTENCE_END = regex.compile(r"[.!?。！？]\W|\n")
_LONG_WORD = 5  # letters. Shorter words are mostly grammar, which has to recur.


@lru_cache(maxsize=64)
def _topic(prompt: str) -> frozenset[str]:
    """The stems of the prompt's words, which an answer is bound to use again."""
    return frozenset(term[:_LONG_WORD] for term in terms(prompt))


def _own_words(text: str, prompt: str) -> list[str]:
    """The text's words, with an empty string for each that is short or comes from the prompt."""
    topic = _topic(prompt)
    return [term * (len(term) >= _LONG_WORD and term[:_LONG_WORD] not in topic) for term in terms(text)]


@dataclass(frozen=True)
class Repetition(Reward):
    """A penalty for repeated n-grams, for a word used twice nearby, and for a sentence with nothing new."""

    weight: float = config.REPETITION_WEIGHT

    def prefix(self, job: Job, text: str) -> float:
        # A Chinese word has about two characters, and each is a term.
        grams = ngrams(text, config.REPEATED_NGRAM * (1 + is_chinese(job.prompt)))
        words = _own_words(text, job.prompt)
        doubled = sum(
            word in words[max(index - config.NEARBY_WORDS, 0) : index]
            for index, word in enumerate(words)
            if word
        )
        repeats = config.REPEATED_NGRAM_PENALTY * (len(grams) - len(set(grams)))
        return -(repeats + doubled + config.STALE_SENTENCE_PENALTY * _staleness(text))

    def bias(self, job: Job, draft: Draft, pieces: Sequence[str]) -> list[float]:
        """Discourage a token that opens a word just used, or that would complete a repeated n-gram."""
        words, n = terms(draft.text), config.REPEATED_NGRAM - 1
        nearby = set(_own_words(" ".join(words[-2 * config.NEARBY_WORDS :]), job.prompt)) - {""}
        followers = {words[i + n] for i in range(len(words) - n) if words[i : i + n] == words[-n:]}
        return [
            config.REPEATED_WORD_BIAS * (word in nearby) + config.REPEATED_NGRAM_BIAS * (word in followers)
            for word in (piece[1:].casefold() if piece[:1] == " " else "" for piece in pieces)
        ]


def _staleness(text: str) -> float:
    """How many of the sentences say nothing new. One counts in full if all its long words came before."""
    seen: set[str] = set()
    total = 0.0
    for sentence in _SENTENCE_END.split(text):
        if len(own := stems(sentence)) >= 3:
            total += max(len(own & seen) / len(own) - config.STALE_SHARE, 0) / (1 - config.STALE_SHARE)
        seen |= own
    return total


@dataclass(frozen=True)
class Novelty(Reward):
    """A penalty for each n-gram that the text shares with the alternatives that were chosen `earlier`."""

    weight: float = config.NOVELTY_WEIGHT
    earlier: tuple[str, ...] = ()
    needs_new_draft = True

    def prefix(self, job: Job, text: str) -> float:
        grams = set(ngrams(text, config.SHARED_NGRAM))
        return -max(len(grams.intersection(ngrams(other, config.SHARED_NGRAM))) for other in self.earlier)

    def is_met(self, job: Job, candidate: Candidate) -> bool:
        return -self.prefix(job, candidate.text) <= config.ALLOWED_OVERLAP * candidate.words
