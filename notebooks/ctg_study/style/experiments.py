"""Testing attribute control: ask for subsets of real texts' attributes, and record what comes back.

A folder holds the references, a record for each system, their fluency under scores/ and their speed under
times/. No record holds the corpus's words, which may not be ours to share.
"""

import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ctg_lib.decoding.devices import choose_device, choose_dtype
from ctg_lib.decoding.local_model import load_model
from ctg_lib.decoding.sampler import item_seed
from ctg_lib.errors import InputError
from ctg_lib.io.records import Item, text_digest
from ctg_lib.linggen.best_of_n import Styled
from ctg_lib.linggen.corpus import LABELS
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.counting import count
from ctg_lib.text.repetition import new_ngrams
from ctg_study.shared.quality import surprisals
from ctg_study.shared.records import fill_record, record_path

COUNTS = (1, 5, 10, 20, 40)
REFERENCES, SCORES, TIMES = "references", "scores", "times"


class System(Protocol):
    """What writes texts to attribute targets: a LingGen, or one of its baselines."""

    @property
    def settings(self) -> Mapping[str, Any]: ...

    def generate_each(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        candidates: int,
        temperature: float,
        seed: int,
        ids: Sequence[str],
    ) -> Iterator[Styled]: ...


def draw_requests(
    references: pd.DataFrame, seed: int, counts: Sequence[int] = COUNTS, draws: int = 1
) -> dict[str, dict[str, float]]:
    """Draw a subset of attributes for each reference and count, under the id "reference/count"."""
    requests = {}
    for draw, (reference, values), size in product(range(draws), references.to_dict("index").items(), counts):
        id = f"{reference}/{size}" + (f"/{draw}" if draw else "")
        chosen = set(np.random.default_rng(item_seed(seed, 0, id)).permutation(list(values))[:size])
        requests[id] = {name: values[name] for name in values if name in chosen}
    return requests


def typical_attributes(training: pd.DataFrame, scaler: Scaler) -> dict[str, float]:
    """The attributes of the training text that lies nearest the mean."""
    centre = pd.DataFrame([scaler.mean], columns=scaler.names)
    return training.iloc[scaler.squared_errors(centre, training).sum(axis=1).argmin()].to_dict()


class ControlStudy:
    """Runs systems on the same requests, into a folder of records. Every run resumes.

    The first `items` texts of a measured corpus's `split` give the targets, in `draws` subsets of each size
    in `counts`, unless `targets` fixes one request for all of them. The `scorer` reads the texts at the
    counts in `scored`, or at all of them.
    """

    def __init__(
        self,
        corpus: pd.DataFrame,
        split: str,
        items: int,
        folder: str | Path,
        *,
        counts: Sequence[int] = COUNTS,
        draws: int = 1,
        targets: Mapping[str, float] | None = None,
        scorer: str = "",
        scored: Sequence[int] = (),
        seed: int = 0,
        command: str = "",
    ) -> None:
        self.folder, self.scorer, self.seed, self.command = Path(folder), scorer, seed, command
        values = corpus.drop(columns=[*LABELS, "text"]).set_index(corpus.id)
        references = corpus[corpus.split == split].head(items)
        if len(references) < 2:
            raise InputError(
                f"the {split} split gives under 2 targets: bring more texts, or ask for more items"
            )
        self.texts = dict(zip(references.id, references.text, strict=True))
        if max(counts) > values.shape[1]:
            raise InputError(f"a request can set at most {values.shape[1]} attributes, not {max(counts)}")
        if unasked := set(scored) - set(counts):
            raise InputError(f"scored holds {min(unasked)}, which is not among the counts")
        self.requests = draw_requests(values.loc[references.id], seed, counts, draws)
        if targets:
            self.requests = {f"{id}/{len(targets)}": dict(targets) for id in references.id}
        self._scored = [id for id, own in self.requests.items() if not scored or len(own) in scored]
        self._record_references(
            values.loc[corpus.id[corpus.split == "train"]], values.loc[references.id], split
        )

    def _record_references(self, training: pd.DataFrame, references: pd.DataFrame, split: str) -> None:
        """Record the references' attributes and their counts of bigrams, but not their words."""
        scaler = Scaler.fit(training)
        settings = {"split": split, "scaler": asdict(scaler), "typical": typical_attributes(training, scaler)}
        bigrams = new_ngrams(self.texts.values(), 2)
        items = [
            ({"id": id}, {"attributes": values, "new_bigrams": new, "bigrams": total})
            for (id, values), (new, total) in zip(references.to_dict("index").items(), bigrams, strict=True)
        ]
        fill_record(record_path(self.folder, REFERENCES), settings, self.command, items, iter)

    def run(self, name: str, system: System, candidates: int, temperature: float) -> None:
        """Write whichever texts the system's record lacks, and score them if there is a scorer."""
        options = {"candidates": candidates, "temperature": temperature, "seed": self.seed}
        write = partial(self._write, system, candidates=candidates, temperature=temperature)
        quotes = getattr(system, "quotes", False)  # then its texts are left out, and looked up again

        def results(ids: list[str]) -> Iterator[Item]:
            return (asdict(styled) | ({"text": ""} if quotes else {}) for styled in write(ids))

        path, tasks = record_path(self.folder, name), [({"id": id}, id) for id in self.requests]
        items = fill_record(path, {**system.settings, **options}, self.command, tasks, results)
        if self.scorer:
            texts = {item["id"]: item["text"] for item in items}
            if quotes:
                texts = {id: one.text for id, one in zip(self._scored, write(self._scored), strict=True)}
            self._score(name, {id: texts[id] for id in self._scored})
            self._score(REFERENCES, self.texts)

    def time(self, name: str, system: System, candidates: int, temperature: float, texts: int) -> None:
        """Time the system on the requests with the most attributes, one at a time."""

        def timed(id: str) -> Item:
            began = time.perf_counter()
            [styled] = self._write(system, [id], candidates, temperature)
            return {"seconds": time.perf_counter() - began, "words": count(styled.text)}

        def after_warming_up(ids: list[str]) -> Iterator[Item]:
            timed(ids[0])  # loads whatever the system needs
            return map(timed, ids)

        ids = sorted(self.requests, key=lambda id: -len(self.requests[id]))[:texts]
        path, settings = record_path(self.folder / TIMES, name), {**system.settings, "candidates": candidates}
        fill_record(path, settings, self.command, [({"id": id}, id) for id in ids], after_warming_up)

    def _write(self, system: System, ids: list[str], candidates: int, temperature: float) -> Iterator[Styled]:
        requests = [self.requests[id] for id in ids]
        with warnings.catch_warnings(action="ignore"):  # a real text may lie outside the training range
            return system.generate_each(
                requests, candidates=candidates, temperature=temperature, seed=self.seed, ids=ids
            )

    def _score(self, name: str, texts: Mapping[str, str]) -> None:
        """Record each text's total surprisal under the scorer."""

        def score(text: str) -> Item:
            nats = surprisals(load_model(self.scorer), text)
            return {"nats": round(sum(nats), 3), "tokens": len(nats)}

        settings = {"scorer": self.scorer, "dtype": choose_dtype("auto", choose_device("auto"))}
        path = record_path(self.folder / SCORES, name)
        tasks = [({"id": id, "digest": text_digest(text)}, text) for id, text in texts.items()]
        fill_record(path, settings, self.command, tasks, partial(map, score))
