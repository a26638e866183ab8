"""Length benchmarks: fixed prompts with fixed targets, in a validation and a test split."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ctg_lib.errors import check_choice, check_whole
from ctg_lib.evaluation import benchmark_readers as files
from ctg_lib.io.request_files import read_rows
from ctg_lib.request import Request
from ctg_lib.text.targets import Target

# Model-written for this project, and shipped with it.
SAMPLES = (
    "sample",
    "short",
    "long",
    "styled",
    "styled_validation",
)
SPLITS = ("validation", "test")


@dataclass(frozen=True)
class Benchmark:
    """Targets are drawn from `lengths`, unless the file has its own."""

    read: Callable[[], list[files.Entry]]
    lengths: tuple[int, int] = (1, 1)
    counter: str = "writer"


# The paper takes targets from reference answers. Ours are drawn: the manual says why, and how they differ.
BENCHMARKS = {
    "truthfulqa": Benchmark(files.truthfulqa, (10, 300)),
    "cnn_dailymail": Benchmark(files.cnn_dailymail, (20, 150)),
    "hanna": Benchmark(files.hanna, (50, 300)),
    "heuristic": Benchmark(files.heuristic, (500, 1000)),
    "open_qa": Benchmark(files.open_qa, (100, 400)),
    "gaokao": Benchmark(files.gaokao, (50, 150)),
    "ifeval": Benchmark(files.ifeval, counter="ifeval"),
}


class Example(NamedTuple):
    request: Request
    reference: str  # empty if there is none


def spread_target(rank: int, shortest: int, longest: int) -> int:
    """Both extremes, then golden-ratio steps on a log scale: any first n items cover the range evenly."""
    share = (1.0, 0.0)[rank] if rank < 2 else (rank - 1) * (math.sqrt(5) - 1) / 2 % 1
    return round(shortest * (longest / shortest) ** share)


def _name_and_target(data: str) -> tuple[str, str]:
    """ "open_qa@100" or "mine.txt@100" gives the prompts that one target."""
    name, at, target = data.rpartition("@")
    return (name, target) if at and not Path(data).exists() else (data, "")


def _is_benchmark(data: str) -> bool:
    name, _ = _name_and_target(data)
    return name in BENCHMARKS or not (name in SAMPLES or Path(name).suffix or Path(name).exists())


def _benchmark(data: str, split: str) -> list[Example]:
    """An id ends in the prompt's place in its file."""
    name, fixed = _name_and_target(data)
    check_choice("benchmark", name, BENCHMARKS)
    entries, lengths = BENCHMARKS[name].read(), BENCHMARKS[name].lengths
    order = random.Random(name).sample(range(len(entries)), len(entries))
    held_out = len(order) // 4
    examples = []
    for rank, place in enumerate(order[:held_out] if split == "validation" else order[held_out:]):
        prompt, reference, words = entries[place]
        request = Request(prompt, fixed or words or spread_target(rank, *lengths), id=f"{data}/{place}")
        examples.append(Example(request, reference))
    return examples


def load_examples(data: str, split: str = "test") -> list[Example]:
    """All of one benchmark's split, sample or user's file, in its fixed order."""
    check_choice("split", split, SPLITS)
    if _is_benchmark(data):
        return _benchmark(data, split)
    name, fixed = _name_and_target(data)
    path = Path(__file__).with_name("prompts") / f"{name}.csv" if name in SAMPLES else Path(name)
    examples = [Example(row.request, row.reference) for row in read_rows(path, fixed or None)]
    return [Example(replace(request, words=fixed), text) for request, text in examples] if fixed else examples


def sources(data: str) -> list[str]:
    """Several are joined by commas, unless that is the name of a file."""
    return [data] if Path(_name_and_target(data)[0]).exists() else [name.strip() for name in data.split(",")]


def load_requests(data: str, items: int, split: str = "test") -> list[Request]:
    """Up to `items` requests, taken from the sources in turn."""
    check_whole("items", items)
    loaded = [load_examples(source, split) for source in sources(data)]
    return [example.request for turn in zip_longest(*loaded) for example in turn if example][:items]


def counter_of(data: str) -> str:
    """The counter by which a source is marked."""
    benchmark = BENCHMARKS.get(data.partition("@")[0])
    return benchmark.counter if benchmark else "writer"


def folder_name(data: str) -> str:
    """For a source's records. It is legal on Windows too."""
    name, fixed = _name_and_target(data)
    name = name if _is_benchmark(data) else Path(name).resolve().stem
    return f"{name}@{Target.parse(fixed)}".replace("<", "under-").replace(">", "over-") if fixed else name
