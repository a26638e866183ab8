"""COLD (Qin et al., 2022): Langevin dynamics on a whole text of soft tokens, which is then made discrete."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.bolt import straight_through
from ctg_study.style.baselines.job import GREEDY, Baseline, StyleJob
from ctg_study.style.baselines.perturbation import log_probs

_COMMON_TOKENS = 4000  # that a soft token is a mixture of, for the whole vocabulary in the original
_FLOOR = -30.0
_COOLING = 0.01  # the last step's noise, as a share of the first's


@dataclass(frozen=True)
class COLD(Baseline):
    """Optimises the logits of a whole text, and then decodes the tokens that they favour.

    Attributes:
        step_size: Adam's learning rate.
        iterations: Langevin steps. The original takes 2,000.
        weight: The attribute error's share of the energy. The rest is fluency.
        noise: The standard deviation of the first step's noise.
        top_k: Each final token is chosen among this many of the base model's likeliest.
        length: Tokens in the soft text.
    """

    uses_discriminator = True

    step_size: float = 0.1
    iterations: int = 100
    weight: float = 0.5
    noise: float = 0.1
    top_k: int = 10
    length: int = 64

    def __call__(self, job: StyleJob) -> Sample:
        logits, tokens = self.start(job)
        table = np.full((len(logits), len(job.kit.discriminator.embeddings)), -np.inf, np.float32)
        table[:, tokens.cpu()] = self.optimize(job, logits, tokens).cpu()

        def processor(generated: list[int], base_log_probs: np.ndarray) -> np.ndarray:
            """Keep the soft text's scores for the model's likeliest tokens. Past its end, change nothing."""
            allowed, scores = (
                base_log_probs.argpartition(-self.top_k)[-self.top_k :],
                np.full_like(base_log_probs, -np.inf),
            )
            scores[allowed] = table[len(generated), allowed] if len(generated) < len(table) else -np.inf
            return scores if np.isfinite(scores[base_log_probs > -np.inf]).any() else base_log_probs

        return job.sample(processor, GREEDY)

    def start(self, job: StyleJob) -> tuple[Tensor, Tensor]:
        """Sample a full-length text. Return its logits, (length, choices), and their token ids."""
        rows, rng = [], np.random.default_rng(job.rng.getrandbits(32))
        stops = list(job.kit.text_sampler.stop_tokens)

        def processor(generated: list[int], base_log_probs: np.ndarray) -> np.ndarray:
            rows.append(
                base_log_probs
                + job.sampler.temperature * rng.gumbel(size=len(base_log_probs)).astype(np.float32)
            )
            scores = rows[-1].copy()
            scores[stops] = np.inf if len(generated) == self.length else -np.inf
            return scores

        sample = job.sample(processor, GREEDY)
        common = Counter(chain.from_iterable(job.kit.examples.tokens)).most_common(_COMMON_TOKENS)
        tokens = sorted({*dict(common), *stops, *sample.tokens})
        logits = torch.tensor(np.array(rows)[: self.length, tokens], device=job.kit.device)
        return logits.clamp(min=_FLOOR), torch.tensor(tokens, device=job.kit.device)

    def optimize(self, job: StyleJob, logits: Tensor, tokens: Tensor) -> Tensor:
        """Lower the energy of the logits by Langevin dynamics."""
        logits = logits.clone().requires_grad_()
        optimizer = torch.optim.Adam([logits], self.step_size)
        for step in range(self.iterations):
            optimizer.zero_grad()
            self.energy(job, logits, tokens).backward()
            optimizer.step()
            logits.data += self.noise * _COOLING ** (step / self.iterations) * job.noise(*logits.shape)
        return logits.detach()

    def energy(self, job: StyleJob, logits: Tensor, tokens: Tensor) -> Tensor:
        """A weighted sum of the attribute error and the soft tokens' cross-entropy with the base model."""
        network, embeddings = job.kit.network, job.kit.discriminator.embeddings
        embedded = torch.cat(
            [embeddings[[job.kit.start_token]], straight_through(logits[:-1]) @ embeddings[tokens]]
        )
        hidden = network.base_model(inputs_embeds=embedded[None], use_cache=False).last_hidden_state[0]
        cross_entropy = (
            -(log_probs(network, hidden, tokens).exp() * logits.log_softmax(dim=-1)).sum(dim=-1).mean()
        )
        return (1 - self.weight) * cross_entropy + self.weight * job.soft_error(
            [], logits.softmax(dim=-1), tokens
        )
