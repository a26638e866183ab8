"""Writing with a trained LingGen. There is no prompt: a text begins at the start token."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ctg_lib import defaults
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.loop import Task, steps, together
from ctg_lib.decoding.model import choose_device, choose_dtype
from ctg_lib.decoding.sampler import Sampler, item_seed
from ctg_lib.errors import InputError, check_choice, check_whole
from ctg_lib.linggen.checkpoint import load_checkpoint, locate, weights_digest
from ctg_lib.linggen.network import StyledNetwork
from ctg_lib.linggen.requests import check_targets
from ctg_lib.linggen.steering import SteeredModel
from ctg_lib.text.attributes.extractor import Attribute, measure
from ctg_lib.text.repetition import repeated_share
from ctg_lib.text.sentences import is_complete

MOST_CANDIDATES = 1024
_FORKS, _ROWS = 16, 96  # candidates at a time, for one request and for all
_GUIDANCE = 1.0  # doubles the effect of the targets on the feedback's gains
_LOOPING = 0.1  # a share of repeated 4-grams
_LONGEST_ECHO = 5  # tokens that may be said twice; one stutter to the limit would swamp any mean error
_REACH = 0.25  # how far past the training range a target is followed, as a share of that range


def echoes(tokens: list[int]) -> set[int]:
    """The next tokens that would repeat a run of more than `_LONGEST_ECHO`."""
    last = tokens[-_LONGEST_ECHO:]
    return {tokens[i] for i in range(_LONGEST_ECHO, len(tokens)) if tokens[i - _LONGEST_ECHO : i] == last}


@dataclass(frozen=True)
class Styled:
    """In raw units. `achieved` lacks any added attribute that has no function to measure it."""

    text: str
    target: dict[str, float]
    achieved: dict[str, float]
    ending: str  # "model", or "limit" if it ran out of tokens
    seed: int

    def table(self) -> pd.DataFrame:
        """Target beside achieved."""
        return pd.DataFrame({"target": self.target, "achieved": self.achieved}).round(2)


class LingGen:
    """Writes short texts with the attributes asked for. Get one from `from_pretrained`."""

    def __init__(
        self, network: StyledNetwork, settings: dict[str, str], extra: Mapping[str, Attribute] | None
    ) -> None:
        self.settings, self.attributes = settings, tuple(network.scaler.names)
        self._scaler, self._model, self._extra = network.scaler, SteeredModel(network, _GUIDANCE), extra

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
        # Not half precision: GPT-2's logits are near -100, where bfloat16 has steps of 0.5.
        dtype = "int8" if choose_dtype(dtype, place) == "int8" else "float32"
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
        check_whole("candidates", candidates)
        check_whole("seed", seed, minimum=0)
        if candidates > MOST_CANDIDATES:
            raise InputError(f"candidates must be at most {MOST_CANDIDATES}, not {candidates}")
        sampler, requests = Sampler(temperature), list(requests)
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
        return chain.from_iterable(steps(self._model.predict, tasks, _ROWS // min(candidates, _FORKS)))

    def _write(self, targets: dict[str, float], candidates: int, sampler: Sampler, seed: int) -> Task[Styled]:
        wanted, rng = self._within_reach(targets), random.Random(seed)
        start = self._model.begin(self._scaler.z_scores(wanted)[0])
        samples: list[tuple[str, str]] = []
        while forks := min(candidates - len(samples), _FORKS):
            samples += yield from together([self._sample(start, sampler, rng) for _ in range(forks)])
        achieved = measure([text for text, _ in samples], self._extra)
        best = self._choose(samples, wanted, achieved)
        text, ending = samples[best]
        measured = {name: achieved[name].iloc[best].item() for name in targets if name in achieved}
        return Styled(text, targets, measured, ending, seed)

    def _within_reach(self, targets: Mapping[str, float]) -> pd.DataFrame:
        low, high = np.array([self._scaler.low, self._scaler.high])
        values = np.array([targets.get(name, np.nan) for name in self.attributes], dtype=float)
        margin = _REACH * (high - low)
        # Asked for no sentences, or a negative reading time, the model would write nothing.
        floor = np.maximum(low - margin, np.where(low < 0, -np.inf, np.minimum(low, 1)))
        return pd.DataFrame([values.clip(floor, high + margin)], columns=self.attributes)

    def _choose(self, samples: list[tuple[str, str]], wanted: pd.DataFrame, achieved: pd.DataFrame) -> int:
        """First a sound text, then the exact word count if one was set, then the least squared error."""
        is_flawed = [
            ending == "limit" or not is_complete(text) or repeated_share(text) > _LOOPING
            for text, ending in samples
        ]
        errors = pd.DataFrame(self._scaler.squared_errors(wanted, achieved), columns=self.attributes)
        is_miscounted = errors.filter(["total_words"]).sum(axis=1) > 0
        return min(zip(is_flawed, is_miscounted, errors.sum(axis=1), range(len(samples)), strict=True))[-1]

    def _sample(self, context: Context, sampler: Sampler, rng: random.Random) -> Task[tuple[str, str]]:
        model, end = self._model, self._model.styled.end_token
        tokens: list[int] = []
        while len(tokens) <= model.styled.architecture.max_tokens:
            [log_probs] = yield [context]
            token = sampler.draw(log_probs, rng, banned=(model.special_tokens - {end}) | echoes(tokens))
            if token == end:
                return model.decode(tokens).strip(), "model"
            tokens.append(token)
            context = Context(token, context)
        return model.decode(tokens).strip(), "limit"
