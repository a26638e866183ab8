"""The int8 path's perplexity and decoding speed beside float32's. Needs CNN/DailyMail in the data folder."""

import time

import numpy as np

from ctg_lib import defaults
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.model import Model, load_model
from ctg_lib.study.benchmarks import load_requests
from ctg_lib.study.quality import surprisals
from ctg_lib.study.statistics import bootstrap

TEXTS, WORDS, ROWS, STEPS = 30, 120, 16, 30


def step_seconds(model: Model, texts: list[str]) -> list[float]:
    contexts = [Context.start(model.encode(text)[:32]) for text in texts[:ROWS]]
    log_probs, seconds = model.predict(contexts), []
    for _ in range(STEPS):
        contexts = [
            Context(int(row.argmax()), context) for row, context in zip(log_probs, contexts, strict=True)
        ]
        start = time.perf_counter()
        log_probs = model.predict(contexts)
        seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    articles = load_requests("cnn_dailymail", TEXTS)
    texts = [" ".join(article.prompt.split()[:WORDS]) for article in articles]
    nats = {}
    for dtype in ("float32", "int8"):
        model = load_model(defaults.MODEL, "cpu", dtype)
        scored = [surprisals(model, text) for text in texts]
        nats[dtype], tokens = list(map(sum, scored)), list(map(len, scored))
        speed = bootstrap(lambda seconds: ROWS / seconds, step_seconds(model, texts))
        print(f"{dtype}: {speed:.0f} tokens/s in a batch of {ROWS} (n = {STEPS} steps)")
    change = bootstrap(
        lambda fast, exact, n: np.exp((fast - exact) / n) - 1, nats["int8"], nats["float32"], tokens
    )
    print(f"int8 perplexity against float32: {change:+.1%} (n = {TEXTS} texts)")


if __name__ == "__main__":
    main()
