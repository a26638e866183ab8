"""Length benchmarks: fixed prompts with fixed targets, in a validation and a test split."""

import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ctg_lib.errors import check_choice, check_whole
from ctg_lib.evaluation import benchmark_readers as readers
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
    "everyday",
    "everyday_validation",
    "phrases",
    "phrases_validation",
    "system_validation",
)
SPLITS = ("validation", "test")


@dataclass(frozen=True)
class Benchmark:
    """A public benchmark.

    Attributes:
        read: Reads its entries from the data folder.
        lengths: The shortest and the longest target to give the entries that have none of their own.
        counter: The word counter by which it is scored.
    """

    read: Callable[[], list[readers.Entry]]
    lengths: tuple[int, int] = (1, 1)
    counter: str = "writer"


# The paper takes targets from reference answers. Ours are drawn: the manual says why, and how they differ.
BENCHMARKS = {
    "truthfulqa": Benchmark(readers.truthfulqa, (10, 300)),
    "cnn_dailymail": Benchmark(readers.cnn_dailymail, (20, 150)),
    "hanna": Benchmark(readers.hanna, (50, 300)),
    "heuristic": Benchmark(readers.heuristic, (500, 1000)),
    "open_qa": Benchmark(readers.open_qa, (100, 400)),
    "gaokao": Benchmark(readers.gaokao, (50, 150)),
    "ifeval": Benchmark(readers.ifeval, counter="ifeval"),
}


class Example(NamedTuple):
    """A request and its reference answer, which is empty if there is none."""

    request: Request
    reference: str  # empty if there is none


def spread_target(rank: int, shortest: int, longest: int) -> int:
    """Choose the target of the item at `rank`, so that any first n items cover the range evenly.

    The first two are the extremes, and the rest take golden-ratio steps on a log scale.
    """
    share = (1.0, 0.0)[rank] if rank < 2 else (rank - 1) * (math.sqrt(5) - 1) / 2 % 1
    return round(shortest * (longest / shortest) ** share)


def _name_and_target(data: str) -> tuple[str, str]:
    """Split "open_qa@100" or "mine.txt@100" into the source, and the one target for all its prompts."""
    name, at, target = data.rpartition("@")
    return (name, target) if at and not Path(data).exists() else (data, "")


def _is_benchmark(data: str) -> bool:
    name, _ = _name_and_target(data)
    return name in BENCHMARKS or not (name in SAMPLES or Path(name).suffix or Path(name).exists())


def _load_benchmark(data: str, split: str) -> list[Example]:
    """Load one split of a benchmark. An id ends in the prompt's index in the benchmark's file."""
    name, fixed = _name_and_target(data)
    check_choice("benchmark", name, BENCHMARKS)
    entries, lengths = BENCHMARKS[name].read(), BENCHMARKS[name].lengths
    order = random.Random(name).sample(range(len(entries)), len(entries))
    held_out = len(order) // 4
    examples = []
    for rank, index in enumerate(order[:held_out] if split == "validation" else order[held_out:]):
        prompt, reference, words = entries[index]
        request = Request(prompt, fixed or words or spread_target(rank, *lengths), id=f"{data}/{index}")
        examples.append(Example(request, reference))
    return examples


def load_examples(data: str, split: str = "test") -> list[Example]:
    """Load all of a benchmark's split, of a shipped sample or of a user's file, in a fixed order."""
    check_choice("split", split, SPLITS)
    if _is_benchmark(data):
        return _load_benchmark(data, split)
    name, fixed = _name_and_target(data)
    path = Path(__file__).with_name("prompts") / f"{name}.csv" if name in SAMPLES else Path(name)
    examples = [Example(row.request, row.reference) for row in read_rows(path, fixed or None)]
    return [Example(replace(request, words=fixed), text) for request, text in examples] if fixed else examples


def sources(data: str) -> list[str]:
    """Split a list of sources at its commas, unless the whole is the name of a file."""
    name, target = _name_and_target(data)
    is_one_file = Path(name).exists() and not re.search(r",(?!\d{3}\b)", target)  # as in mine.txt@1,000
    return [data] if is_one_file else [source.strip() for source in data.split(",")]


def load_requests(data: str, items: int, split: str = "test") -> list[Request]:
    """Load up to `items` requests, taking one from each source in turn."""
    check_whole("items", items)
    loaded = [load_examples(source, split) for source in sources(data)]
    return [example.request for turn in zip_longest(*loaded) for example in turn if example][:items]


def default_items(data: str, default: int) -> int:
    """Return a number of items that covers all of a user's files, or `default` if `data` names none."""
    own = [
        name for name in sources(data) if not (_is_benchmark(name) or _name_and_target(name)[0] in SAMPLES)
    ]
    # `load_requests` takes from every source in turn.
    return max(len(load_examples(source)) for source in own) * len(sources(data)) if own else default


def counter_of(data: str) -> str:
    """Return the name of the word counter by which a source is scored."""
    benchmark = BENCHMARKS.get(data.partition("@")[0])
    return benchmark.counter if benchmark else "writer"


def folder_name(data: str) -> str:
    """Name the folder for a source's records, in a way that Windows allows too."""
    name, fixed = _name_and_target(data)
    name = name if _is_benchmark(data) else Path(name).resolve().stem
    return f"{name}@{Target.parse(fixed)}".replace("<", "under-").replace(">", "over-") if fixed else name
