"""PPLM (Dathathri et al., 2020): before each token, perturb the KV cache to lower the attribute error."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.job import Baseline, StyleJob
from ctg_study.style.baselines.perturbation import forward_with_past, log_probs, perturb_past

_TOP_K = 50  # tokens that the loss looks at, of the whole vocabulary in the original


@dataclass(frozen=True)
class PPLM(Baseline):
    """Steers each token by gradient descent on the KV cache.

    Attributes:
        step_size: The norm of each step, in each layer.
        iterations: Gradient steps before each token.
        window: How many of the latest tokens' keys and values are perturbed.
        steered: How many of the text's first tokens are steered.
        kl_weight: The weight of the KL divergence from the unperturbed model.
        fusion: The perturbed distribution's weight in a geometric mean with the unperturbed one.
    """

    uses_discriminator = True

    step_size: float = 0.01
    iterations: int = 10
    window: int = 5
    steered: int = 20
    kl_weight: float = 0.01
    fusion: float = 0.9

    def __call__(self, job: StyleJob) -> Sample:
        network = job.kit.network
        base_past = past = None

        def next_scores(generated: list[int]) -> Tensor:
            nonlocal base_past, past
            last = torch.tensor([generated[-1:] or [job.kit.start_token]], device=job.kit.device)
            hidden, base_past = forward_with_past(network, last, base_past)
            base_log_probs = log_probs(network, hidden[0, 0])
            if past is not None and len(generated) < self.steered:
                past = self.perturb(job, generated, past, base_log_probs)
            hidden, past = forward_with_past(network, last, past)
            return self.fusion * log_probs(network, hidden[0, 0]) + (1 - self.fusion) * base_log_probs

        return job.sample_from(next_scores)

    def perturb(self, job: StyleJob, generated: list[int], past: Tensor, base_log_probs: Tensor) -> Tensor:
        """Update the KV cache, which lacks the last token, to lower the error one token ahead."""
        network, last = job.kit.network, torch.tensor([generated[-1:]], device=job.kit.device)
        tokens = base_log_probs.topk(_TOP_K).indices

        def loss(past: Tensor) -> Tensor:
            perturbed = log_probs(network, forward_with_past(network, last, past)[0][0], tokens)
            divergence = (perturbed.exp() * (perturbed - base_log_probs[tokens].log_softmax(dim=-1))).sum()
            return job.soft_error(generated, perturbed.exp(), tokens) + self.kl_weight * divergence

        return perturb_past(past, loss, self.iterations, self.step_size, self.window)
