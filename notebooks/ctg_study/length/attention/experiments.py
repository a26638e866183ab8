"""The attention chapter's experiments. Each fills a record, and resumes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ctg_lib.decoding.local_model import load_model
from ctg_lib.evaluation.benchmarks import spread_target
from ctg_lib.io.records import Item, read_record, resume_record
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled
from ctg_lib.linggen.checkpoint import load_checkpoint, locate
from ctg_lib.linggen.generation import LingGen
from ctg_lib.markergen.markers import Markers
from ctg_lib.markergen.prompts import plain_message
from ctg_lib.request import Request
from ctg_lib.result import Result
from ctg_lib.runs import Run, run_all
from ctg_lib.writer import Writer
from ctg_study.length.attention.maps import (
    NEUTRAL,
    Transcript,
    attention_maps,
    entropies,
    first_token_shares,
    marker_shares,
)

MARKERS, BOS = "markers.jsonl", "bos.jsonl"


@dataclass(frozen=True)
class FalseMarkers(Markers):
    """Shows the count times `factor`, or with 0 a neutral note. The places are the same whatever is shown."""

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


def _fill(
    path: Path,
    settings: Mapping[str, Any],
    command: str,
    work: Mapping[tuple[str, str, str], Callable[[], Item]],
) -> None:
    with resume_record(path, settings, command) as (finished, append):
        done = {(item["setting"], item["shown"], item["id"]) for item in finished}
        for key, measure in work.items():
            if key not in done:
                append(dict(zip(("setting", "shown", "id"), key, strict=True)) | measure())


def transcript(writer: Writer, request: Request, result: Result, label: str | None = None) -> Transcript:
    model = load_model(*(writer.settings[key] for key in ("model", "device", "dtype")))
    message = Markers().explained(plain_message(request.prompt, request.target), request.prompt)
    return Transcript.of(model, message, result, label)


def study_markers(
    writers: Mapping[str, Writer], requests: Sequence[Request], folder: Path, seed: int, command: str
) -> None:
    """Write under each schedule, then read each text again, with its markers and with neutral notes."""
    settings = {key: next(iter(writers.values())).settings[key] for key in ("model", "device", "dtype")}

    def measure(writer: Writer, request: Request, result: Result, label: str | None) -> Item:
        read = transcript(writer, request, result, label)
        maps = attention_maps(load_model(*settings.values()), read.context)
        return _summary(maps, read.start, marker_shares(maps, read.is_marker))

    work = {}
    runs = [Run(writer, requests, folder / "texts" / f"{name}.jsonl") for name, writer in writers.items()]
    for (name, writer), items in zip(writers.items(), run_all(runs, seed=seed, command=command), strict=True):
        for request, item in zip(requests, items, strict=True):
            for shown, label in {"markers": None, "neutral": NEUTRAL}.items():
                work[name, shown, item["id"]] = partial(
                    measure, writer, request, Result.from_dict(item), label
                )
    _fill(folder / MARKERS, settings | {"seed": seed}, command, work)


def bos_reader(name: str, with_vector: bool = True) -> Callable[[Styled], np.ndarray]:
    """Gives a LingGen's attention maps over a text. Without its vector, the start token is the plain one."""
    network = load_checkpoint(locate(name))
    if not with_vector:
        for weight in network.encoder.projection.parameters():
            weight.data.zero_()
    model = LingGenBackend(network)

    def maps(styled: Styled) -> np.ndarray:
        wanted = pd.DataFrame([styled.target], columns=network.scaler.names, dtype=float)
        start = model.begin(network.scaler.z_scores(wanted)[0])
        return attention_maps(model, start.extend(network.encode_text(styled.text)))

    return maps


def study_bos(name: str, items: int, folder: Path, seed: int, command: str) -> None:
    """Ask for texts of 20 to 60 words, and read each with its vector and without."""
    linggen = LingGen.from_pretrained(name, device="cpu")
    readers = {"vector": bos_reader(name), "no vector": bos_reader(name, with_vector=False)}
    requests = [{"total_words": spread_target(rank, 20, 60)} for rank in range(items)]

    def measure(shown: str, styled: Styled) -> Item:
        maps = readers[shown](styled)
        return _summary(maps, 1, first_token_shares(maps, 1))

    work = {
        (Path(name).name, shown, str(number)): partial(measure, shown, styled)
        for number, styled in enumerate(linggen.generate_each(requests, candidates=1, seed=seed), start=1)
        for shown in readers
    }
    _fill(folder / BOS, linggen.settings | {"seed": seed}, command, work)


def load_attention(path: Path) -> pd.DataFrame:
    """A row for each text, way of reading it and layer. Texts with no word after a marker are left out."""
    rows = pd.DataFrame([item for item in read_record(path).items if item["even_share"] is not None])
    columns = ["share", "first_token", "entropy", "entropy_without_first"]
    rows = rows.assign(layer=[list(range(1, len(shares) + 1)) for shares in rows.share])
    rows = rows.explode([*columns, "layer"], ignore_index=True).astype(
        dict.fromkeys(columns, float) | {"layer": int}
    )
    return rows.assign(lift=rows.share / rows.even_share)
