"""A sampled softmax, which is ours. In a small model the output layer is half of the work of training.

Each step scores a random shortlist of tokens, and divides each term of the softmax's sum by its
token's chance of being listed. That estimate of the whole sum is unbiased (Horvitz and Thompson, 1952).
"""

import numpy as np
import torch
from scipy.optimize import brentq
from torch import Tensor


class SampledSoftmax:
    """Lists `size` tokens on average, each with a chance in proportion to its weight, up to 1."""

    def __init__(self, weights: np.ndarray, size: int) -> None:
        self.chances = np.ones(len(weights))
        if size < len(weights):
            scale = brentq(lambda x: np.minimum(x * weights, 1).sum() - size, 0, 1 / weights.min())
            self.chances = np.minimum(scale * weights, 1)

    def draw(self, labels: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The tokens in order, always with `labels` among them, and what to add to their logits."""
        chances = self.chances.copy()
        chances[labels.cpu().numpy()] = 1
        tokens = np.flatnonzero(rng.random(len(chances)) < chances)
        corrections = torch.tensor(-np.log(chances[tokens]), dtype=torch.float32, device=labels.device)
        return torch.from_numpy(tokens).to(labels.device), corrections
