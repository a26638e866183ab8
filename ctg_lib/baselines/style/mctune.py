"""MCTune (Nguyen et al., 2024): instruction tuning, with the targets spelt out as tags.

The original defines every tag in each prompt. That would take most of a short budget, so we leave it out.
"""

from dataclasses import dataclass

from torch import Tensor

from ctg_lib.baselines.style.prefixed import FineTuned, Prefixed
from ctg_lib.baselines.style.tagged import tags
from ctg_lib.linggen.masking import Masking


class Tags(Prefixed):
    def prefix(self, values: Tensor, visible: Tensor) -> list[int]:
        """Of z-scores, as in the original."""
        rows = zip(self.scaler.names, values.tolist(), visible.tolist(), strict=True)
        return self.encode_text(tags({name: round(z, 1) + 0 for name, z, is_set in rows if is_set}) + "\n")


@dataclass(frozen=True)
class MCTune(FineTuned):
    network = Tags
    masking = Masking(b=1, sparse_share=0.8)  # mostly the original's few tags, and at times a long list
