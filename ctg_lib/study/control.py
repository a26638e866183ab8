"""Testing attribute control: ask for subsets of real texts' attributes, and record what comes back.

A folder holds the references, a record for each system, and their fluency under scores/. No record holds a
reference's words, which may not be ours to share.
"""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib.decoding.model import choose_device, choose_dtype, load_model
from ctg_lib.decoding.sampler import item_seed
from ctg_lib.errors import InputError
from ctg_lib.linggen.generation import LingGen
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.study.corpus import LABELS
from ctg_lib.study.quality import surprisals
from ctg_lib.study.records import Item, resume_record, text_digest
from ctg_lib.text.repetition import new_ngrams

COUNTS = (1, 5, 10, 20, 40)
REFERENCES, SCORES = "references", "scores"


def draw_requests(references: pd.DataFrame, seed: int) -> dict[str, dict[str, float]]:
    """For each reference and count, under "id/count", a subset of its attributes drawn for it alone."""
    requests = {}
    for reference, values in references.to_dict("index").items():
        for size in COUNTS:
            id = f"{reference}/{size}"
            chosen = np.random.default_rng(item_seed(seed, 0, id)).permutation(list(values))[:size]
            requests[id] = {name: values[name] for name in values if name in chosen}
    return requests


def typical_attributes(training: pd.DataFrame, scaler: Scaler) -> dict[str, float]:
    """Those of the training text that lies nearest the mean."""
    centre = pd.DataFrame([scaler.mean], columns=scaler.names)
    return training.iloc[scaler.squared_errors(centre, training).sum(axis=1).argmin()].to_dict()


class ControlStudy:
    """The first `items` texts of a measured corpus's `split` give the targets. Every run resumes."""

    def __init__(
        self,
        corpus: pd.DataFrame,
        split: str,
        items: int,
        folder: str | Path,
        *,
        scorer: str = "",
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
        self.requests = draw_requests(values.loc[references.id], seed)
        self._record_references(
            values.loc[corpus.id[corpus.split == "train"]], values.loc[references.id], split
        )

    def _record_references(self, training: pd.DataFrame, references: pd.DataFrame, split: str) -> None:
        scaler = Scaler.fit(training)
        settings = {"split": split, "scaler": asdict(scaler), "typical": typical_attributes(training, scaler)}
        bigrams = new_ngrams(self.texts.values(), 2)
        with resume_record(self.folder / f"{REFERENCES}.jsonl", settings, self.command) as (finished, append):
            known = {item["id"] for item in finished}
            for (id, values), (new, total) in zip(references.to_dict("index").items(), bigrams, strict=True):
                if id not in known:
                    append({"id": id, "attributes": values, "new_bigrams": new, "bigrams": total})

    def run(self, name: str, linggen: LingGen, candidates: int, temperature: float) -> None:
        """Write whichever texts the system's record lacks, and score them if there is a scorer."""
        options = {"candidates": candidates, "temperature": temperature, "seed": self.seed}
        path = self.folder / f"{name}.jsonl"
        with resume_record(path, linggen.settings | options, self.command) as (finished, append):
            items: dict[str, Item] = {item["id"]: item for item in finished}
            missing = [id for id in self.requests if id not in items]
            requests = [self.requests[id] for id in missing]
            with warnings.catch_warnings(action="ignore"):  # a real text may lie outside the training range
                results = linggen.generate_each(
                    requests, candidates=candidates, temperature=temperature, seed=self.seed, ids=missing
                )
            for id, styled in zip(missing, results, strict=True):
                items[id] = {"id": id, **asdict(styled)}
                append(items[id])
        if self.scorer:
            self._score(name, {id: items[id]["text"] for id in self.requests})
            self._score(REFERENCES, self.texts)

    def _score(self, name: str, texts: Mapping[str, str]) -> None:
        settings = {"scorer": self.scorer, "dtype": choose_dtype("auto", choose_device("auto"))}
        with resume_record(self.folder / SCORES / f"{name}.jsonl", settings, self.command) as (
            finished,
            append,
        ):
            scored = {(item["id"], item["digest"]) for item in finished}
            for id, text in texts.items():
                if (id, text_digest(text)) not in scored:
                    nats = surprisals(load_model(self.scorer), text)
                    append(
                        {
                            "id": id,
                            "digest": text_digest(text),
                            "nats": round(sum(nats), 3),
                            "tokens": len(nats),
                        }
                    )
