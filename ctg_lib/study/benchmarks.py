"""Length benchmarks: fixed prompts with fixed targets, in a validation and a test split."""

import csv
import json
import math
import random
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

from ctg_lib.errors import check_choice, check_whole
from ctg_lib.request import Request
from ctg_lib.study.data import data_lines
from ctg_lib.text.files import read_requests

SAMPLES = ("sample", "long")  # model-written for this project, and shipped with it
SPLITS = ("validation", "test")


def _truthfulqa() -> list[str]:
    return [row["Question"].strip() for row in csv.DictReader(data_lines("truthfulqa/TruthfulQA.csv"))]


def _cnn_dailymail() -> list[str]:
    rows = map(json.loads, data_lines("cnn_dailymail/test-00000-of-00001.jsonl"))
    return [f"{row['article']}\n\nSummarize the article above." for row in rows]


def _hanna() -> list[str]:
    premises = dict.fromkeys(
        row["Prompt"].strip() for row in csv.DictReader(data_lines("hanna/hanna_llm_stories.csv"))
    )
    return [f"Write a story from this idea: {premise}" for premise in premises]


# Each benchmark's prompts and its shortest and longest target. The paper takes targets from reference
# answers; ours are drawn, because TruthfulQA's are one line long and HANNA's run to 1,000 words.
BENCHMARKS: dict[str, tuple[Callable[[], list[str]], int, int]] = {
    "truthfulqa": (_truthfulqa, 10, 300),
    "cnn_dailymail": (_cnn_dailymail, 20, 150),
    "hanna": (_hanna, 50, 300),
}


def _spread_target(rank: int, shortest: int, longest: int) -> int:
    """Both extremes, then golden-ratio steps on a log scale: any first n items cover the range evenly."""
    share = (1.0, 0.0)[rank] if rank < 2 else (rank - 1) * (math.sqrt(5) - 1) / 2 % 1
    return round(shortest * (longest / shortest) ** share)


def load_benchmark(name: str, split: str = "test") -> list[Request]:
    """A split's items in their fixed order. An id ends in the prompt's place in its file."""
    check_choice("benchmark", name, BENCHMARKS)
    check_choice("split", split, SPLITS)
    read_prompts, shortest, longest = BENCHMARKS[name]
    prompts = read_prompts()
    order = random.Random(name).sample(range(len(prompts)), len(prompts))
    held_out = len(order) // 4
    chosen = order[:held_out] if split == "validation" else order[held_out:]
    return [
        Request(prompts[place], _spread_target(rank, shortest, longest), id=f"{name}/{place}")
        for rank, place in enumerate(chosen)
    ]


def load_requests(data: str, items: int, split: str = "test") -> list[Request]:
    """Up to `items` requests from a sample, a user's file, or benchmarks named with commas, taken in turn."""
    check_whole("items", items)
    if data in SAMPLES:
        return read_requests(Path(__file__).with_name(f"{data}_prompts.csv"))[:items]
    if Path(data).suffix:
        return read_requests(data)[:items]
    benchmarks = [load_benchmark(name.strip(), split) for name in data.split(",")]
    return [request for turn in zip_longest(*benchmarks) for request in turn if request][:items]
