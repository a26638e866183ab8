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
    """A model whose prefix spells the targets out as `[name: value]` tags."""

    def prefix(self, values: Tensor, visible: Tensor) -> list[int]:
        """Tokenise a tag for each target that is set. Its value is a z-score, as in the original."""
        rows = zip(self.scaler.names, values.tolist(), visible.tolist(), strict=True)
        return self.encode_text(tags({name: round(z, 1) + 0 for name, z, is_set in rows if is_set}) + "\n")


class BatchwiseMasking(Masking):
    """Shows as many attributes in every text of a batch, so that one long prefix pads no short ones."""

    def visible(self, samples: int, attributes: int, rng: np.random.Generator) -> np.ndarray:
        return rng.permuted(super().visible(1, attributes, rng).repeat(samples, axis=0), axis=1)


@dataclass(frozen=True)
class MCTune(FineTuned):
    """Fine-tunes the base model on texts that follow their tags."""

    network, largest_batch = Tags, 16
    masking = BatchwiseMasking(
        b=1, sparse_share=0.8
    )  # mostly the original's few tags, and at times a long list
