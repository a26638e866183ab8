"""One request for a style, and the two shapes that a method can have."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, run
from ctg_lib.linggen.sampling import LogitsProcessor, Sample, TextSampler
from ctg_study.style.baselines.resources import BaselineResources

GREEDY = Sampler(0)
_TRACE = 1e-8


@dataclass(eq=False)
class StyleJob:
    kit: BaselineResources
    targets: dict[str, float]  # in raw units
    sampler: Sampler
    rng: random.Random
    id: str = ""

    @cached_property
    def z_scores(self) -> Tensor:
        """NaN for an attribute that is free."""
        [values] = self.kit.scaler.z_scores(self.kit.scaler.within_reach(self.targets))
        return torch.tensor(values, dtype=torch.float32, device=self.kit.device)

    @cached_property
    def generator(self) -> torch.Generator:
        return torch.Generator(self.kit.device).manual_seed(self.rng.getrandbits(32))

    def noise(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.kit.device)

    def error(self, estimates: Tensor) -> Tensor:
        """The MSE that z-scores, (..., attributes), would be given."""
        is_set = ~self.z_scores.isnan()
        shrinkage = estimates.new_tensor(self.kit.scaler.shrinkage)
        return ((estimates - self.z_scores.nan_to_num()) * shrinkage)[..., is_set].square().mean(dim=-1)

    def errors(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """By the discriminator, for each text's tokens."""
        return self.error(
            self.kit.discriminator.predict_texts([[self.kit.start_token, *text] for text in texts])
        )

    def soft_error(self, written: Sequence[int], probabilities: Tensor, tokens: Tensor) -> Tensor:
        """The same when `written` goes on with distributions, (steps, choices), over some tokens.

        Each step is the mean of its embeddings. The text ends at a step with that step's chance of a stop,
        which lets a gradient change its length. `tokens` is (choices,), or (steps, choices).
        """
        discriminator = self.kit.discriminator
        goes_on = ~torch.isin(tokens, tokens.new_tensor(sorted(self.kit.text_sampler.stop_tokens)))
        survives = (probabilities * goes_on).sum(dim=-1)
        weights = (probabilities + _TRACE) * goes_on  # so that a sure stop can be weighed against going on
        weights = weights / weights.sum(dim=-1, keepdim=True)
        means = (weights[:, None] @ discriminator.embeddings[tokens])[:, 0]
        embedded = torch.cat([discriminator.embeddings[[self.kit.start_token, *written]], means])
        errors = self.error(discriminator(embedded[None])[0, len(written) :])
        return errors[0] + (survives.cumprod(dim=0) * errors.diff()).sum()

    def sample_task(
        self, processor: LogitsProcessor | None = None, sampler: Sampler | None = None
    ) -> Task[Sample]:
        """From the base model."""
        return self.kit.text_sampler.sample(
            Context(self.kit.start_token), sampler or self.sampler, self.rng, processor
        )

    def sample(self, processor: LogitsProcessor | None = None, sampler: Sampler | None = None) -> Sample:
        """The same, at once."""
        return run(self.kit.text_sampler.model.predict, [self.sample_task(processor, sampler)])[0]

    def sample_from(self, next_scores: Callable[[list[int]], Tensor]) -> Sample:
        """Sample from a method's own log-probabilities for the token after each text."""

        def predict(contexts: Sequence[Context]) -> np.ndarray:
            written = [prefix.token for prefix in contexts[0].lineage()[1:]]
            return next_scores(written).detach().cpu().numpy()[None]

        return run(predict, [self.sample_task()])[0]


class Batched(ABC):
    """A method that samples left to right without gradients, and so can share the token loop."""

    def text_sampler(self, resources: BaselineResources) -> TextSampler:
        """With the model that its tasks ask."""
        return resources.text_sampler

    @abstractmethod
    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]: ...


type StyleMethod = Batched | Callable[[StyleJob], Sample | str]
