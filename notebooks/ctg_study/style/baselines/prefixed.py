"""Fine-tuning with the targets as tokens before the text: all that MCTune and PTG have in common.

They go through LingGen's own trainer, with the same LoRA, so only the way the targets get in differs.
"""

import sys
from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ctg_lib.decoding.batches import Batch
from ctg_lib.decoding.cache import Context
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.runner import ModelRunner
from ctg_lib.decoding.scheduler import Task
from ctg_lib.linggen.checkpoint import load_lora_model
from ctg_lib.linggen.lora import ALL_TOKENS, LoraLM
from ctg_lib.linggen.masking import Masking
from ctg_lib.linggen.sampling import Sample, TextSampler
from ctg_lib.linggen.training import train
from ctg_study.style.baselines.job import Batched, StyleJob
from ctg_study.style.baselines.resources import BaselineResources


class Prefixed(LoraLM):
    """A LoRA model that reads its targets as tokens between the start token and the text."""

    @abstractmethod
    def prefix(self, values: Tensor, visible: Tensor) -> list[int]:
        """The tokens that stand for one text's z-scores."""

    def embed(self, ids: Tensor) -> Tensor:
        """Look up the tokens' embeddings. A subclass may add tokens of its own."""
        return self.base.get_input_embeddings()(ids)

    def forward(
        self, ids: Tensor, values: Tensor, visible: Tensor, tokens: Tensor | slice = ALL_TOKENS
    ) -> Tensor:
        """The logits of `tokens` after each of `ids`, with each text's prefix inserted and then dropped."""
        prefixes = [
            ids.new_tensor([self.start_token, *prefix]) for prefix in map(self.prefix, values, visible)
        ]
        # The prefix goes between the start token and the text, and its last token predicts the first word.
        joined = pad_sequence(
            [torch.cat([a, b[1:]]) for a, b in zip(prefixes, ids, strict=True)], batch_first=True
        )
        firsts = ids.new_tensor([len(prefix) - 1 for prefix in prefixes])
        indices = firsts[:, None] + torch.arange(ids.shape[1], device=ids.device)

        def of_text(states: Tensor) -> Tensor:
            return states.take_along_dim(indices[..., None], dim=1)

        return self.run_base(of_text, tokens, inputs_embeds=self.embed(joined), use_cache=False).logits


class PrefixedModel(LocalModel):
    """The back end that decodes with a `Prefixed` model."""

    def __init__(self, prefixed: Prefixed, runner: ModelRunner) -> None:
        super().__init__(runner, prefixed.tokenizer)
        self.prefixed = prefixed

    def begin(self, z_scores: Tensor) -> Context:
        """The context that starts a text with these targets. NaN leaves an attribute free."""
        return Context.start([self.prefixed.start_token, *self.prefixed.prefix(z_scores, ~z_scores.isnan())])

    @torch.inference_mode()
    def forward(self, batch: Batch) -> np.ndarray:
        ids = torch.as_tensor(batch.input_ids, device=self.runner.device)
        return self.runner.run(batch, inputs_embeds=self.prefixed.embed(ids))


@dataclass(frozen=True)
class FineTuned(Batched):
    """A baseline that fine-tunes the model class `network` under `masking`, and then samples from it."""

    network: ClassVar[type[Prefixed]]
    masking: ClassVar[Masking]
    largest_batch: ClassVar[int] = sys.maxsize  # long prefixes fill the memory
    learning_rate: float = 1e-3

    def training_budget(self, resources: BaselineResources) -> dict[str, object]:
        return {"minutes": resources.config.minutes, "epochs": resources.config.epochs}

    def trained(self, resources: BaselineResources) -> Path:
        """Finish any training that is still to do, and return the checkpoint's folder."""
        batch = min(resources.config.batch_size, self.largest_batch)
        config = replace(
            resources.config, masking=self.masking, learning_rate=self.learning_rate, batch_size=batch
        )
        folder = resources.folder / f"{type(self).__name__.lower()}-{self.learning_rate:g}"
        options = {"mixed_precision": resources.mixed_precision, "progress": False}
        train(resources.training, resources.validation, folder, config, model_class=self.network, **options)
        return folder

    def text_sampler(self, resources: BaselineResources) -> TextSampler:
        trained = load_lora_model(self.network, folder := self.trained(resources))
        runner = trained.inference_runner(resources.device, resources.dtype, folder)
        return TextSampler(PrefixedModel(trained, runner), resources.architecture.max_tokens)

    def task(self, job: StyleJob, text_sampler: TextSampler) -> Task[Sample]:
        assert isinstance(text_sampler.model, PrefixedModel)
        return text_sampler.sample(text_sampler.model.begin(job.z_scores), job.sampler, job.rng)
