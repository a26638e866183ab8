"""Writing with a trained LingGen. There is no prompt: a text begins at the start token."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from ctg_lib import defaults
from ctg_lib.decoding.local_model import choose_device
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.decoding.scheduler import Task, steps
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled, closest, requests_at_once, several
from ctg_lib.linggen.checkpoint import load_checkpoint, locate, weights_digest
from ctg_lib.linggen.lora import style_dtype
from ctg_lib.linggen.model import LingGenModel
from ctg_lib.linggen.sampling import StoppingCriteria
from ctg_lib.linggen.validation import check_targets
from ctg_lib.text.attributes.extractor import Attribute

_GUIDANCE = 1.0  # doubles the effect of the targets on the feedback's gains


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
        folder, place = locate(model), choose_device(device)
        dtype = style_dtype(dtype, place)
        network = load_checkpoint(folder)
        network.finalize(dtype)
        settings = {"weights": weights_digest(folder), "device": place.type, "dtype": dtype}
        return cls(network.to(place), settings, extra)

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
                dict(targets), candidates, sampler, item_seed(seed, place, ids[place] if ids else None)
            )
            for place, targets in enumerate(requests)
        )
        return chain.from_iterable(steps(self._model.predict, tasks, at_once))

    def _write(self, targets: dict[str, float], candidates: int, sampler: Sampler, seed: int) -> Task[Styled]:
        rng, rules = (
            random.Random(seed),
            StoppingCriteria(self._model, self._model.styled.architecture.max_tokens),
        )
        start = self._model.begin(self._scaler.z_scores(self._scaler.within_reach(targets))[0])
        samples = yield from several(lambda: rules.sample(start, sampler, rng), candidates)
        return closest(samples, targets, self._scaler, seed, self._extra)
