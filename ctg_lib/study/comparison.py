"""Several methods on the same requests: a folder with a record for each, and one of scores."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.decoding.model import load_model
from ctg_lib.request import Request
from ctg_lib.study.model_names import size_of
from ctg_lib.study.outputs import measured
from ctg_lib.study.quality import stop_probabilities, surprisals
from ctg_lib.study.records import Item, read_record, resume_record, text_digest
from ctg_lib.study.runs import Run, run_all
from ctg_lib.text.targets import Target
from ctg_lib.writer import Writer

RECORDED = Path(__file__).parents[2] / "book" / "results"
_SCORES = "scores.jsonl"


def record_path(folder: Path, method: str) -> Path:
    """Windows allows no colon in a name, so "package:function" has a plus sign for it."""
    return folder / f"{method.replace(':', '+')}.jsonl"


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


def provenance(folder: str | Path, notebook: str = "") -> str:
    """Markdown that says how the records under a folder were made, or those of them from one notebook."""
    headers = [read_record(path).header for path in sorted(Path(folder).rglob("*.jsonl"))]
    headers = [header for header in headers if notebook in header["command"]]
    writing = [header for header in headers if "method" in header["settings"]] or headers

    def listed(values: Iterable[str], joint: str = " and ") -> str:
        return joint.join(dict.fromkeys(filter(None, values)))

    models = listed(sorted((header["settings"].get("model", "") for header in writing), key=size_of))
    dtypes = listed(header["settings"].get("dtype", "") for header in writing)
    made = f"with {models} in {dtypes} " if models else ""
    processors = listed(header["hardware"]["processor"] for header in writing)
    commands = listed((header["command"] for header in sorted(headers, key=lambda h: h["started"])), "\n")
    fence = max(["``", *re.findall("`+", commands)], key=len) + "`"  # a prompt in a command cannot close it
    return f"**Recorded** {html.escape(made)}({processors}), by:\n\n{fence}sh\n{commands}\n{fence}"
