"""Several methods on the same requests: a folder with a record for each, and one of scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.decoding.local_model import load_model
from ctg_lib.evaluation.scoring import measured
from ctg_lib.io.records import Item, read_record, resume_record, text_digest
from ctg_lib.request import Request
from ctg_lib.runs import Run, run_all
from ctg_lib.text.targets import Target
from ctg_lib.writer import Writer
from ctg_study.shared.quality import stop_probabilities, surprisals
from ctg_study.shared.records import record_path

_SCORES = "scores.jsonl"


def compare(
    writers: Mapping[str, Writer],
    requests: Sequence[Request],
    folder: str | Path,
    *,
    scorer: str = "",
    seed: int = 0,
    command: str = "",
) -> pd.DataFrame:
    """Run or resume each writer, score the texts if a `scorer` model is named, and load their rows."""
    folder = Path(folder)
    planned = [Run(writer, requests, record_path(folder, name)) for name, writer in writers.items()]
    runs = dict(zip(writers, run_all(planned, seed=seed, command=command), strict=True))
    if scorer:
        _score(runs, requests, next(iter(writers.values())), scorer, folder / _SCORES, command)
    asked = pd.DataFrame([{"method": name, "id": item["id"]} for name in runs for item in runs[name]])
    return asked.merge(load_comparison(folder))


def _score(
    runs: Mapping[str, list[Item]],
    requests: Sequence[Request],
    writer: Writer,
    scorer: str,
    path: Path,
    command: str,
) -> None:
    """A score is keyed by its text too, so that a text that was written again is scored again."""
    model, device, dtype = (writer.settings[key] for key in ("model", "device", "dtype"))
    settings = {"model": model, "device": device, "dtype": dtype, "scorer": scorer}
    with resume_record(path, settings, command) as (finished, append):
        scored = {(score["method"], score["id"], score["digest"]) for score in finished}
        models = None
        for place, request in enumerate(requests):
            items = {name: run[place] for name, run in runs.items()}
            new = {
                name: item
                for name, item in items.items()
                if "unabridged" not in item and (name, item["id"], text_digest(item["text"])) not in scored
            }
            if not new:
                continue
            models = models or (load_model(model, device, dtype), load_model(scorer, device, "float32"))
            stops = stop_probabilities(models[0], request, [item["text"] for item in new.values()])
            for (name, item), stop in zip(new.items(), stops, strict=True):
                nats = [round(value, 2) for value in surprisals(models[1], item["text"])]
                key = {"method": name, "id": item["id"], "digest": text_digest(item["text"])}
                append(key | {"nats": nats, "plain_stop_probability": stop})


def measures_of(item: Item) -> Item:
    """Afresh from the text, unless quotations were taken out of it."""
    measures = measured(item["text"], Target.parse(item["target"]), item["counter"], item.get("chars", ""))
    return item.get("unabridged") or measures | {"digest": text_digest(item["text"])}


def load_comparison(folder: str | Path) -> pd.DataFrame:
    """A row for each method and item."""
    rows = []
    for path in sorted(Path(folder).glob("*.jsonl")):
        for item in read_record(path).items if path.name != _SCORES else []:
            rows.append({"method": path.stem.replace("+", ":")} | item | measures_of(item))
    frame, scores = pd.DataFrame(rows).astype({"stop_probability": float}), Path(folder) / _SCORES
    return frame.merge(pd.DataFrame(read_record(scores).items), how="left") if scores.exists() else frame
