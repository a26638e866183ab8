"""What the rivals share: one base model, one corpus and one discriminator. Each is made on first use."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ctg_lib.decoding.loading import load_network
from ctg_lib.decoding.local_model import choose_device, load_model
from ctg_lib.linggen.batches import Examples
from ctg_lib.linggen.config import TrainingConfig
from ctg_lib.linggen.lora import encode_text, start_token, style_dtype
from ctg_lib.linggen.sampling import TextSampler
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.training import data_digest
from ctg_lib.text.attributes.extractor import measure
from ctg_lib.text.attributes.names import NAMES
from ctg_study.style.baselines.discriminator import Discriminator

_TEXTS_TO_A_FRAGMENT = 3


@dataclass(eq=False)
class BaselineResources:
    """The splits are as `train` takes them. `recipe` gives the base, and the budget of each fine-tuning."""

    training: pd.DataFrame
    validation: pd.DataFrame
    folder: Path  # for whatever is trained
    config: TrainingConfig = field(default_factory=TrainingConfig)
    discriminator_epochs: int = 3
    mixed_precision: bool = False

    def __post_init__(self) -> None:
        self.scaler = Scaler.fit(self.training.drop(columns="text"))
        self.device, self.architecture = choose_device("auto"), self.config.architecture
        self.dtype = style_dtype("auto", self.device)
        self.origin = {"base": self.architecture.base, "data": data_digest(self.training, self.validation)}

    @cached_property
    def text_sampler(self) -> TextSampler:
        """For the base model, as it came. A text is one paragraph, as the corpus's are."""
        model = load_model(self.architecture.base, str(self.device), self.dtype)
        return TextSampler(model, self.architecture.max_tokens, closer="\n")

    @cached_property
    def network(self) -> Any:
        """The base again, in float32, for gradients to pass through."""
        return load_network(self.architecture.base).requires_grad_(False).eval().to(self.device)

    @property
    def start_token(self) -> int:
        return start_token(self.text_sampler.model.tokenizer)

    @property
    def end_token(self) -> int:
        return self.text_sampler.model.tokenizer.eos_token_id

    def encode_text(self, text: str) -> list[int]:
        return encode_text(self.text_sampler.model.tokenizer, text)

    @cached_property
    def examples(self) -> Examples:
        return Examples.prepare(self, self.training)

    def _text_prefixes(self) -> pd.DataFrame:
        """Openings of training texts, mostly short, measured afresh. None if an attribute is a user's own.

        Steering asks about unfinished texts. A discriminator that has met none can only guess at them.
        """
        if not set(self.scaler.names) <= set(NAMES):
            return self.training.head(0)
        rng, texts = np.random.default_rng(self.config.seed), self.examples.tokens[::_TEXTS_TO_A_FRAGMENT]
        cut = [
            self.text_sampler.model.decode(text[: int(len(text) ** rng.random())]).strip()
            for _, *text, _ in texts
        ]
        return measure(cut)[self.scaler.names].assign(text=cut)

    def _discriminator_examples(self) -> Examples:
        """For the discriminator. The base puts no space before its first word, so half lose theirs."""
        examples = Examples.prepare(self, pd.concat([self.training, self._text_prefixes()]))
        model, tokens = self.text_sampler.model, examples.tokens
        tokens[::2] = [[a, *model.encode(model.decode(text).lstrip()), z] for a, *text, z in tokens[::2]]
        return examples

    @property
    def discriminator_run(self) -> dict[str, object]:
        """All that decides its weights."""
        return {**self.origin, "epochs": self.discriminator_epochs, "seed": self.config.seed}

    @cached_property
    def discriminator(self) -> Discriminator:
        torch.manual_seed(self.config.seed)
        embeddings = self.network.get_input_embeddings().weight
        discriminator = Discriminator(embeddings, len(self.scaler.names)).to(self.device)
        path = self.folder / "discriminator.safetensors"
        if path.exists():
            discriminator.load(path, self.discriminator_run)
        else:
            with torch.enable_grad():
                discriminator.fit(self._discriminator_examples(), self.discriminator_epochs, self.config.seed)
            discriminator.save(path, self.discriminator_run)
        return discriminator.requires_grad_(False).eval()
