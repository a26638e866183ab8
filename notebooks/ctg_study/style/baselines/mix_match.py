"""Mix&Match (Mireshghallah et al., 2022): Metropolis-Hastings over a text's tokens, with a masked model.

The original scores fluency by masking every token in turn, for each proposal. We take the masked model's
distribution at the one place as the fluency term, and since it is also the proposal, the two cancel.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from ctg_lib.decoding.loading import load_network, load_tokenizer
from ctg_lib.linggen.sampling import Sample
from ctg_study.style.baselines.job import Baseline, StyleJob


@lru_cache(maxsize=1)
def _masked_model(name: str, device: torch.device) -> tuple[Any, Any]:
    return load_network(name, kind="AutoModelForMaskedLM").eval().to(device), load_tokenizer(name)


@dataclass(frozen=True)
class MixMatch(Baseline):
    """Runs `chains` Markov chains of `sweeps` passes over a text's tokens, and keeps the best text.

    `strength` is α, the weight of the mean squared error. `masked_model` proposes the tokens.
    """

    uses_discriminator = True

    strength: float = 10.0
    sweeps: int = 8
    chains: int = 2
    masked_model: str = "distilbert/distilroberta-base"

    def __call__(self, job: StyleJob) -> Sample:
        texts = [self.run_chain(job, _seed_text(job)) for _ in range(self.chains)]
        return Sample(min(texts, key=lambda text: _error(job, text)))

    @torch.no_grad()
    def run_chain(self, job: StyleJob, text: str) -> str:
        """Resample the text's tokens one at a time, accepting each by the Metropolis-Hastings rule."""
        network, tokenizer = _masked_model(self.masked_model, job.kit.device)
        ids, special, error = tokenizer.encode(text), tokenizer.all_special_ids, _error(job, text)
        indices = [index for index, token in enumerate(ids) if token not in special]
        for index in (index for _ in range(self.sweeps) for index in job.rng.sample(indices, len(indices))):
            scores = _scores_at(network, [*ids[:index], tokenizer.mask_token_id, *ids[index + 1 :]], index)
            proposal = [*ids[:index], job.sampler.draw(scores, job.rng, special), *ids[index + 1 :]]
            if proposal != ids:
                new_text = tokenizer.decode(proposal, skip_special_tokens=True).strip()
                new_error = _error(job, new_text)
                if job.rng.random() < math.exp(min(self.strength * (error - new_error), 0)):
                    ids, text, error = proposal, new_text, new_error
        return text


def _scores_at(network: Any, ids: list[int], index: int) -> np.ndarray:
    """The masked model's logits at one index. The output layer, half of the work, is run only there."""
    with network.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][:, index]):
        return network(torch.tensor([ids], device=network.device)).logits[0].cpu().numpy()


def _error(job: StyleJob, text: str) -> float:
    return job.errors([job.kit.encode_text(text)]).item()


def _seed_text(job: StyleJob) -> str:
    """Sample a first text, and cut it at its prefix of least error, since a chain cannot change length."""
    tokens = job.sample().tokens
    errors = job.error(job.kit.discriminator.predict_prefixes([[job.kit.start_token, *tokens]])[0, 1:])
    return job.kit.text_sampler.model.decode(tokens[: int(errors.argmin()) + 1]).strip()
