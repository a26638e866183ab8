"""Sampling a request's candidates side by side, with the head's biases on the base model's choices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from ctg_lib.decoding.draft import Draft
from ctg_lib.decoding.job import Job
from ctg_lib.decoding.local_model import LocalModel
from ctg_lib.decoding.sampler import Sampler
from ctg_lib.decoding.scheduler import Task
from ctg_lib.landing.candidate import Candidate
from ctg_lib.landing.rewards.repetition import Repetition
from ctg_lib.linggen.prompted import config
from ctg_lib.linggen.prompted.choices import STOP, Choices, vocabulary_of
from ctg_lib.linggen.prompted.head import Head
from ctg_lib.linggen.prompted.instruction import impute, with_instruction
from ctg_lib.text.attributes.extractor import attributes_of
from ctg_lib.text.sentences import is_complete


@dataclass
class _Row:
    """One candidate while it is being written."""

    draft: Draft
    tokens: list[int]  # from the stop token that stands for the start
    measured: dict[int, np.ndarray] = field(default_factory=dict)  # at each sentence's end, by its length

    @property
    def may_stop(self) -> bool:
        return self.draft.tokens in self.measured


def guided_scores(log_probs: Tensor, conditional: Tensor, unconditional: Tensor, sharpness: Tensor) -> Tensor:
    """The logits to sample from: the base's, plus a multiple of the difference that the targets make.

    This is classifier-free guidance with the base model in the place of the unconditional one. Most of what
    the head learnt of the corpus's manner cancels in the difference, so the base keeps its own fluency.
    Only the odds of stopping are the head's in full. All arguments but the last are (rows, choices).
    """
    effect = config.GUIDANCE * (conditional - unconditional)
    trained = sharpness * log_probs + unconditional + effect
    scores = log_probs + config.CORPUS_SHARE * unconditional + effect
    is_plausible = log_probs >= log_probs[:, 1:2] + math.log(config.MIN_P)
    scores = scores.where(is_plausible, -math.inf)
    scores[:, STOP] = trained[:, STOP] - trained[:, 1:].logsumexp(dim=1) + scores[:, 1:].logsumexp(dim=1)
    return scores


class SteeredSampler:
    """Writes answers to a prompt with a chat model, steered by a head."""

    def __init__(self, model: LocalModel, head: Head) -> None:
        self.model, self.head, self._vocabulary = model, head, vocabulary_of(model)

    def expected_values(self, z_scores: np.ndarray) -> dict[str, float]:
        """Every attribute in raw units: its target or, where that is NaN, what the others lead us to expect."""
        scaler = self.head.scaler
        values = impute(z_scores, self.head.correlation.numpy()) * scaler.deviation + scaler.mean
        return dict(zip(scaler.names, values, strict=True))

    def sample(self, job: Job, z_scores: np.ndarray, size: int, sampler: Sampler) -> Task[list[Candidate]]:
        """Write `size` answers to the job's prompt. NaN in `z_scores` leaves an attribute free."""
        opening = job.begin(with_instruction(job.prompt, self.expected_values(z_scores)))
        rows = [_Row(opening, [self._vocabulary.stop_token]) for _ in range(size)]
        finished, state = [], None
        while rows:
            choices = self._vocabulary.likeliest((yield [row.draft.context for row in rows]), config.CHOICES)
            scores, state = self._scores(rows, choices, z_scores, state)
            going_on = []
            for index, (row, tokens, log_probs) in enumerate(
                zip(rows, choices.tokens, choices.log_probs, strict=True)
            ):
                scores[index] += Repetition().bias(
                    job, row.draft, [self._vocabulary.pieces[t] for t in tokens]
                )
                column = sampler.draw(scores[index], job.rng, [] if row.may_stop else [STOP])
                if (
                    column == STOP
                    or row.draft.tokens >= self.head.architecture.max_tokens
                    or not row.draft.has_room
                ):
                    draft = row.draft.finish("model" if column == STOP else "limit")
                    finished.append(Candidate.of(draft, opening, math.exp(log_probs[STOP])))
                else:
                    self._extend(row, int(tokens[column]), float(log_probs[column]))
                    going_on.append(index)
            rows, state = [rows[index] for index in going_on], state[:, going_on]
        return finished

    def _extend(self, row: _Row, token: int, log_prob: float) -> None:
        row.draft = row.draft.add(token, log_prob)
        row.tokens.append(token)
        if is_complete(row.draft.text):
            values = attributes_of(row.draft.text.strip())
            row.measured[row.draft.tokens] = np.array(
                [values.get(name, np.nan) for name in self.head.scaler.names]
            )

    @torch.inference_mode()
    def _scores(
        self, rows: Sequence[_Row], choices: Choices[np.ndarray], z_scores: np.ndarray, state: Tensor | None
    ) -> tuple[np.ndarray, Tensor]:
        """The guided logits of each row's choices, and the head's new state."""
        head = self.head
        own = Choices(*(torch.from_numpy(part)[:, None] for part in choices))  # one position in each text
        texts = torch.tensor([row.tokens for row in rows])
        distinct = torch.cat([own.tokens.flatten(), texts[:, -1]]).unique()
        is_used = (own.tokens[..., None] == texts[:, None, None, 1:]).any(dim=-1)
        progress = torch.stack([head.progress(row.tokens, row.measured)[-1:] for row in rows])
        components = head.project(self.model.runner.embed(distinct.numpy()))
        steps, state = head.read(components, distinct, texts[:, -1:], own, is_used, progress, state)
        values = torch.tensor(impute(z_scores, head.correlation.numpy()), dtype=torch.float32)[None]
        visible = torch.from_numpy(~np.isnan(z_scores))[None]
        conditional, unconditional = head(steps, values, visible), head(steps, 0 * values, visible & False)
        scores = guided_scores(own.log_probs[:, 0], conditional[:, 0], unconditional[:, 0], head.sharpness)
        return scores.numpy().copy(), state
