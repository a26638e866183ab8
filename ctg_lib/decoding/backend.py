"""What a method may ask of a model, whether it runs here or at a server."""

import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler


def chat_messages(turns: Sequence[str]) -> list[Any]:
    return [{"role": ("user", "assistant")[i % 2], "content": turn} for i, turn in enumerate(turns)]


class Backend(ABC):
    context_length: int
    stop_tokens: list[int]
    special_tokens: set[int]
    has_kv_cache = False  # so that one pass can read several tokens of a text
    can_score_text = True  # and not only what it wrote itself

    @abstractmethod
    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        """For each context, the log-probability of every next token."""

    @abstractmethod
    def encode(self, text: str) -> list[int]: ...

    @abstractmethod
    def decode(self, tokens: Sequence[int]) -> str: ...

    @abstractmethod
    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        """The prompt for the next answer. Turns alternate, from the user's first to the user's last."""

    def encode_continuation(self, text: str) -> list[int]:
        """Tokens for text in mid-stream."""
        return self.encode(text)

    def few_shot_context(self, examples: Sequence[str], message: str) -> Context:
        """The prompt for `message` after example turns."""
        return Context.start(self.encode_chat([*examples, message]))

    def max_batch_size(self, tokens: int, forks: int) -> int:
        """How many texts of so many tokens and forks the memory here can hold at once."""
        return sys.maxsize

    def draw(
        self, sampler: Sampler, log_probs: np.ndarray, rng: random.Random, banned: Collection[int]
    ) -> int:
        """A token of text, or a stop token. It is a banned one only if the model offers no other."""
        return sampler.draw(log_probs, rng, [*self.special_tokens.difference(self.stop_tokens), *banned])

    def stop_probability(self, log_probs: np.ndarray) -> float:
        return float(np.exp(log_probs[self.stop_tokens]).sum())
