"""BOLT (Liu et al., 2023): tune a bias on each position's logits, and decode greedily again and again.

The original also passes the gradient from each token to the later ones, through the model. We do not.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.job import GREEDY, Baseline, StyleJob

_TOP_K = 50  # tokens at each position that the gradient reaches
_INITIAL_STD = 0.25  # of the biases at the start, which is all the randomness there is


def straight_through(scores: Tensor) -> Tensor:
    """The straight-through estimator: one-hot at the best score, with the gradient of the softmax."""
    soft = scores.softmax(dim=-1)
    return torch.zeros_like(soft).scatter_(-1, scores.argmax(dim=-1, keepdim=True), 1) + soft - soft.detach()


@dataclass(frozen=True)
class BOLT(Baseline):
    """Decodes `iterations` times, takes one Adam step on the biases after each, and keeps the lowest energy.

    The energy is the discriminator's error, minus `fluency_weight` times the mean log-probability.
    """

    uses_discriminator = True

    learning_rate: float = 0.05
    iterations: int = 8
    fluency_weight: float = 0.1

    def __call__(self, job: StyleJob) -> Sample:
        return min(self.attempts(job), key=lambda attempt: attempt[0])[1]

    def attempts(self, job: StyleJob) -> Iterator[tuple[float, Sample]]:
        """Yield the energy and the text of each iteration."""
        head, steps = job.kit.network.get_output_embeddings().weight, job.kit.text_sampler.max_tokens + 1
        hidden = (_INITIAL_STD * job.noise(steps, head.shape[1])).requires_grad_()
        fading = torch.linspace(1, 0, steps, device=head.device)[:, None]
        optimizer = torch.optim.Adam([hidden], self.learning_rate)
        for _ in range(self.iterations):
            sample, tokens, base_log_probs = _decode(job, (fading * hidden.detach()) @ head.T)
            biases = (head[tokens] @ (fading * hidden)[: len(tokens), :, None])[..., 0]
            chosen = straight_through(base_log_probs + biases)
            energy = (
                job.soft_error([], chosen, tokens)
                - self.fluency_weight * (chosen * base_log_probs).sum(-1).mean()
            )
            yield energy.item(), sample
            optimizer.zero_grad()
            energy.backward()
            optimizer.step()


def _decode(job: StyleJob, biases: Tensor) -> tuple[Sample, Tensor, Tensor]:
    """Decode greedily under the biases.

    Return the text, each step's top tokens, and those tokens' unbiased log-probabilities.
    """
    tokens, base_log_probs, table = [], [], biases.cpu().numpy()

    def processor(generated: list[int], log_probs: np.ndarray) -> np.ndarray:
        scores = log_probs + table[len(generated)]
        tokens.append(scores.argpartition(-_TOP_K)[-_TOP_K:])
        base_log_probs.append(log_probs[tokens[-1]])
        return scores

    sample = job.sample(processor, GREEDY)
    return (
        sample,
        torch.tensor(np.array(tokens), device=biases.device),
        biases.new_tensor(np.array(base_log_probs)),
    )
