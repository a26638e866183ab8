"""PiLM (Yang et al., 2024): perturb the KV cache by policy gradient, so the judge can be a black box."""

from dataclasses import dataclass
from itertools import takewhile

import torch
from torch import Tensor

from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.job import Baseline, StyleJob
from ctg_study.style.baselines.perturbation import forward_with_past, log_probs, perturb_past


@dataclass(frozen=True)
class PiLM(Baseline):
    """Takes `updates` gradient steps every `horizon` tokens, each from `futures` sampled continuations."""

    uses_discriminator = True

    step_size: float = 0.1
    updates: int = 2
    horizon: int = 5
    futures: int = 4
    fluency_weight: float = 0.3

    def __call__(self, job: StyleJob) -> Sample:
        past = None

        def next_scores(generated: list[int]) -> Tensor:
            nonlocal past
            if past is not None and (len(generated) - 1) % self.horizon == 0:
                past = self.perturb(job, generated, past)
            last = torch.tensor([generated[-1:] or [job.kit.start_token]], device=job.kit.device)
            hidden, past = forward_with_past(job.kit.network, last, past)
            return log_probs(job.kit.network, hidden[0, 0])

        return job.sample_from(next_scores)

    def perturb(self, job: StyleJob, generated: list[int], past: Tensor) -> Tensor:
        """Update the KV cache by REINFORCE, towards continuations of less error. It lacks the last token."""
        network, stops = job.kit.network, job.kit.text_sampler.stop_tokens

        def loss(perturbed: Tensor) -> Tensor:
            ids, chosen = self._futures(job, generated[-1], perturbed)
            futures = [list(takewhile(lambda token: token not in stops, row)) for row in ids[:, 1:].tolist()]
            counted = chosen.new_tensor(
                [[i <= len(future) for i in range(self.horizon)] for future in futures]
            )
            hidden, _ = forward_with_past(network, ids[:, :-1], past)
            base_log_probs = log_probs(network, hidden).gather(-1, ids[:, 1:, None])
            fluency = (base_log_probs[..., 0] * counted).sum(dim=1) / counted.sum(dim=1)
            reward = self.fluency_weight * fluency - job.errors([generated + future for future in futures])
            return -((reward - reward.mean()) * (chosen * counted).sum(dim=1)).mean()

        return perturb_past(past, loss, self.updates, self.step_size, window=len(generated))

    def _futures(self, job: StyleJob, last: int, past: Tensor) -> tuple[Tensor, Tensor]:
        """Sample continuations. Return their ids from `last` on, and the new tokens' log-probabilities."""
        ids, chosen = [torch.full((self.futures, 1), last, device=job.kit.device)], []
        for _ in range(self.horizon):
            hidden, past = forward_with_past(job.kit.network, ids[-1], past)
            scores = log_probs(job.kit.network, hidden[:, 0])
            ids.append(scores.detach().exp().multinomial(1, generator=job.generator))
            chosen.append(scores.gather(-1, ids[-1]))
        return torch.cat(ids, dim=1), torch.cat(chosen, dim=1)
