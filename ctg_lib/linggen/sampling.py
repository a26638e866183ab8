"""Sampling one short text, under the same rules for LingGen and all its rivals."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task

_LONGEST_ECHO = 5  # tokens that may be said twice; one stutter to the limit would swamp any mean error

type LogitsProcessor = Callable[
    [list[int], np.ndarray], np.ndarray
]  # the tokens so far, and the next one's scores


class Sample(NamedTuple):
    text: str
    ending: str = "model"  # or "limit", if it ran out of tokens
    tokens: Sequence[int] = ()


def repeated_ngram_tokens(tokens: list[int]) -> set[int]:
    """The next tokens that would repeat a run of more than `_LONGEST_ECHO`."""
    last = tokens[-_LONGEST_ECHO:]
    return {tokens[i] for i in range(_LONGEST_ECHO, len(tokens)) if tokens[i - _LONGEST_ECHO : i] == last}


class TextSampler:
    """A text ends at the end token, at the character `closer` if there is one, or after `limit` tokens."""

    def __init__(self, model: LocalModel, limit: int, closer: str = "", forbidden: str = "") -> None:
        """A token with the character `forbidden` in it is never drawn."""
        self.model, self.limit, self._closer = model, limit, closer
        barred = self._tokens_with(forbidden)
        self.stop_tokens = {model.tokenizer.eos_token_id} | self._tokens_with(closer) - barred
        self._never = (model.special_tokens - self.stop_tokens) | barred

    def _tokens_with(self, character: str) -> set[int]:
        tokens = range(len(self.model.tokenizer) if character else 0)
        return {token for token in tokens if character in self.model.decode([token])}

    def banned(self, tokens: list[int]) -> set[int]:
        return self._never | (repeated_ngram_tokens(tokens) if tokens else self.stop_tokens)

    def sample(
        self, context: Context, sampler: Sampler, rng: random.Random, processor: LogitsProcessor | None = None
    ) -> Task[Sample]:
        tokens: list[int] = []
        while len(tokens) <= self.limit:
            [scores], banned = (yield [context]), list(self.banned(tokens))
            if processor:
                scores = scores.copy()
                scores[banned] = -np.inf
                scores = processor(tokens, scores)
            token = sampler.draw(scores, rng, banned)
            if token in self.stop_tokens:
                return Sample(self._text(tokens, token), "model", tokens)
            tokens.append(token)
            context = Context(token, context)
        return Sample(self.model.decode(tokens).strip(), "limit", tokens)

    def _text(self, tokens: list[int], stop: int) -> str:
        """A closer's token may begin with the full stop."""
        if stop in self.model.special_tokens or not self._closer:
            return self.model.decode(tokens).strip()
        return self.model.decode([*tokens, stop]).partition(self._closer)[0].strip()
