"""Sampling one short text, with the same stopping criteria for LingGen and all its baselines."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task

NO_REPEAT_NGRAM_SIZE = 6  # one text that loops until its token limit would swamp any mean error

# Maps the tokens so far, and the next token's scores, to new scores.
type LogitsProcessor = Callable[[list[int], np.ndarray], np.ndarray]


class Sample(NamedTuple):
    """One sampled text.

    Attributes:
        text: The decoded text.
        ending: `"model"` if the model ended it, or `"limit"` if it ran out of tokens.
        tokens: Its token ids, without the start and stop tokens.
    """

    text: str
    ending: str = "model"
    tokens: Sequence[int] = ()


def repeated_ngram_tokens(tokens: list[int]) -> set[int]:
    """The next tokens that would repeat an earlier n-gram of `NO_REPEAT_NGRAM_SIZE` tokens."""
    size = NO_REPEAT_NGRAM_SIZE - 1
    return {tokens[i] for i in range(size, len(tokens)) if tokens[i - size : i] == tokens[-size:]}


class TextSampler:
    """Samples texts from a model, token by token, with no repeated n-grams.

    Args:
        model: The model whose tokens are sampled.
        max_tokens: A text that passes this many tokens is cut off.
        stop_character: A token that holds this character ends the text, as the EOS token does.
        banned_character: A token that holds this character is never sampled.
    """

    def __init__(
        self, model: LocalModel, max_tokens: int, stop_character: str = "", banned_character: str = ""
    ) -> None:
        self.model, self.max_tokens, self._stop_character = model, max_tokens, stop_character
        banned_tokens = self._tokens_with(banned_character)
        self.stop_tokens = {model.tokenizer.eos_token_id} | self._tokens_with(stop_character) - banned_tokens
        self._always_banned = (model.special_tokens - self.stop_tokens) | banned_tokens

    def _tokens_with(self, character: str) -> set[int]:
        tokens = range(len(self.model.tokenizer) if character else 0)
        return {token for token in tokens if character in self.model.decode([token])}

    def banned(self, tokens: list[int]) -> set[int]:
        """The tokens that may not follow these. A text may not stop before its first token."""
        return self._always_banned | (repeated_ngram_tokens(tokens) if tokens else self.stop_tokens)

    def sample(
        self, context: Context, sampler: Sampler, rng: random.Random, processor: LogitsProcessor | None = None
    ) -> Task[Sample]:
        """The task that samples one text after `context`. `processor` may change each step's scores."""
        tokens: list[int] = []
        while len(tokens) <= self.max_tokens:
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
        """Decode a finished text, keeping whatever precedes the stop character in its last token."""
        if stop in self.model.special_tokens or not self._stop_character:
            return self.model.decode(tokens).strip()
        return self.model.decode([*tokens, stop]).partition(self._stop_character)[0].strip()
