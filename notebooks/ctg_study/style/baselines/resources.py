"""What the style baselines share: one base model, one corpus and one discriminator."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ctg_lib.decoding.devices import choose_device
from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.decoding.local_model import load_model
from ctg_lib.linggen.batches import Examples
from ctg_lib.linggen.config import TrainingConfig
from ctg_lib.linggen.identity import corpus_digest, table_digest
from ctg_lib.linggen.lora import encode_text, start_token, style_dtype
from ctg_lib.linggen.sampling import TextSampler
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.text.attributes.extractor import measure
from ctg_lib.text.attributes.names import LINGGEN_NAMES
from ctg_study.style.baselines.discriminator import Discriminator

_TEXTS_PER_PREFIX = 3


@dataclass(eq=False)
class BaselineResources:
    """The corpus and models that a style job offers as its `kit`. Each model is loaded on first use.

    Attributes:
        training: The training texts in the column `text`, with a column for each attribute.
        validation: Held-out texts, with the same columns.
        folder: Where the discriminator and the fine-tuned models are saved.
        config: Names the base model, and gives each fine-tuning its budget.
        discriminator_epochs: Passes over the texts in the discriminator's training.
        mixed_precision: Whether to fine-tune in bfloat16.
    """

    training: pd.DataFrame
    validation: pd.DataFrame
    folder: Path
    config: TrainingConfig = field(default_factory=TrainingConfig)
    discriminator_epochs: int = 3
    mixed_precision: bool = False

    def __post_init__(self) -> None:
        self.scaler = Scaler.fit(self.training.drop(columns="text"))
        self.device, self.architecture = choose_device("auto"), self.config.architecture
        self.dtype = style_dtype("auto", self.device)
        self.origin = {"base": self.architecture.base, "data": table_digest(self.training, self.validation)}

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self.architecture.base)

    @cached_property
    def text_sampler(self) -> TextSampler:
        """Samples from the unchanged base model. A line break ends a text, as the corpus has none."""
        model = load_model(self.architecture.base, self.device, self.dtype)
        return TextSampler(model, self.architecture.max_tokens, stop_character="\n")

    @cached_property
    def network(self) -> Any:
        """The base model as a frozen transformers model in float32, for gradients to pass through."""
        return load_network(self.architecture.base).requires_grad_(False).eval().to(self.device)

    @property
    def start_token(self) -> int:
        return start_token(self.tokenizer)

    @property
    def end_token(self) -> int:
        return self.tokenizer.eos_token_id

    def encode_text(self, text: str) -> list[int]:
        return encode_text(self.tokenizer, text)

    @cached_property
    def examples(self) -> Examples:
        """The training texts, tokenised, with their z-scores."""
        return Examples.prepare(self, self.training)

    def _text_prefixes(self) -> pd.DataFrame:
        """Cut prefixes of training texts, mostly short, and measure them. None if a user added an attribute.

        Steering asks about unfinished texts. A discriminator that has met none can only guess at them.
        """
        if not set(self.scaler.names) <= set(LINGGEN_NAMES):
            return self.training.head(0)
        rng, texts = np.random.default_rng(self.config.seed), self.examples.tokens[::_TEXTS_PER_PREFIX]
        cut = [
            self.text_sampler.model.decode(text[: int(len(text) ** rng.random())]).strip()
            for _, *text, _ in texts
        ]
        return measure(cut)[self.scaler.names].assign(text=cut)

    def _discriminator_examples(self) -> Examples:
        """The training texts and their prefixes. Half lose the first space, which the base does not write."""
        examples = Examples.prepare(self, pd.concat([self.training, self._text_prefixes()]))
        model, tokens = self.text_sampler.model, examples.tokens
        tokens[::2] = [[a, *model.encode(model.decode(text).lstrip()), z] for a, *text, z in tokens[::2]]
        return examples

    @property
    def discriminator_run(self) -> dict[str, object]:
        """The settings and the data digest that determine the discriminator's weights."""
        return {**self.origin, "epochs": self.discriminator_epochs, "seed": self.config.seed}

    @cached_property
    def discriminator(self) -> Discriminator:
        """The network that estimates attributes from tokens. It is loaded, or else trained and saved."""
        torch.manual_seed(self.config.seed)
        embeddings = self.network.get_input_embeddings().weight
        discriminator = Discriminator(embeddings, len(self.scaler.names)).to(self.device)
        path = self.folder / "discriminator.safetensors"
        run = self.discriminator_run | {"corpus": corpus_digest(self.training, self.validation)}
        if path.exists():
            discriminator.load(path, run)
        else:
            with torch.enable_grad():
                discriminator.fit(self._discriminator_examples(), self.discriminator_epochs, self.config.seed)
            discriminator.save(path, run)
        return discriminator.requires_grad_(False).eval()
