"""The rivals by name, behind LingGen's own call."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from ctg_lib import defaults
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.decoding.scheduler import Task, steps
from ctg_lib.errors import InputError, check_choice
from ctg_lib.linggen.best_of_n import Styled, requests_at_once, select_best, several
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_lib.methods import import_method, stable_name
from ctg_study.style.baselines.bolt import BOLT
from ctg_study.style.baselines.cold import COLD
from ctg_study.style.baselines.guided import Guided
from ctg_study.style.baselines.job import Batched, StyleJob, StyleMethod
from ctg_study.style.baselines.mctune import MCTune
from ctg_study.style.baselines.mix_match import MixMatch
from ctg_study.style.baselines.pilm import PiLM
from ctg_study.style.baselines.pplm import PPLM
from ctg_study.style.baselines.prefixed import FineTuned
from ctg_study.style.baselines.prompted import Prompted
from ctg_study.style.baselines.ptg import PTG
from ctg_study.style.baselines.resources import BaselineResources
from ctg_study.style.baselines.uncontrolled import Base, Nearest, Quoting, Reference, Typical

_MOST_TOKENS = 1000  # of a prompt with 40 tags, and its answer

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
    """By its name, with any settings as in "guided@strength=10@choices=8", or as "package:function"."""
    name, *settings = name.split("@")
    if ":" not in name:
        check_choice("method", name, STYLE_BASELINES)
    method: Any = import_method(name) if ":" in name else STYLE_BASELINES[name]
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
    def __init__(self, method: StyleMethod, resources: BaselineResources) -> None:
        self.method, self.resources, self.quotes = method, resources, isinstance(method, Quoting)
        self.settings: dict[str, Any] = {"method": stable_name(method), **resources.origin}
        self.settings |= {"device": resources.device.type, "dtype": resources.dtype}
        if isinstance(method, FineTuned):
            self.settings |= {"minutes": resources.config.minutes, "epochs": resources.config.epochs}
        elif isinstance(method, PPLM | Guided | COLD | MixMatch | BOLT | PiLM):
            self.settings |= {"discriminator_epochs": resources.discriminator_epochs}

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
        at_once, sampler, method = requests_at_once(candidates), Sampler(temperature), self.method
        orders = []
        for index, targets in enumerate(requests):
            own_seed = item_seed(seed, index, id := ids[index] if ids else "")
            orders.append(
                (StyleJob(self.resources, dict(targets), sampler, random.Random(own_seed), id), own_seed)
            )
        if orders and isinstance(method, Batched):
            tasks = (self._task(method, job, candidates, own_seed) for job, own_seed in orders)
            fitting = self._text_sampler.model.max_batch_size(_MOST_TOKENS, candidates)
            return chain.from_iterable(steps(self._text_sampler.model.predict, tasks, min(at_once, fitting)))
        return (
            select_best(
                [self._sample(job) for _ in range(candidates)], job.targets, self.resources.scaler, own_seed
            )
            for job, own_seed in orders
        )

    def _task(self, method: Batched, job: StyleJob, candidates: int, seed: int) -> Task[Styled]:
        samples = yield from several(lambda: method.task(job, self._text_sampler), candidates)
        return select_best(samples, job.targets, self.resources.scaler, seed)

    def _sample(self, job: StyleJob) -> Sample:
        assert callable(self.method)
        outcome = self.method(job)
        if not isinstance(outcome, str | Sample):
            raise InputError(f"{self.settings['method']} must return a text, not {type(outcome).__name__}")
        return Sample(outcome) if isinstance(outcome, str) else outcome
