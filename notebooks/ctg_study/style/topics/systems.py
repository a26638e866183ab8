"""The systems that are compared on a topic, each behind the call that a control study makes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ctg_lib import LingGen, Request, Writer
from ctg_lib.errors import check_choice
from ctg_lib.linggen.best_of_n import Styled
from ctg_lib.linggen.checkpoint import load_head, locate, save_checkpoint
from ctg_lib.linggen.corpus import split_of
from ctg_lib.linggen.prompted.instruction import impute
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import attributes_of
from ctg_lib.text.attributes.names import RATIOS
from ctg_study.style.baselines.registry import StyleBaseline, find_baseline
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.experiments import System

LABELS = {
    "head": "LingGen on a prompt",
    "untrained": "Instruction and ranking alone",
    "landing": "Landing",
    "feedback": "LingGen with feedback",
    "published": "LingGen as published",
    "nearest": "Nearest training text",
    "typical": "One typical text",
}
SAMPLING = ("head", "untrained", "feedback", "published")  # these choose among candidates


class _OnTopics:
    """A system that is given each request's prompt. `prompts` has one for each reference's id."""

    def __init__(self, prompts: Mapping[str, str]) -> None:
        self._prompts = prompts

    def prompts_of(self, ids: Sequence[str]) -> list[str]:
        return [self._prompts[id.partition("/")[0]] for id in ids]


class PromptedLingGen(_OnTopics):
    """A LingGen that takes a prompt."""

    def __init__(self, linggen: LingGen, prompts: Mapping[str, str]) -> None:
        super().__init__(prompts)
        self._linggen, self.settings = linggen, linggen.settings

    def generate_each(
        self, requests: Iterable[Mapping[str, float]], *, ids: Sequence[str], **options: Any
    ) -> Iterator[Styled]:
        """Write a text for each request. Its prompt is left out, since that may quote the corpus."""
        results = self._linggen.generate_each(requests, prompts=self.prompts_of(ids), ids=ids, **options)
        return (replace(styled, prompt="") for styled in results)


class Landing(_OnTopics):
    """Landing with a style, which needs no training.

    Landing needs a length. A request without one gets a range around the length that its targets imply.
    """

    def __init__(self, model: str, training: pd.DataFrame, prompts: Mapping[str, str]) -> None:
        super().__init__(prompts)
        self._writer, self.settings = Writer(model, progress=False), {"method": "landing", "model": model}
        self._scaler = Scaler.fit(training)
        self._correlation = training.corr().fillna(0).to_numpy()

    def request(self, targets: Mapping[str, float], prompt: str, id: str) -> Request:
        """The request to a `Writer`, which refuses a ratio beyond its usual range."""
        scaler, at = self._scaler, self._scaler.names.index("total_words")
        [z_scores] = scaler.z_scores(pd.DataFrame([targets]))
        words = max(
            round(impute(z_scores, self._correlation)[at] * scaler.deviation[at] + scaler.mean[at]), 1
        )
        style = {
            name: float(np.clip(value, RATIOS[name].low, RATIOS[name].high)) if name in RATIOS else value
            for name, value in targets.items()
        }
        return Request(prompt, words if "total_words" in targets else f"{words}+-30%", id, style=style)

    def generate_each(
        self, requests: Iterable[Mapping[str, float]], *, seed: int, ids: Sequence[str], **_: Any
    ) -> Iterator[Styled]:
        """Write a text for each request, with landing's own temperature and search."""
        requests = list(requests)
        results = self._writer.write_each(map(self.request, requests, self.prompts_of(ids), ids), seed=seed)
        for targets, result in zip(requests, results, strict=True):
            achieved = {name: attributes_of(result.text)[name] for name in targets}
            yield Styled(result.text, dict(targets), achieved, result.ending, result.seed)


def without_training(model: str | Path, folder: Path) -> Path:
    """Save a copy of a head whose biases are all zero, as they are before training, and return its folder."""
    head = load_head(locate(model))
    with torch.no_grad():
        for parameter in (*head.outputs.parameters(), *head.attribute_gains.parameters()):
            parameter.zero_()
        head.sharpness.fill_(1)
    save_checkpoint(head, folder, {})
    return folder


def make_system(name: str, corpus: pd.DataFrame, model: str | Path, folder: Path) -> System:
    """Build one of the systems in `LABELS`. `model` is the LingGen under test, and `folder` is the run's."""
    check_choice("method", name, LABELS)
    prompts = dict(zip(corpus.id, corpus.prompt, strict=True))
    training, validation = (split_of(corpus, own).drop(columns="prompt") for own in ("train", "validation"))
    if name in ("head", "untrained"):
        own = model if name == "head" else without_training(model, folder / name)
        return PromptedLingGen(LingGen.from_pretrained(own), prompts)
    if name == "landing":
        return Landing(load_head(locate(model)).architecture.base, training.drop(columns="text"), prompts)
    if name in SAMPLING:
        return LingGen.from_pretrained(name)
    return StyleBaseline(find_baseline(name), BaselineResources(training, validation, folder))


def candidates_of(name: str, candidates: int) -> int:
    """How many candidates a system is asked for. Landing has its own search, and a lookup needs none."""
    return candidates if name in SAMPLING else 1
