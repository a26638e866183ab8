"""The measurements. We and the peer take turns, so that a slow minute of the machine falls on both."""

import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
import torch

from ctg_lib import Request, Writer, count, defaults
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.loading import load_network
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.evaluation.benchmarks import load_examples, load_requests
from ctg_lib.landing.entailment import entailment
from ctg_lib.linggen.checkpoint import SHIPPED
from ctg_lib.linggen.lora import style_dtype
from ctg_lib.linggen.lora_generator import LoraGenerator
from ctg_lib.markergen.prompts import plain_message
from ctg_study.length.editing.tasks import load_texts
from ctg_study.shared.quality import surprisals
from tools.speed.peers import TEMPERATURE, LlamaCpp, Transformers, timed

GRANITE, LARGE_MODEL = "ibm-granite/granite-4.0-350m", "HuggingFaceTB/SmolLM3-3B"
_PROMPT = range(1000, 1128)
_ROUNDS, _PASSES_IN_A_ROUND = 10, 7
_STYLE_TOKENS = 40
_CTG = str(Path(sys.executable).with_name("ctg"))
_FIVE_WORDS = ("write", "--words", "5", "--device", "cpu", "--model")


class Pair(NamedTuple):
    row: str
    ours: float
    beside: float


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    """The median time of a few calls."""
    return 1000 * median(timed(work, *arguments)[1] for _ in range(_PASSES_IN_A_ROUND))


def passes(model: str) -> Iterator[Pair]:
    """One forward pass of 1, 4 and 16 rows after a prompt of 128 tokens."""
    ours, llama, prompt = load_model(model, "cpu"), LlamaCpp(model), Context.start(_PROMPT)
    ours.predict([prompt])
    llama.begin(_PROMPT)
    weight_bytes = sum(weight.numel() for weight in load_network(model).parameters())  # one for each weight
    weights = torch.ones(weight_bytes // 4)
    for _ in range(_ROUNDS):
        for rows in (1, 4, 16):
            own = _milliseconds(ours.predict, [prompt.extend([token]) for token in range(rows)])
            yield Pair(f"{rows} rows", own, _milliseconds(llama.forward, _PROMPT[:rows]))
            if rows == 1:
                yield Pair("weights", own, _milliseconds(weights.sum))


def _decode(model: LocalModel, contexts: Sequence[Context], tokens: int, temperature: float) -> None:
    """Sample so many tokens after each context, side by side, with no control and no stopping."""
    sampler, rng = Sampler(temperature), random.Random(0)
    for _ in range(tokens):
        rows = zip(contexts, model.predict(contexts), strict=True)
        contexts = [Context(sampler.draw(row, rng, model.stop_tokens), context) for context, row in rows]


def one_text(model: str) -> Iterator[Pair]:
    """Landing on 100 words, beside as many tokens as it delivered, written with no control."""
    ours, stock, llama = load_model(model, "cpu"), Transformers(model), LlamaCpp(model)
    writer = Writer(model, device="cpu", progress=False)
    writer.write("Warm up.", 3)
    for example in load_requests("sample", 8):
        request = Request(example.prompt, 100)
        [result], seconds = timed(writer.write_many, [request])
        prompt = ours.encode_chat([plain_message(request.prompt, request.target)])
        tokens = len(ours.encode(result.text))
        yield Pair(
            "text, ours", seconds, timed(_decode, ours, [Context.start(prompt)], tokens, TEMPERATURE)[1]
        )
        yield Pair("text, transformers", seconds, timed(stock.generate, prompt, tokens)[1])
        yield Pair("text, llama", seconds, timed(llama.generate, prompt, tokens)[1])


def trimming(model: str) -> Iterator[Pair]:
    """Editing the longest of the chapters' essays, beside landing on 100 words."""
    writer, essay = Writer(model, device="cpu", progress=False), max(load_texts("test").values(), key=count)
    entailment([("Warm up.", writer.rewrite("We warm up in order to run.", 5).text)])
    for seed, example in enumerate(load_requests("sample", 8)):
        ours = timed(writer.rewrite, essay, count(essay) - 50, seed=seed)[1]
        yield Pair("trim", ours, timed(writer.write, example.prompt, 100)[1])


def perplexity(model: str) -> Iterator[Pair]:
    """The perplexity of reference answers after their prompts, as granite needs its chat template."""
    answers = [
        (text, asked.prompt) for source in ("short", "sample") for asked, text in load_examples(source)
    ]
    for row, name in {"perplexity": model, "perplexity, granite": GRANITE}.items():
        fast, exact = (
            [math.exp(fmean(surprisals(load_model(name, "cpu", dtype), *pair))) for pair in answers]
            for dtype in ("int8", "float32")
        )
        yield from (Pair(row, *pair) for pair in zip(fast, exact, strict=True))


def style(model: str) -> Iterator[Pair]:
    """The shipped models, with all their attributes set, beside their own network without conditioning."""

    def per_token(backend: LocalModel, start: Context) -> float:
        starts = [start] * defaults.CANDIDATES
        seconds = timed(_decode, backend, starts, _STYLE_TOKENS, defaults.STYLE_TEMPERATURE)[1]
        return 1000 * seconds / len(starts) / _STYLE_TOKENS

    for name in ("published", "feedback"):
        generator = LoraGenerator(SHIPPED[name], "cpu", style_dtype("auto", "cpu"), None)
        backend, targets = generator.model, np.zeros(len(generator.scaler.names))
        base = LocalModel(backend.runner, backend.tokenizer)
        for _ in range(_ROUNDS):
            ours = per_token(backend, backend.begin(targets))
            yield Pair(name, ours, per_token(base, Context(backend.linggen.start_token)))


def _check_status(status: int) -> None:
    if status not in (0, 1):  # 1 is a missed length
        raise RuntimeError(f"ctg failed with status {status}, so its time means nothing")


def start_up(model: str) -> Iterator[Pair]:
    """Whole processes, once the model has been converted. They have no peer."""
    load_model(model, "cpu")
    for request in load_requests("short", _ROUNDS):
        commands = {
            "help": ["--help"],
            "count": ["count", "-"],
            "five words": [*_FIVE_WORDS, model, request.prompt],
        }
        for row, arguments in commands.items():
            done, seconds = timed(
                subprocess.run, [_CTG, *arguments], input=b"Some words.", capture_output=True
            )
            _check_status(done.returncode)
            yield Pair(row, seconds, 1.0)


def memory(model: str) -> Iterator[Pair]:
    """The peak memory of a process that converts the large model and writes, and of one that only writes."""
    with tempfile.TemporaryDirectory() as cache:
        for row in ("memory, converting", "memory"):
            command = [_CTG, *_FIVE_WORDS, LARGE_MODEL, "Why do cats purr?"]
            process = os.posix_spawn(_CTG, command, os.environ | {"CTG_CACHE_DIR": cache})
            _, status, usage = os.wait4(process, 0)
            _check_status(os.waitstatus_to_exitcode(status))
            yield Pair(row, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 1.0)


# Memory comes first, since a new process counts its parent's peak as its own.
TRIALS: tuple[Callable[[str], Iterator[Pair]], ...] = (
    memory,
    start_up,
    passes,
    one_text,
    trimming,
    style,
    perplexity,
)
