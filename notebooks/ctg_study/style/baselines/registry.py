"""The style baselines by name, and the class that runs one as LingGen is run."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ctg_lib import defaults
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.devices import device_type
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, run, steps
from ctg_lib.errors import InputError, check_choice
from ctg_lib.io.function_digest import function_digest
from ctg_lib.linggen.best_of_n import Styled, best_of_n, requests_per_batch
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_lib.methods import look_up, stable_name
from ctg_study.style.baselines.bolt import BOLT
from ctg_study.style.baselines.cold import COLD
from ctg_study.style.baselines.guided import Guided
from ctg_study.style.baselines.job import Baseline, Batched, StyleJob, StyleMethod
from ctg_study.style.baselines.mctune import MCTune
from ctg_study.style.baselines.mix_match import MixMatch
from ctg_study.style.baselines.pilm import PiLM
from ctg_study.style.baselines.pplm import PPLM
from ctg_study.style.baselines.prompted import Prompted
from ctg_study.style.baselines.ptg import PTG
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.baselines.uncontrolled import Base, Nearest, Reference, Typical

_MAX_CONTEXT_TOKENS = 1000  # of a prompt with 40 tags, and its answer

STYLE_BASELINES: dict[str, StyleMethod] = {
    "reference": Reference(),
    "typical": Typical(),
    "nearest": Nearest(),
    "base": Base(),
    "pplm": PPLM(),
    "guided": Guided(),
    "cold": COLD(),
    "mix-match": MixMatch(),
    "bolt": BOLT(),
    "pilm": PiLM(),
    "prompted": Prompted(),
    "mctune": MCTune(),
    "ptg": PTG(),
}


def find_baseline(name: str) -> StyleMethod:
    """Look up a baseline's name or "package:function", and apply settings as in "guided@strength=10"."""
    name, *settings = name.split("@")
    method = look_up(name, STYLE_BASELINES)
    for key, _, value in (setting.partition("=") for setting in settings):
        check_choice("setting", key, [field.name for field in fields(method)] if is_dataclass(method) else [])
        kind = type(getattr(method, key))
        try:
            typed = kind(value)
        except ValueError:
            raise InputError(
                f"{name}'s {key} is {value!r}: give a value like {getattr(method, key)}"
            ) from None
        method = replace(method, **{key: typed})
    return method


class StyleBaseline:
    """Runs a baseline, or a user's function, through the same call as `LingGen.generate_each`.

    Attributes:
        settings: What a run record stores to recognise this system again.
        quotes: Whether its answers are texts of the corpus, which a record must leave out.
    """

    def __init__(self, method: StyleMethod, resources: BaselineResources) -> None:
        declared = method if isinstance(method, Baseline) else Baseline()  # a function declares nothing
        self.method, self.resources, self.quotes = method, resources, declared.quotes
        self.settings: dict[str, Any] = {
            "method": stable_name(method),
            **({} if isinstance(method, Baseline) else {"method_digest": function_digest(method)}),
            **resources.origin,
            "device": device_type(resources.device),
            "dtype": resources.dtype,
            **declared.training_budget(resources),
        }

    @cached_property
    def _text_sampler(self) -> TextSampler:
        return (
            self.method.text_sampler(self.resources)
            if isinstance(self.method, Batched)
            else self.resources.text_sampler
        )

    def generate_each(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        candidates: int = 1,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        ids: Sequence[str] | None = None,
    ) -> Iterator[Styled]:
        """Write a text for each request, as `LingGen.generate_each` does."""
        sampler, requests = Sampler(temperature), list(requests)

        def prepare(targets: dict[str, float], rng: random.Random, id: str) -> Callable[[], Task[Sample]]:
            job = StyleJob(self.resources, targets, sampler, rng, id)
            return lambda: self._sample(job)

        tasks = best_of_n(prepare, requests, self.resources.scaler, candidates, seed, ids)
        if not (requests and isinstance(self.method, Batched)):
            # One at a time, so that each slow text is recorded before the next is begun.
            return (run(self._predict, [task])[0] for task in tasks)
        fit_in_memory = self._text_sampler.model.max_batch_size(_MAX_CONTEXT_TOKENS, candidates)
        batch_size = min(requests_per_batch(candidates), fit_in_memory)
        return chain.from_iterable(steps(self._predict, tasks, batch_size))

    def _predict(self, contexts: Sequence[Context]) -> np.ndarray:
        return self._text_sampler.model.predict(contexts)

    def _sample(self, job: StyleJob) -> Task[Sample]:
        """Write one candidate, by the method's task if it has one and otherwise by calling it."""
        if isinstance(self.method, Batched):
            return (yield from self.method.task(job, self._text_sampler))
        outcome = self.method(job)
        if not isinstance(outcome, str | Sample):
            raise InputError(f"{self.settings['method']} must return a text, not {type(outcome).__name__}")
        return Sample(outcome) if isinstance(outcome, str) else outcome
