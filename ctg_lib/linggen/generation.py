"""Writing with a trained LingGen. There is no prompt: a text begins at the start token."""

import random
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path

from ctg_lib import defaults
from ctg_lib.decoding.local_model import choose_device
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.decoding.scheduler import Task, steps
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled, requests_at_once, select_best, several
from ctg_lib.linggen.checkpoint import load_checkpoint, locate, weights_digest
from ctg_lib.linggen.lora import style_dtype
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.sampling import TextSampler
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import Attribute
from ctg_lib.text.attributes.names import conflicts

_GUIDANCE = 1.0  # doubles the effect of the targets on the feedback's gains
_NAMED = 5


class LingGen:
    """Writes short texts with the attributes asked for. Get one from `from_pretrained`."""

    def __init__(
        self, network: LingGenModel, settings: dict[str, str], extra: Mapping[str, Attribute] | None
    ) -> None:
        self.settings, self.attributes = settings, tuple(network.scaler.names)
        self._scaler, self._model, self._extra = network.scaler, LingGenBackend(network, _GUIDANCE), extra

    @classmethod
    def from_pretrained(
        cls,
        model: str | Path = defaults.STYLE_MODEL,
        *,
        device: str = "auto",
        dtype: str = "auto",
        extra: Mapping[str, Attribute] | None = None,
    ) -> "LingGen":
        """`model` is "feedback", "published" or a folder. `extra` measures attributes that you added."""
        check_choice("dtype", dtype, ("auto", "int8", "float32"))
        folder, torch_device = locate(model), choose_device(device)
        dtype = style_dtype(dtype, torch_device)
        network = load_checkpoint(folder)
        network.merge_for_inference(dtype)
        settings = {"weights": weights_digest(folder), "device": torch_device.type, "dtype": dtype}
        return cls(network.to(torch_device), settings, extra)

    def generate(
        self,
        *,
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        **targets: float,
    ) -> Styled:
        """The candidate that measures closest to the targets. The paper draws one candidate."""
        return next(self.generate_each([targets], candidates=candidates, temperature=temperature, seed=seed))

    def generate_each(
        self,
        requests: Iterable[Mapping[str, float]],
        *,
        candidates: int = defaults.CANDIDATES,
        temperature: float = defaults.STYLE_TEMPERATURE,
        seed: int = 0,
        ids: Sequence[str] | None = None,
    ) -> Iterator[Styled]:
        """As `generate`, in batches. A text's seed follows from `seed` and its id, or else its place."""
        check_whole("seed", seed, minimum=0)
        at_once, sampler, requests = requests_at_once(candidates), Sampler(temperature), list(requests)
        if ids is not None and len(ids) != len(requests):
            raise InputError(f"there are {len(ids)} ids for {len(requests)} requests: give one for each")
        for number, targets in enumerate(requests, start=1):
            check_targets(targets, self._scaler, f"text {number}: " if len(requests) > 1 else "")
        tasks = (
            self._write(
                dict(targets), candidates, sampler, item_seed(seed, index, ids[index] if ids else None)
            )
            for index, targets in enumerate(requests)
        )
        return chain.from_iterable(steps(self._model.predict, tasks, at_once))

    def _write(self, targets: dict[str, float], candidates: int, sampler: Sampler, seed: int) -> Task[Styled]:
        rng, text_sampler = (
            random.Random(seed),
            TextSampler(self._model, self._model.styled.architecture.max_tokens),
        )
        start = self._model.begin(self._scaler.z_scores(self._scaler.within_reach(targets))[0])
        samples = yield from several(lambda: text_sampler.sample(start, sampler, rng), candidates)
        return select_best(samples, targets, self._scaler, seed, self._extra)


def check_targets(targets: Mapping[str, float], scaler: Scaler, label: str = "") -> None:
    """Refuse what cannot be read, and warn of what cannot be written. `label` begins each warning."""
    if not isinstance(targets, Mapping) or not targets:
        raise InputError(f"set at least one attribute by name, such as {scaler.names[0]}")
    outside: list[str] = []
    problems: list[str] = []
    for name, value in targets.items():
        check_choice("attribute", name, scaler.names)
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) <= sys.float_info.max:
            raise InputError(f"{name} must be a number, not {value!r}")
        index = scaler.names.index(name)
        low, high = scaler.low[index], scaler.high[index]
        if not low <= value <= high:
            outside.append(f"{name}={value:g} is outside the training range, {low:g} to {high:g}")
        elif scaler.is_count[index] and value % 1:
            problems.append(f"{name}={value:g} is impossible for a count")
    if len(outside) > _NAMED + 1:  # a long text is out of range in most of its counts
        outside[_NAMED:] = [f"{len(outside) - _NAMED} more attributes are outside the training range"]
    for problem in (*outside, *problems, *conflicts(targets)):
        warnings.warn(label + problem, stacklevel=4)
