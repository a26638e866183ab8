"""The back end for a Hugging Face causal model that runs in this process."""

import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np
import torch

from ctg_lib.decoding import cache, int8, memory
from ctg_lib.decoding.backend import Backend, chat_messages
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.errors import InputError, check_choice

DTYPES = ("auto", "int8", "float32", "bfloat16", "float16")
_CACHED_PREFIXES = 3
_CPU_PASS, _GPU_PASS = 512, 4096  # tokens


def choose_device(name: str) -> torch.device:
    """The device that `name` stands for. "auto" is a GPU if there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    found = ["auto", "cpu"]
    if accelerator:
        found += [
            accelerator.type,
            *(f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count())),
        ]
    if name not in found:
        raise InputError(f"no device {name!r} on this machine: choose from {', '.join(found)}")
    return torch.device(name)


def choose_dtype(name: str, device: torch.device) -> str:
    """The precision that `name` stands for on this device."""
    check_choice("dtype", name, DTYPES)
    if name == "int8" and device.type != "cpu":
        raise InputError("int8 runs on the CPU only: set the device to cpu, or the dtype to auto")
    if name != "auto":
        return name
    if device.type == "cpu":
        return "int8" if int8.is_supported() else "float32"
    has_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bfloat16" if has_bfloat16 else "float16"


class LocalModel(Backend):
    """Gives next-token log-probabilities for contexts, and turns text into tokens and back."""

    def __init__(self, network: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = network.eval(), tokenizer
        self.has_kv_cache = cache.can_cache(network)
        if self.has_kv_cache:
            network.set_attn_implementation(cache.ATTENTION)
        else:
            warnings.warn(f"{type(network).__name__} runs without a cache here, and slowly", stacklevel=2)
        self.context_length: int = getattr(network.config.get_text_config(), "max_position_embeddings", 2048)
        declared = network.generation_config.eos_token_id
        stops = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}
        self.stop_tokens: list[int] = sorted(stops - {None})
        added = tokenizer.added_tokens_decoder
        self.special_tokens = {*tokenizer.all_special_ids, *(i for i in added if added[i].special)}
        self._prefix_cache: dict[tuple[int, ...], Context] = {}

    @torch.inference_mode()
    def predict(self, contexts: Sequence[Context]) -> np.ndarray:
        """Log-probabilities of the next token, (contexts, vocabulary)."""
        rows: dict[Context, np.ndarray] = {}
        for read, logits in self._passes(dict.fromkeys(contexts).keys()):
            rows.update(zip(read, logits.float().log_softmax(dim=-1).cpu().numpy(), strict=True))
        return np.stack([rows[context] for context in contexts])

    def _passes(self, asked: Collection[Context]) -> Iterator[tuple[list[Context], torch.Tensor]]:
        """Yield contexts with their logits, in forward passes of a bounded number of tokens."""
        if not self.has_kv_cache:  # a full pass for each context: slow, but right for any architecture
            yield from (([context], self._logits(context.lineage())[-1:]) for context in asked)
            return
        device = self.network.device
        for tokens in batched(cache.uncached_tokens(asked), _CPU_PASS if device.type == "cpu" else _GPU_PASS):
            kept = [index for index, token in enumerate(tokens) if token in asked] or [0]
            spans = cache.pack(tokens, device, self.network.dtype)
            logits = self._logits(tokens, token_trees=spans, logits_to_keep=torch.tensor(kept, device=device))
            yield [tokens[index] for index in kept], logits

    def max_batch_size(self, tokens: int, forks: int) -> int:
        return memory.max_batch_size(self.network, tokens, forks) if self.has_kv_cache else sys.maxsize

    def _logits(self, tokens: Sequence[Context], **options: Any) -> torch.Tensor:
        ids, positions = torch.tensor(
            [[(t.token, t.length - 1) for t in tokens]], device=self.network.device
        ).unbind(-1)
        mask = torch.ones_like(ids)  # stops the network from building one of its own
        inputs = {"input_ids": ids, "position_ids": positions, "attention_mask": mask, "use_cache": False}
        return self.forward(tokens, **inputs, **options).logits[0]

    def forward(self, tokens: Sequence[Context], **inputs: Any) -> Any:
        """One forward pass over `tokens`. A subclass overrides it to condition each token."""
        return self.network(**inputs)

    def few_shot_context(self, examples: Sequence[str], message: str) -> Context:
        """As the base class's, with the chat template's preamble and the examples cached across requests."""
        tokens = self.encode_chat([*examples, message])
        opening = tuple(self.encode_chat([*examples, ""]))
        if not self.has_kv_cache or max(len(tokens), len(opening)) > self.context_length:
            return Context.start(tokens)
        if not (context := self._prefix_cache.pop(opening, None)):
            self.predict([context := Context.start(opening)])
        self._prefix_cache = dict([*self._prefix_cache.items(), (opening, context)][-_CACHED_PREFIXES:])
        return context.copy().branch_to(tokens)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def encode_continuation(self, text: str) -> list[int]:
        """Encode without the space that SentencePiece puts before a first word."""
        anchor, joined = self.encode("a"), self.encode("a" + text)
        return joined[len(anchor) :] if joined[: len(anchor)] == anchor else self.encode(text)

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False)

    def encode_chat(self, turns: Sequence[str]) -> list[int]:
        turns = [self._defuse(turn) for turn in turns]
        if self.tokenizer.chat_template is None:
            return self.tokenizer.encode("\n\n".join(turns) + "\n\n", verbose=False)
        # A reasoning model would otherwise spend the word count on its thoughts.
        options = {"add_generation_prompt": True, "enable_thinking": False, "tokenize": False}
        return self.encode(self.tokenizer.apply_chat_template(chat_messages(turns), **options))

    def _defuse(self, text: str) -> str:
        """Put a zero-width space inside any special token that a user typed, so that it stays text."""
        for token in self.special_tokens.intersection(self.encode(text)):
            spelling = self.tokenizer.convert_ids_to_tokens(token)
            text = text.replace(spelling, f"{spelling[0]}\u200b{spelling[1:]}")
        return text


@lru_cache(maxsize=1)
def load_model(name: str, device: str = "auto", dtype: str = "auto") -> LocalModel:
    """Load a model, or return the last one again, so that writers with different methods share it."""
    chosen_device = choose_device(device)
    dtype = choose_dtype(dtype, chosen_device)
    network, tokenizer = load_network(name, "float32" if dtype == "int8" else dtype), load_tokenizer(name)
    if dtype == "int8" and cache.can_cache(network):  # the others' layers read each other's weights
        int8.quantize(network)
    return LocalModel(network.to(chosen_device), tokenizer)
