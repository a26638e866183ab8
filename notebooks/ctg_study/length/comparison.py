"""Several methods on the same requests: a folder with a record for each, and one of scores."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import pandas as pd

from ctg_lib.decoding.local_model import load_model
from ctg_lib.evaluation.scoring import measured
from ctg_lib.io.records import Item, read_record, text_digest
from ctg_lib.request import Request
from ctg_lib.text.targets import Target
from ctg_lib.writer import Writer
from ctg_study.length.runner import Runner
from ctg_study.shared.quality import stop_probabilities, surprisals
from ctg_study.shared.records import fill_record

_SCORES = "scores.jsonl"


def compare(
    runner: Runner, writers: Mapping[str, Writer], requests: Sequence[Request], folder: Path, scorer: str = ""
) -> pd.DataFrame:
    """Run or resume each writer, score the texts if a `scorer` model is named, and load their rows."""
    [runs] = runner.write([(writers, requests, folder)])
    if scorer:
        _score(runner, runs, requests, scorer, folder / _SCORES)
    asked = pd.DataFrame([{"method": name, "id": item["id"]} for name in runs for item in runs[name]])
    return asked.merge(load_comparison(folder))


def _score(
    runner: Runner, runs: Mapping[str, list[Item]], requests: Sequence[Request], scorer: str, path: Path
) -> None:
    """Record each text's surprisals and stop probability. A text that was rewritten is scored again."""
    settings = runner.source().settings

    def scores(missing: list[tuple[Request, str]]) -> Iterator[Item]:
        model = load_model(runner.model, runner.device, runner.dtype)
        scoring_model = load_model(scorer, runner.device, "float32")
        for request, group in groupby(missing, key=lambda task: task[0]):
            texts = [text for _, text in group]
            for text, stop in zip(texts, stop_probabilities(model, request, texts), strict=True):
                nats = [round(value, 2) for value in surprisals(scoring_model, text)]
                yield {"nats": nats, "plain_stop_probability": stop}

    tasks = [
        ({"method": name, "id": item["id"], "digest": text_digest(item["text"])}, (request, item["text"]))
        for request, *items in zip(requests, *runs.values(), strict=True)
        for name, item in zip(runs, items, strict=True)
        if "unabridged" not in item
    ]
    fill_record(path, settings | {"scorer": scorer}, runner.command, tasks, scores)


def measures_of(item: Item) -> Item:
    """Measure an item's text afresh. An abridged one keeps the measures of the whole text."""
    measures = measured(item["text"], Target.parse(item["target"]), item["counter"], item.get("chars", ""))
    return item.get("unabridged") or measures | {"digest": text_digest(item["text"])}


def load_comparison(folder: str | Path) -> pd.DataFrame:
    """Load a folder of records, with a row for each method and item."""
    rows = []
    for path in sorted(Path(folder).glob("*.jsonl")):
        for item in read_record(path).items if path.name != _SCORES else []:
            rows.append({"method": path.stem.replace("+", ":")} | item | measures_of(item))
    frame, scores = pd.DataFrame(rows).astype({"stop_probability": float}), Path(folder) / _SCORES
    return frame.merge(pd.DataFrame(read_record(scores).items), how="left") if scores.exists() else frame
