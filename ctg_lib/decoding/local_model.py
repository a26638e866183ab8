"""The back end for a Hugging Face causal model that runs in this process."""

import sys
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from jinja2 import TemplateError

from ctg_lib.decoding import memory
from ctg_lib.decoding.backend import Backend, chat_messages
from ctg_lib.decoding.batches import Batch, cached_batches
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.devices import choose_device, choose_dtype
from ctg_lib.decoding.runner import ModelRunner
from ctg_lib.errors import InputError

_CACHED_PREFIXES = 3
_CPU_PASS, _GPU_PASS = 512, 4096  # tokens
_THINK, _END_THINK = "<think>", "</think>"
TEMPLATE_OPTIONS = {
    "add_generation_prompt": True,
    "tokenize": False,
    "enable_thinking": False,  # a reasoning model would spend the word count on its thoughts
    "strftime_now": datetime(2026, 1, 1).strftime,  # with today's date, a seed's text would change daily
}


class LocalModel(Backend):
    """Gives next-token log-probabilities for contexts, and turns text into tokens and back."""

    def __init__(self, runner: ModelRunner, tokenizer: Any) -> None:
        self.runner, self.tokenizer = runner, tokenizer
        self.context_length = runner.info.context_length
        self.has_kv_cache = runner.info.cached_length > 0
        self.stop_tokens = sorted({tokenizer.eos_token_id, *runner.info.stop_tokens} - {None})
        # A token that opens a thought is never sampled, just as a special one is not.
        self.special_tokens = set(tokenizer.all_special_ids) | {
            number
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special or token.content in (_THINK, _END_THINK)
        }
        self._prefix_cache: dict[tuple[int, ...], Context] = {}

    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        longest, asked = self.runner.info.cached_length, dict.fromkeys(contexts)
        cached = {context: None for context in asked if context.length <= longest}
        batches = [
            *cached_batches(cached, _CPU_PASS if self.runner.device == "cpu" else _GPU_PASS),
            *(Batch(own.lineage(), [own.length - 1], is_cached=False) for own in asked if own not in cached),
        ]
        rows: dict[Context, np.ndarray] = {}
        for batch in batches:
            rows.update(zip((batch.tokens[index] for index in batch.kept), self.forward(batch), strict=True))
        log_probs = np.stack([rows[context] for context in contexts])
        if not np.isfinite(log_probs.max(axis=1)).all():
            fix = "check its weights" if self.runner.dtype == "float32" else "set the dtype to float32"
            raise InputError(f"the model's logits are not finite in {self.runner.dtype}: {fix}")
        return log_probs

    def forward(self, batch: Batch) -> np.ndarray:
        """The log-probabilities of one forward pass. A subclass overrides it to condition each token."""
        return self.runner.run(batch)

    def max_batch_size(self, tokens: int, forks: int) -> int:
        return memory.max_batch_size(self.runner, tokens, forks) if self.has_kv_cache else sys.maxsize

    def few_shot_context(self, examples: Sequence[str], message: str) -> Context:
        """As the base class's, with the chat template's preamble and the examples cached across requests."""
        tokens = self.encode_chat([*examples, message])
        prefix = tuple(self.encode_chat([*examples, ""]))
        if not self.has_kv_cache or max(len(tokens), len(prefix)) > self.runner.info.cached_length:
            return Context.start(tokens)
        if not (context := self._prefix_cache.pop(prefix, None)):
            self.predict([context := Context.start(prefix)])
        self._prefix_cache = dict([*self._prefix_cache.items(), (prefix, context)][-_CACHED_PREFIXES:])
        return self.runner.cache.copy(context).branch_to(tokens)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def encode_continuation(self, text: str) -> list[int]:
        """Encode without the space that SentencePiece puts before a first word."""
        anchor, joined = self.encode("a"), self.encode("a" + text)
        return joined[len(anchor) :] if joined[: len(anchor)] == anchor else self.encode(text)

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False)

    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        turns = [type(turn)(self._defuse(turn)) for turn in turns]
        if self.tokenizer.chat_template is None:
            return self.tokenizer.encode("\n\n".join(turns) + "\n\n", verbose=False)
        try:
            chat = self.tokenizer.apply_chat_template(chat_messages(turns), **TEMPLATE_OPTIONS)
        except TemplateError as error:  # some models take no system prompt
            raise InputError(f"the model's chat template refuses this request: {error}") from None
        if chat.rstrip().endswith(_THINK):  # a template that always thinks gets an empty thought
            chat = f"{chat.rstrip()}\n\n{_END_THINK}\n\n"
        return self.encode(chat)

    def _defuse(self, text: str) -> str:
        """Put a zero-width space inside any special token that a user typed, so that it stays text."""
        for token in self.special_tokens.intersection(self.encode(text)):
            spelling = self.tokenizer.convert_ids_to_tokens(token)
            text = text.replace(spelling, f"{spelling[0]}\u200b{spelling[1:]}")
        return text


@lru_cache(maxsize=1)
def load_model(name: str, device: str = "auto", dtype: str = "auto") -> LocalModel:
    """Load a model, or return the last one again, so that writers with different methods share it.

    A model that cannot be converted to int8 runs in float32, and its runner's `dtype` says so.
    """
    device = choose_device(device)
    dtype = choose_dtype(dtype, device)
    if dtype == "int8":
        from ctg_lib.decoding.int8.store import load_converted

        if converted := load_converted(name):
            return LocalModel(*converted)
    from ctg_lib.decoding.loading import load_network, load_tokenizer
    from ctg_lib.decoding.torch_runner import load_on_torch

    network = load_network(name, "float32" if dtype == "int8" else dtype)
    return LocalModel(load_on_torch(network.to(device)), load_tokenizer(name))
