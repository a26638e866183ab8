"""Several methods on the same requests: a folder with a record for each, and one of scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ctg_lib.decoding.model import load_model
from ctg_lib.markergen.markers import marker_screen
from ctg_lib.request import Request
from ctg_lib.study.quality import stop_probabilities, surprisals
from ctg_lib.study.records import Item, read_record, resume_record, text_digest
from ctg_lib.study.runs import run_requests
from ctg_lib.text.counting import count
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete
from ctg_lib.text.targets import Target
from ctg_lib.writer import Writer

RECORDED = Path(__file__).parents[2] / "book" / "results"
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
    runs = {
        name: run_requests(writer, requests, folder / f"{name}.jsonl", seed=seed, command=command)
        for name, writer in writers.items()
    }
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
                if (name, item["id"], text_digest(item["text"])) not in scored
            }
            if not new:
                continue
            models = models or (load_model(model, device, dtype), load_model(scorer, device, "float32"))
            stops = stop_probabilities(models[0], request, [item["text"] for item in new.values()])
            for (name, item), stop in zip(new.items(), stops, strict=True):
                nats = [round(value, 2) for value in surprisals(models[1], item["text"])]
                key = {"method": name, "id": item["id"], "digest": text_digest(item["text"])}
                append(key | {"nats": nats, "plain_stop_probability": stop})


def load_comparison(folder: str | Path) -> pd.DataFrame:
    """A row for each method and item. Counts and errors are measured afresh from the texts."""
    rows = []
    screen = marker_screen("")
    for path in sorted(Path(folder).glob("*.jsonl")):
        for item in read_record(path).items if path.name != _SCORES else []:
            text, target = item["text"], Target.parse(item["target"])
            words = count(text, item["counter"])
            measured = {
                "words": words,
                "aim": target.aim,
                "on_target": target.accepts(words),
                "error": target.error(words),
                "complete": is_complete(text),
                "leaked_marker": bool(screen.pattern.search(text)),
                "repetition": repeated_share(text),
            }
            rows.append({"method": path.stem, "digest": text_digest(text)} | item | measured)
    frame, scores = pd.DataFrame(rows).astype({"stop_probability": float}), Path(folder) / _SCORES
    return frame.merge(pd.DataFrame(read_record(scores).items), how="left") if scores.exists() else frame


def provenance(folder: str | Path) -> str:
    """Markdown that says how a recorded comparison was made."""
    header = read_record(min(Path(folder).glob("*.jsonl"))).header
    made = "with {model} in {dtype}".format(**header["settings"])
    return f"**Recorded** {made} ({header['hardware']['processor']}), by:\n\n```sh\n{header['command']}\n```"
