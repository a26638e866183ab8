"""The job that a style method is given, and the base classes of the baselines."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task, run
from ctg_lib.linggen.sampling import LogitsProcessor, Sample, TextSampler
from ctg_study.style.baselines.resources import BaselineResources

GREEDY = Sampler(0)
_EPSILON = 1e-8


@dataclass(eq=False)
class StyleJob:
    """One request for a text with given attributes. A style method takes this, and returns the text.

    Attributes:
        kit: What all the baselines share: the `training` texts, the base model (`network`) and the
            `discriminator`. See `BaselineResources`.
        targets: The value asked for, for each attribute that is set, in its own units.
        sampler: Draws a token at the run's temperature.
        rng: This request's seeded generator. Draw all randomness from it, so that a run repeats.
        id: The request's id in its study.
    """

    kit: BaselineResources
    targets: dict[str, float]
    sampler: Sampler
    rng: random.Random
    id: str = ""

    @cached_property
    def z_scores(self) -> Tensor:
        """The targets as z-scores, with NaN for each attribute that is not set."""
        [values] = self.kit.scaler.z_scores(self.kit.scaler.clip_targets(self.targets))
        return torch.tensor(values, dtype=torch.float32, device=self.kit.device)

    @cached_property
    def generator(self) -> torch.Generator:
        """A PyTorch generator that is seeded from `rng`."""
        return torch.Generator(self.kit.device).manual_seed(self.rng.getrandbits(32))

    def noise(self, *shape: int) -> Tensor:
        """Draw standard normal noise of that shape."""
        return torch.randn(shape, generator=self.generator, device=self.kit.device)

    def error(self, estimates: Tensor) -> Tensor:
        """The mean squared error of estimated z-scores, (..., attributes), over the targets that are set."""
        is_set = ~self.z_scores.isnan()
        shrinkage = estimates.new_tensor(self.kit.scaler.shrinkage)
        return ((estimates - self.z_scores.nan_to_num()) * shrinkage)[..., is_set].square().mean(dim=-1)

    def errors(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """Estimate how far each text is from the targets, with the discriminator.

        Args:
            texts: The token ids of each text, without a start token, such as a sample's `tokens`.

        Returns:
            A tensor with each text's mean squared error in z-scores. Lower is closer.
        """
        return self.error(
            self.kit.discriminator.predict_texts([[self.kit.start_token, *text] for text in texts])
        )

    def soft_error(self, generated: Sequence[int], probabilities: Tensor, tokens: Tensor) -> Tensor:
        """The expected error of the `generated` tokens, continued by distributions over some tokens.

        `probabilities` is (steps, choices), and `tokens` is (choices,) or (steps, choices). Each step is read
        as the mean of its embeddings. The text ends at a step with that step's probability of a stop token,
        which lets a gradient change its length.
        """
        discriminator = self.kit.discriminator
        goes_on = ~torch.isin(tokens, tokens.new_tensor(sorted(self.kit.text_sampler.stop_tokens)))
        survives = (probabilities * goes_on).sum(dim=-1)
        weights = (probabilities + _EPSILON) * goes_on  # so that a sure stop can be weighed against going on
        weights = weights / weights.sum(dim=-1, keepdim=True)
        means = (weights[:, None] @ discriminator.embeddings[tokens])[:, 0]
        embedded = torch.cat([discriminator.embeddings[[self.kit.start_token, *generated]], means])
        errors = self.error(discriminator(embedded[None])[0, len(generated) :])
        return errors[0] + (survives.cumprod(dim=0) * errors.diff()).sum()

    def sample_task(
        self, processor: LogitsProcessor | None = None, sampler: Sampler | None = None
    ) -> Task[Sample]:
        """The task that samples one text from the base model, for a method that runs in batches."""
        return self.kit.text_sampler.sample(
            Context(self.kit.start_token), sampler or self.sampler, self.rng, processor
        )

    def sample(self, processor: LogitsProcessor | None = None, sampler: Sampler | None = None) -> Sample:
        """Sample one text from the base model, which is told nothing of the targets.

        Args:
            processor: A function from the token ids so far and the next token's log-probabilities to the
                scores to sample from. By default they are left as they are.
            sampler: Draws each token, in place of the job's own `sampler`.

        Returns:
            The sample, with its `text` and its `tokens`.
        """
        return run(self.kit.text_sampler.model.predict, [self.sample_task(processor, sampler)])[0]

    def sample_from(self, next_scores: Callable[[list[int]], Tensor]) -> Sample:
        """Sample one text from `next_scores`, which maps the tokens so far to the next log-probabilities."""

        def predict(contexts: Sequence[Context]) -> np.ndarray:
            generated = [prefix.token for prefix in contexts[0].lineage()[1:]]
            return next_scores(generated).detach().cpu().numpy()[None]

        return run(predict, [self.sample_task()])[0]


class Baseline:
    """What a baseline declares about itself.

    Attributes:
        quotes: Whether it answers with a text of the corpus, which a record must leave out.
        uses_discriminator: Whether the discriminator steers it.
    """

    quotes: ClassVar[bool] = False
    uses_discriminator: ClassVar[bool] = False

    def training_budget(self, resources: BaselineResources) -> dict[str, object]:
        """The training settings that its texts depend on, for a run record to store."""
        return {"discriminator_epochs": resources.discriminator_epochs} if self.uses_discriminator else {}


class Batched(Baseline, ABC):
    """A baseline that samples left to right without gradients, so that its texts can be batched."""

    def text_sampler(self, resources: BaselineResources) -> TextSampler:
        """The text sampler for its tasks, which holds the model that they run on."""
        return resources.text_sampler

    @abstractmethod
    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        """Sample one text for the job."""


type StyleMethod = Batched | Callable[[StyleJob], Sample | str]
