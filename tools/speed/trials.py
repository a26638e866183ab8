"""The measurements. Ours and its peer take turns, so a slow minute of the machine falls on both."""

import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ctg_lib import LingGen, Writer, defaults
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel, load_model
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.sources import find_source
from ctg_lib.evaluation.benchmarks import load_examples, load_requests
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.request import Request
from ctg_study.shared.quality import surprisals
from tools.llama_server import write_gguf
from tools.speed.peers import Stock, llama_seconds, timed

_MIXED_WORDS = (10, 20, 30, 45, 60, 80, 100, 120)
_STYLE_TOKENS = 40


class Pair(NamedTuple):
    row: str
    ours: float
    beside: float


def _warm_writer(model: str, method: str = defaults.METHOD, batch_size: int = 1) -> Writer:
    Writer(model, method="truncate", device="cpu", progress=False).write("Warm up.", 3)
    return Writer(model, method=method, device="cpu", batch_size=batch_size, progress=False)


def _tokens(model: str, text: str) -> int:
    """Of the delivered text alone: markers and discarded forks are cost."""
    return len(find_source(model, "cpu").model_for(0).encode(text))


def one_text(model: str) -> Iterator[Pair]:
    writer, stock = _warm_writer(model), Stock(model)
    for example in load_requests("sample", 8):
        request = Request(example.prompt, 100)
        [result], seconds = timed(writer.write_many, [request])
        message = plain_message(request.prompt, request.target)
        yield Pair("one text", seconds, stock.seconds([message], [_tokens(model, result.text)]))


def batch(model: str) -> Iterator[Pair]:
    """The peers write as many tokens in all, shared out by target, so our runaways do not pad their batch."""
    prompts = [request.prompt for source in ("short", "sample") for request in load_requests(source, 24)]
    requests = list(map(Request, prompts[:32], cycle(_MIXED_WORDS)))
    messages = [plain_message(request.prompt, request.target) for request in requests]
    aims = [request.target.aim for request in requests]
    writer, stock = _warm_writer(model, "markers", len(requests)), Stock(model)
    with tempfile.TemporaryDirectory() as folder:
        write_gguf(model, weights := Path(folder, "model.gguf"))
        for seed in range(3):
            results, seconds = timed(writer.write_many, requests, seed=seed)
            total = sum(_tokens(model, result.text) for result in results)
            shares = [round(total * aim / sum(aims)) for aim in aims]
            yield Pair("batch, stock", total / seconds, sum(shares) / stock.seconds(messages, shares))
            yield Pair(
                "batch, llama", total / seconds, sum(shares) / llama_seconds(weights, messages, shares)
            )


def perplexity(model: str) -> Iterator[Pair]:
    texts = [text for source in ("short", "sample") for _, text in load_examples(source)]
    fast, exact = (
        [math.exp(fmean(surprisals(load_model(model, "cpu", dtype), text))) for text in texts]
        for dtype in ("auto", "float32")
    )
    return map(Pair, cycle(["perplexity"]), fast, exact)


def long_text(model: str) -> Iterator[Pair]:
    writer = _warm_writer(model)
    for request in load_requests("long", 3):
        long, short = (timed(writer.write, request.prompt, words)[1] for words in (1000, 100))
        yield Pair("long text", long, short)


def _milliseconds_a_token(model: LocalModel, start: Context, seed: int) -> float:
    """With the default number of candidates side by side."""
    sampler, rng = Sampler(defaults.STYLE_TEMPERATURE), random.Random(seed)

    def write(contexts: list[Context]) -> None:
        for _ in range(_STYLE_TOKENS):
            rows = zip(contexts, model.predict(contexts), strict=True)
            contexts = [Context(sampler.draw(row, rng, model.stop_tokens), context) for context, row in rows]

    return 1000 * timed(write, [start] * defaults.CANDIDATES)[1] / defaults.CANDIDATES / _STYLE_TOKENS


def style(model: str) -> Iterator[Pair]:
    """The shipped models, with all their attributes set, beside their own network without its steering."""
    for name in ("published", "feedback"):
        linggen = LingGen.from_pretrained(name, device="cpu")
        steered = linggen._model
        base, targets = LocalModel(steered.network, steered.tokenizer), np.zeros(len(linggen.attributes))
        for seed in range(10):
            ours = _milliseconds_a_token(steered, steered.begin(targets), seed)
            yield Pair(name, ours, _milliseconds_a_token(base, Context(steered.linggen.start_token), seed))


def start_up(model: str) -> Iterator[Pair]:
    """Beside one second, so that the ratio is the time."""
    ctg = Path(sys.executable).with_name("ctg")
    for row, arguments in [("help", ["--help"]), ("count", ["count", "-"])] * 10:
        options = {"input": b"Three short words.", "capture_output": True, "check": True}
        yield Pair(row, timed(subprocess.run, [ctg, *arguments], **options)[1], 1.0)


TRIALS: tuple[Callable[[str], Iterator[Pair]], ...] = (
    start_up,
    style,
    perplexity,
    one_text,
    batch,
    long_text,
)
