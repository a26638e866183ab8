"""Writing with a LoRA model, as in the paper. There is no prompt: a text begins at the start token."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.errors import InputError
from ctg_lib.linggen.backend import LingGenBackend
from ctg_lib.linggen.best_of_n import Styled, best_of_n
from ctg_lib.linggen.checkpoint import load_checkpoint
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_lib.text.attributes.extractor import Attribute

_GUIDANCE = 1.0  # doubles the effect of the targets on the feedback's gains


class LoraGenerator:
    """A base model with a LoRA adapter, the attribute encoder and any feedback network."""

    def __init__(self, folder: Path, device: str, dtype: str, extra: Mapping[str, Attribute] | None) -> None:
        network = load_checkpoint(folder)
        self.model = LingGenBackend(network, network.inference_runner(device, dtype, folder), _GUIDANCE)
        self.scaler, self.settings, self._extra = network.scaler, dict[str, float](), extra

    def tasks(
        self,
        requests: Sequence[Mapping[str, float]],
        prompts: Sequence[str],
        sampler: Sampler,
        candidates: int,
        seed: int,
        ids: Sequence[str] | None,
    ) -> Iterator[Task[Styled]]:
        """A task for each request. The arguments are as in `LingGen.generate_each`."""
        if any(prompts):
            raise InputError(
                "this model was trained without prompts: leave the prompt out, or use the model chat"
            )
        text_sampler = TextSampler(self.model, self.model.linggen.architecture.max_tokens)

        def prepare(targets: dict[str, float], rng: random.Random, _id: str) -> Callable[[], Task[Sample]]:
            start = self.model.begin(self.scaler.z_scores(self.scaler.clip_targets(targets))[0])
            return lambda: text_sampler.sample(start, sampler, rng)

        return best_of_n(prepare, requests, self.scaler, candidates, seed, ids, self._extra)
