"""What we are timed against. Each peer writes exactly the tokens that it is told to, with no control."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from openai import OpenAI
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctg_lib.decoding.backend import chat_messages
from tools.llama_server import serving

_TEMPERATURE = 0.5
_SLOT_TOKENS = 512


def timed[T](work: Callable[..., T], *arguments: object, **options: object) -> tuple[T, float]:
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


class Stock:
    """`transformers.generate` in float32. A batch runs until its longest text is done."""

    def __init__(self, model: str) -> None:
        self._network = AutoModelForCausalLM.from_pretrained(model, dtype="float32")
        self._tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
        self.seconds(["Warm up."], [4])

    def seconds(self, messages: Sequence[str], tokens: Sequence[int]) -> float:
        chats = [chat_messages([message]) for message in messages]
        inputs = self._tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        length = {"min_new_tokens": max(tokens), "max_new_tokens": max(tokens)}
        return timed(self._network.generate, **inputs, **length, do_sample=True, temperature=_TEMPERATURE)[1]


def llama_seconds(weights: Path, messages: Sequence[str], tokens: Sequence[int]) -> float:
    """At a fresh `llama-server` with a slot for each text, so that no earlier run is in its cache."""
    slots, threads = len(messages), torch.get_num_threads()
    options = f"--threads {threads} --parallel {slots} --ctx-size {slots * _SLOT_TOKENS}".split()
    with serving(weights, *options) as url, OpenAI(base_url=url, api_key="none", timeout=None) as client:

        def write(message: str, count: int) -> None:
            reply = client.chat.completions.create(
                model="local",
                messages=chat_messages([message]),
                max_tokens=count,
                temperature=_TEMPERATURE,
                extra_body={"ignore_eos": True},
            )
            if not reply.usage or reply.usage.completion_tokens != count:
                raise RuntimeError(f"llama-server was to write {count} tokens, but reports {reply.usage}")

        write("Warm up.", 4)
        with ThreadPoolExecutor(slots) as pool:
            return timed(lambda: list(pool.map(write, messages, tokens)))[1]
