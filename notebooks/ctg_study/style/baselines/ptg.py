"""PTG (Alhafni et al., 2024): each attribute's value falls in a bin, and each bin is a new, learnt token."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ctg_lib.linggen.config import ModelConfig
from ctg_lib.linggen.masking import Masking
from ctg_lib.linggen.scaler import Scaler
from ctg_study.style.baselines.prefixed import FineTuned, Prefixed

_BIN_WIDTH, _BINS_A_SIDE = 0.5, 5  # in standard deviations; the outer bins take all that lies beyond
_BINS = 2 * _BINS_A_SIDE + 1


class Bins(Prefixed):
    """A model with a new token for each bin of each attribute."""

    def __init__(self, architecture: ModelConfig, scaler: Scaler) -> None:
        super().__init__(architecture, scaler)
        known = self.base.get_input_embeddings().weight
        self._first, self.bins = len(known), nn.Embedding(_BINS * len(scaler.names), known.shape[1])
        nn.init.normal_(self.bins.weight, std=known.std().item())

    def prefix(self, values: Tensor, visible: Tensor) -> list[int]:
        """The token of each attribute's bin. PTG cannot leave one free, so a free one gets the mean's bin."""
        bins = (values.where(visible, 0) / _BIN_WIDTH).round().clamp(-_BINS_A_SIDE, _BINS_A_SIDE).long()
        return [
            self._first + _BINS * index + _BINS_A_SIDE + bin_index
            for index, bin_index in enumerate(bins.tolist())
        ]

    def embed(self, ids: Tensor) -> Tensor:
        new, known = (
            self.bins((ids - self._first).clamp(min=0)),
            super().embed(ids.clamp(max=self._first - 1)),
        )
        return torch.where((ids >= self._first)[..., None], new, known)


@dataclass(frozen=True)
class PTG(FineTuned):
    """Fine-tunes the base model on texts that follow the bins of all their attributes."""

    network = Bins
    masking = Masking("none")
