"""Feedback, which is ours: at every position, what is left of each target.

Parsing a text after every token is too slow. But a count is nearly a sum over tokens, so we fit what
each token adds to each attribute, and keep the attributes for which that sum is a good estimate.
"""

from collections.abc import Sequence

import numpy as np
import regex
import torch
from scipy import sparse
from scipy.sparse.linalg import lsqr
from torch import Tensor, nn

_SHAPES = [
    regex.compile(pattern)
    for pattern in (
        r"^ [\p{L}\p{N}]",
        r"^ \p{Lu}",
        r"^ \d",
        r"^\p{L}",
        r"\S",
        r"[\p{L}\p{N}]",
        r"[.!?]",
        r"\p{P}",
    )
]
_SHAPE_WEIGHT = 100.0  # large, so that the ridge penalty falls on single tokens and not on shapes
_RIDGE = 2.0
_EXPLAINED = 0.6  # of the variance, on held-out texts
_HIDDEN = 256


def fit_increments(pieces: Sequence[str], texts: Sequence[list[int]], values: np.ndarray) -> np.ndarray:
    """What each token adds to each attribute, (vocabulary, attributes). An untracked attribute's column is 0.

    A token's increment is its shape's, such as "starts a word", plus a correction of its own. So a token
    that training never saw still counts.
    """
    shapes = _SHAPE_WEIGHT * np.array([[len(shape.findall(piece)) for shape in _SHAPES] for piece in pieces])
    tokens, ends = np.concatenate(texts), np.cumsum([0, *map(len, texts)])
    bags = sparse.csr_array((np.ones(len(tokens)), tokens, ends), shape=(len(texts), len(pieces)))
    design = sparse.hstack([bags, sparse.csr_array(bags @ shapes)], format="csr")
    held_out = np.arange(len(texts)) % 10 == 0
    fitting, checking = design[~held_out], design[held_out]
    increments = np.zeros((len(pieces), values.shape[1]), dtype=np.float32)
    for attribute, column in enumerate(values.T):
        weights = lsqr(fitting, column[~held_out], damp=_RIDGE, atol=1e-8, btol=1e-8, iter_lim=300)[0]
        if np.mean((checking @ weights - column[held_out]) ** 2) < (1 - _EXPLAINED) * column.var():
            increments[:, attribute] = weights[: len(pieces)] + shapes @ weights[len(pieces) :]
    return increments


class Feedback(nn.Module):
    """Gives each position a vector to add to its input embedding, and one for its final hidden state."""

    increments: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(
        self, vocabulary: int, mean: list[float], deviation: list[float], widths: tuple[int, int]
    ) -> None:
        super().__init__()
        self.widths = widths
        self.register_buffer("increments", torch.zeros(vocabulary, len(mean), dtype=torch.float16))
        self.register_buffer("mean", torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", torch.tensor(deviation), persistent=False)
        output = nn.Linear(_HIDDEN, sum(widths))
        nn.init.zeros_(output.weight)
        nn.init.zeros_(output.bias)
        self.layers = nn.Sequential(nn.Linear(5 * len(mean), _HIDDEN), nn.GELU(), output)
        self.register_buffer("tracked", torch.zeros(len(mean), dtype=torch.bool))

    def track(self, increments: np.ndarray) -> None:
        self.increments.copy_(torch.from_numpy(increments))
        self.get_buffer("tracked").copy_(self.increments.any(dim=0))

    def progress(self, ids: Tensor) -> Tensor:
        """The estimated attributes of the text up to each token, (..., tokens, attributes)."""
        return self.increments[ids].float().cumsum(dim=-2)

    def forward(self, values: Tensor, visible: Tensor, progress: Tensor) -> tuple[Tensor, ...]:
        """All three are (..., attributes), with `values` in z-scores and `progress` in raw units."""
        values = values.masked_fill(~visible, 0)
        left = (values * self.deviation + self.mean - progress) * (visible & self.get_buffer("tracked"))
        # In z-scores, one word left looks like none. The tanh keeps the last few apart.
        scaled = (values, left / self.deviation, progress / self.deviation)
        features = [*(part.clamp(-6, 6) for part in scaled), (left / 3).tanh(), visible.float()]
        return self.layers(torch.cat(features, dim=-1)).split(self.widths, dim=-1)
