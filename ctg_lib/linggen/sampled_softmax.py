"""A sampled softmax, which we add because a small model's output layer is half of the work of training.

Each step scores a random subset of the vocabulary, and divides each term of the softmax's sum by its token's
probability of being drawn. That estimate of the whole sum is unbiased (Horvitz and Thompson, 1952).
"""

import numpy as np
import torch
from scipy.optimize import brentq
from torch import Tensor


class SampledSoftmax:
    """Draws `size` tokens on average, each with a probability in proportion to its weight, up to 1."""

    def __init__(self, weights: np.ndarray, size: int) -> None:
        self.probabilities = np.ones(len(weights))
        if size < len(weights):
            scale = brentq(lambda x: np.minimum(x * weights, 1).sum() - size, 0, 1 / weights.min())
            self.probabilities = np.minimum(scale * weights, 1)

    def draw(self, labels: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Draw sorted token ids that include all `labels`, and return them with their logits' corrections."""
        probabilities = self.probabilities.copy()
        probabilities[labels.cpu().numpy()] = 1
        tokens = np.flatnonzero(rng.random(len(probabilities)) < probabilities)
        corrections = torch.tensor(-np.log(probabilities[tokens]), dtype=torch.float32, device=labels.device)
        return torch.from_numpy(tokens).to(labels.device), corrections
