"""MCTune (Nguyen et al., 2024): instruction tuning, with the targets spelt out as tags.

The original defines every tag in each prompt. That would take most of a short budget, so we leave it out.
"""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ctg_lib.linggen.masking import Masking
from ctg_study.style.baselines.prefixed import FineTuned, Prefixed
from ctg_study.style.baselines.prompted import tags


class Tags(Prefixed):
    def prefix(self, values: Tensor, visible: Tensor) -> list[int]:
        """Of z-scores, as in the original."""
        rows = zip(self.scaler.names, values.tolist(), visible.tolist(), strict=True)
        return self.encode_text(tags({name: round(z, 1) + 0 for name, z, is_set in rows if is_set}) + "\n")


class Batchwise(Masking):
    """As many tags for every text of a batch, or one long prefix would pad all the short ones."""

    def visible(self, samples: int, attributes: int, rng: np.random.Generator) -> np.ndarray:
        return rng.permuted(super().visible(1, attributes, rng).repeat(samples, axis=0), axis=1)


@dataclass(frozen=True)
class MCTune(FineTuned):
    network, largest_batch = Tags, 16
    masking = Batchwise(b=1, sparse_share=0.8)  # mostly the original's few tags, and at times a long list
