"""The attention chapter's experiments. Each fills a record, and resumes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib.decoding.torch_runner import TorchRunner
from ctg_lib.evaluation.benchmarks import spread_target
from ctg_lib.io.records import Item, read_record
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled
from ctg_lib.linggen.checkpoint import load_checkpoint, locate
from ctg_lib.linggen.generation import LingGen
from ctg_lib.markergen.markers import Markers
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.writer import Writer
from ctg_study.length.attention.maps import (
    NEUTRAL,
    Transcript,
    attention_maps,
    entropies,
    first_token_shares,
    load_for_attention,
    marker_shares,
)
from ctg_study.length.runner import Runner
from ctg_study.shared.records import fill_record

MARKERS, BOS = "markers.jsonl", "bos.jsonl"


@dataclass(frozen=True)
class FalseMarkers(Markers):
    """Markers that show the count times `factor`, or with 0 a neutral note, at the usual positions."""

    factor: float = 1.0

    def positions(self, n: int) -> list[int]:
        return super().positions(3 * n)  # past N too, or their end would itself be a signal

    def label(self, written: int, n: int, chinese: bool = False) -> str:
        return super().label(round(self.factor * written), n, chinese) if self.factor else NEUTRAL


def _summary(maps: np.ndarray, start: int, shares: tuple[np.ndarray, float]) -> Item:
    if np.isnan(shares[1]):  # the text ended before its first marker, or with it
        return {"even_share": None}
    layers = {
        "share": shares[0],
        "first_token": first_token_shares(maps, start)[0],
        "entropy": entropies(maps, start),
        "entropy_without_first": entropies(maps, start, without_first=True),
    }
    rounded = {name: values.astype(float).round(4).tolist() for name, values in layers.items()}
    return {"even_share": round(shares[1], 4), **rounded}


def transcript(writer: Writer, request: Request, result: Result, label: str | None = None) -> Transcript:
    """The tokens that a marker writer's model read, with `label`, if any, in place of each marker."""
    model = load_for_attention(*(writer.settings[key] for key in ("model", "device", "dtype")))
    message = Markers().explained(plain_message(request.prompt, request.target), request.prompt)
    return Transcript.of(model, message, result, label)


def study_markers(
    runner: Runner, writers: Mapping[str, Writer], requests: Sequence[Request], folder: Path
) -> None:
    """Write under each schedule, and record the attention over each text, with markers and with notes."""

    def measure(writer: Writer, request: Request, item: Item, label: str | None) -> Item:
        read = transcript(writer, request, Result.from_dict(item), label)
        maps = attention_maps(load_for_attention(runner.model, runner.device, runner.dtype), read.context)
        return _summary(maps, read.start, marker_shares(maps, read.is_marker))

    [texts] = runner.write([(writers, requests, folder / "texts")])
    tasks = [
        ({"setting": name, "shown": shown, "id": item["id"]}, (writer, request, item, label))
        for name, writer in writers.items()
        for request, item in zip(requests, texts[name], strict=True)
        for shown, label in {"markers": None, "neutral": NEUTRAL}.items()
    ]
    settings = runner.source().settings | {"seed": runner.seed}
    fill_record(folder / MARKERS, settings, runner.command, tasks, partial(starmap, measure))


def bos_reader(name: str, with_vector: bool = True) -> Callable[[Styled], np.ndarray]:
    """A function from a text to LingGen's attention maps over it, with or without the attribute vector."""
    network = load_checkpoint(locate(name))
    if not with_vector:
        for weight in network.encoder.projection.parameters():
            weight.data.zero_()
    model = LingGenBackend(network, TorchRunner(network.base))

    def maps(styled: Styled) -> np.ndarray:
        wanted = pd.DataFrame([styled.target], columns=network.scaler.names, dtype=float)
        start = model.begin(network.scaler.z_scores(wanted)[0])
        return attention_maps(model, start.extend(network.encode_text(styled.text)))

    return maps


def study_bos(name: str, items: int, folder: Path, seed: int, command: str) -> None:
    """Have LingGen write 20 to 60 words, and record its attention with the vector and without."""
    linggen = LingGen.from_pretrained(name, device="cpu")
    readers = {"vector": bos_reader(name), "no vector": bos_reader(name, with_vector=False)}
    requests = [{"total_words": spread_target(rank, 20, 60)} for rank in range(items)]

    def measure(shown: str, styled: Styled) -> Item:
        maps = readers[shown](styled)
        return _summary(maps, 1, first_token_shares(maps, 1))

    tasks = [
        ({"setting": Path(name).name, "shown": shown, "id": str(number)}, (shown, styled))
        for number, styled in enumerate(linggen.generate_each(requests, candidates=1, seed=seed), start=1)
        for shown in readers
    ]
    fill_record(folder / BOS, linggen.settings | {"seed": seed}, command, tasks, partial(starmap, measure))


def load_attention(path: Path) -> pd.DataFrame:
    """A row for each text, way of reading it and layer. Texts with no word after a marker are left out."""
    rows = pd.DataFrame([item for item in read_record(path).items if item["even_share"] is not None])
    columns = ["share", "first_token", "entropy", "entropy_without_first"]
    rows = rows.assign(layer=[list(range(1, len(shares) + 1)) for shares in rows.share])
    rows = rows.explode([*columns, "layer"], ignore_index=True).astype(
        dict.fromkeys(columns, float) | {"layer": int}
    )
    return rows.assign(lift=rows.share / rows.even_share)
