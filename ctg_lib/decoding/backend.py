"""The interface between the methods and a model, whether it runs here or at a server."""

import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from itertools import chain, cycle
from typing import Any

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler


class SystemPrompt(str):
    """A chat's first turn, if it is a system prompt and not the user's."""


def chat_messages(turns: Sequence[str]) -> list[Any]:
    """Any system prompt, and then the user's and the assistant's turns, as a chat template takes them."""
    roles = chain(["system"] * isinstance(turns[0], SystemPrompt), cycle(["user", "assistant"]))
    return [{"role": role, "content": str(turn)} for role, turn in zip(roles, turns, strict=False)]


class Backend(ABC):
    """A language model and its tokenizer, as a method sees them in `job.model`.

    Attributes:
        context_length: The most tokens that a context can hold.
        stop_tokens: The ids of the tokens that end an answer.
        special_tokens: The ids of all special tokens, which are never part of a text.
        has_kv_cache: Whether tokens that were read once stay cached, so that one pass can score several.
        can_score_text: Whether it can score any text, and not only what it sampled itself.
    """

    context_length: int
    stop_tokens: list[int]
    special_tokens: set[int]
    has_kv_cache = False
    can_score_text = True

    @abstractmethod
    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        """The log-probability of every next token after each context, as (contexts, vocabulary).

        A method yields its contexts rather than calling this, so that it shares passes with other texts.
        """

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """The token ids of `text`, with no special tokens added."""

    @abstractmethod
    def decode(self, tokens: Sequence[int]) -> str:
        """The text that the token ids `tokens` spell."""

    @abstractmethod
    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        """The tokens of a chat, ready for the next answer. After any system prompt, the user begins."""

    def encode_continuation(self, text: str) -> list[int]:
        """The tokens of a text that continues another, rather than beginning one."""
        return self.encode(text)

    def few_shot_context(self, examples: Sequence[str], message: str) -> Context:
        """The context in which to answer `message`, after example turns of the user and the assistant."""
        return Context.start(self.encode_chat([*examples, message]))

    def max_batch_size(self, tokens: int, forks: int) -> int:
        """How many texts of so many tokens and forks fit in this machine's memory at once."""
        return sys.maxsize

    def draw(
        self, sampler: Sampler, log_probs: np.ndarray, rng: random.Random, banned: Collection[int]
    ) -> int:
        """Sample a token of text or a stop token. A `banned` one comes only if the model offers no other."""
        return sampler.draw(log_probs, rng, [*self.special_tokens.difference(self.stop_tokens), *banned])

    def stop_probability(self, log_probs: np.ndarray) -> float:
        """The probability that the next token ends the answer, given one row of `predict`."""
        return float(np.exp(log_probs[self.stop_tokens]).sum())
