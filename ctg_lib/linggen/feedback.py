"""Feedback, which is ours: it tells the model at every position how far the text is from each target."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from ctg_lib.linggen.tracking import Tracker

_HIDDEN, _FEATURES = 256, 5
_MIN_P = 0.005  # of the likeliest token's probability
_MASKED_LOGIT = -1e4  # finite, so that a token remains when the plausible ones are all banned


def apply_guidance(logits: Tensor, logit_bias: Callable[[Tensor], Tensor]) -> Tensor:
    """Add a bias to the logits of the plausible tokens, and mask all others, as min-p sampling does.

    `logit_bias` maps token ids to their biases. Without the mask, a run of question marks would become a
    fine way to end sentences.
    """
    margins = logits - (logits.amax(dim=-1, keepdim=True) + math.log(_MIN_P))
    plausible = (margins.flatten(0, -2).amax(dim=0) >= 0).nonzero()[:, 0]  # plausible in some text
    kept = margins[..., plausible]
    biased = kept + logit_bias(plausible).where(kept >= 0, _MASKED_LOGIT)
    return margins.add_(_MASKED_LOGIT).index_copy_(-1, plausible, biased)


class Feedback(nn.Module):
    """A small network that maps the targets and the text's progress to corrections for the base model.

    A gain raises or lowers the logits of the tokens that add to one attribute: see `Tracker.logit_bias`.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, vocabulary: int, mean: list[float], deviation: list[float], widths: tuple[int, int]
    ) -> None:
        super().__init__()
        self.tracker, self._widths = Tracker(vocabulary, len(mean)), (*widths, len(mean))
        self.register_buffer("mean", torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", torch.tensor(deviation), persistent=False)
        output = nn.Linear(_HIDDEN, sum(self._widths))
        nn.init.zeros_(output.weight)
        nn.init.zeros_(output.bias)
        self.layers = nn.Sequential(
            nn.Linear(_FEATURES * len(mean), _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            output,
        )

    def forward(self, values: Tensor, visible: Tensor, progress: Tensor) -> tuple[Tensor, ...]:
        """Return a vector for the input embedding, one for the final hidden state, and the attributes' gains.

        The arguments are (..., attributes), with `values` in z-scores and `progress` in raw units.
        """
        values = values.masked_fill(~visible, 0)
        left = (values * self.deviation + self.mean - progress) * (visible & self.tracker.tracked)
        so_far = (progress - self.mean) * self.tracker.tracked
        scaled = (values, left / self.deviation, so_far / self.deviation)
        # In z-scores, one word left looks like none. The tanh keeps the last few apart.
        close_up = (left / self.deviation.clamp(max=3)).tanh()
        features = [*(part.clamp(-6, 6) for part in scaled), 2 * close_up, visible.float()]
        return self.layers(torch.cat(features, dim=-1)).split(self._widths, dim=-1)
