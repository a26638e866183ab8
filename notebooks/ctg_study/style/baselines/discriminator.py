"""The linguistic discriminator: a differentiable estimate of a text's attributes from the base's embeddings.

The paper's is a DeBERTa. Ours is far smaller, and causal, so one pass estimates every prefix of a text.
"""

import json
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ctg_lib.errors import InputError
from ctg_lib.io.atomic import write_atomically
from ctg_lib.linggen.batches import Examples
from ctg_lib.linggen.identity import check_same_run

FORMAT, VERSION = "ctg-discriminator", 1
_WIDTH, _HEADS, _LAYERS, _POSITIONS = 128, 4, 2, 256
_USUAL_TOKENS = 20
_BATCH_SIZE, _LEARNING_RATE = 32, 2e-3


class Discriminator(nn.Module):
    """A small causal transformer that predicts the z-scores of a text's attributes."""

    embeddings: Tensor

    def __init__(self, embeddings: Tensor, attributes: int) -> None:
        super().__init__()
        self.register_buffer("embeddings", embeddings.detach(), persistent=False)
        self.narrow = nn.Sequential(nn.LayerNorm(embeddings.shape[1]), nn.Linear(embeddings.shape[1], _WIDTH))
        self.positions = nn.Parameter(0.02 * torch.randn(_POSITIONS, _WIDTH))
        layer = nn.TransformerEncoderLayer(_WIDTH, _HEADS, 2 * _WIDTH, 0.0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, _LAYERS, enable_nested_tensor=False)
        self.head = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, attributes))

    def forward(self, embedded: Tensor) -> Tensor:
        """Map embeddings, (texts, tokens, width), to each prefix's z-scores, (texts, tokens, attributes)."""
        length, device = embedded.shape[1], embedded.device
        causal = nn.Transformer.generate_square_subsequent_mask(length, device)
        indices = torch.arange(length, device=device)
        states = self.narrow(embedded) + self.positions[indices.clamp(max=_POSITIONS - 1)]
        sums = self.layers(states, causal, is_causal=True).cumsum(dim=1)
        # A count is a sum over the tokens, and a ratio a mean.
        return self.head(torch.cat([sums / _USUAL_TOKENS, sums / (indices[:, None] + 1)], dim=-1))

    def predict_prefixes(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """Predict the z-scores of every prefix of each text. Each text begins with the start token."""
        ids = pad_sequence([torch.tensor(text) for text in texts], batch_first=True)
        return self(self.embeddings[ids.to(self.embeddings.device)])

    def predict_texts(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """Predict the z-scores of each whole text, (texts, attributes)."""
        return self.predict_prefixes(texts)[range(len(texts)), [len(text) - 1 for text in texts]]

    @torch.no_grad()
    def estimates(self, examples: Examples) -> np.ndarray:
        """Predict the z-scores of all the examples, in batches."""
        parts = batched([text[:-1] for text in examples.tokens], _BATCH_SIZE)
        return torch.cat(list(map(self.predict_texts, parts))).cpu().numpy()

    def fit(self, examples: Examples, epochs: int, seed: int) -> None:
        """Train on the mean squared error of the examples' z-scores."""
        rng = np.random.default_rng(seed)
        batches = [batch for _ in range(epochs) for batch in examples.batches(_BATCH_SIZE, rng)]
        optimizer = torch.optim.AdamW(self.parameters(), _LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
        for indices in batches:
            estimates = self.predict_texts([examples.tokens[index][:-1] for index in indices])
            nn.functional.mse_loss(estimates, estimates.new_tensor(examples.values[indices])).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    def save(self, path: Path, run: dict[str, object]) -> None:
        """Save the weights, with the settings and digests that identify their training."""
        facts = {"format": FORMAT, "version": str(VERSION), "run": json.dumps(run)}
        write_atomically(path, save(self.state_dict(), facts))

    def load(self, path: Path, run: dict[str, object]) -> None:
        """Load saved weights, unless they were trained with other settings or texts.

        A file of release 0.1 holds nothing but its digest to recognise the texts by. If that differs, weights
        of the right shape are loaded with a warning, since a discriminator serves on any texts.
        """
        with safe_open(path, "pt") as file:
            facts = file.metadata()
        if int(facts["version"]) > VERSION:
            raise InputError(f"{path} is from a later release: upgrade ctg_lib")
        weights = load_file(path)
        fits = all(weights[name].shape == tensor.shape for name, tensor in self.state_dict().items())
        check_same_run(path.parent, json.loads(facts["run"]), run, lambda: fits)
        self.load_state_dict(weights)
