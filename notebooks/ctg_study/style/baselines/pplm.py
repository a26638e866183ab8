"""PPLM (Dathathri et al., 2020): before each token, move the keys and values to please the discriminator."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.job import StyleJob
from ctg_study.style.baselines.perturbation import forward_with_past, log_probs, perturb_past

_CHOICES = 50  # tokens that the loss looks at, of the whole vocabulary in the original


@dataclass(frozen=True)
class PPLM:
    """Only the first `steered` tokens are steered. `fusion` is the moved distribution's geometric weight."""

    step_size: float = 0.01
    iterations: int = 10
    window: int = 5
    steered: int = 20
    kl_weight: float = 0.01
    fusion: float = 0.9

    def __call__(self, job: StyleJob) -> Sample:
        network = job.kit.network
        plain_past = past = None

        def next_scores(written: list[int]) -> Tensor:
            nonlocal plain_past, past
            last = torch.tensor([written[-1:] or [job.kit.start_token]], device=job.kit.device)
            hidden, plain_past = forward_with_past(network, last, plain_past)
            plain = log_probs(network, hidden[0, 0])
            if past is not None and len(written) < self.steered:
                past = self.perturb(job, written, past, plain)
            hidden, past = forward_with_past(network, last, past)
            return self.fusion * log_probs(network, hidden[0, 0]) + (1 - self.fusion) * plain

        return job.sample_from(next_scores)

    def perturb(self, job: StyleJob, written: list[int], past: Tensor, plain: Tensor) -> Tensor:
        """`past` holds all but the last token, and `plain` is the unmoved model's next distribution."""
        network, last = job.kit.network, torch.tensor([written[-1:]], device=job.kit.device)
        tokens = plain.topk(_CHOICES).indices

        def loss(past: Tensor) -> Tensor:
            moved = log_probs(network, forward_with_past(network, last, past)[0][0], tokens)
            divergence = (moved.exp() * (moved - plain[tokens].log_softmax(dim=-1))).sum()
            return job.soft_error(written, moved.exp(), tokens) + self.kl_weight * divergence

        return perturb_past(past, loss, self.iterations, self.step_size, self.window)
