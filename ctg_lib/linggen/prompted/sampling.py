"""Sampling a request's candidates side by side, with the head's biases on the base model's choices."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import pandas as pd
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
from ctg_lib.text.attributes.names import RATIOS
from ctg_lib.text.sentences import is_complete


@dataclass(frozen=True)
class _Row:
    """An unfinished text. Samples share one row for as long as they have drawn the same tokens."""

    draft: Draft
    tokens: tuple[int, ...]  # from the stop token that stands for the start
    guidance: float
    copies: int  # how many samples it stands for
    measured: Mapping[int, np.ndarray]  # the attributes at each sentence's end, by the number of tokens

    @property
    def may_stop(self) -> bool:
        return self.draft.tokens in self.measured


def guided_scores(
    log_probs: Tensor, conditional: Tensor, unconditional: Tensor, guidance: Tensor | float, sharpness: Tensor
) -> Tensor:
    """The logits to sample from: the base's, plus a multiple of the difference that the targets make.

    This is classifier-free guidance with the base model in the place of the unconditional one. Most of what
    the head learnt of the corpus's manner cancels in the difference, so the base keeps its own fluency.
    Only the odds of stopping are the head's in full. The first three arguments are (rows, choices).
    """
    effect = guidance * (conditional - unconditional)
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
        """Every attribute in raw units: its target or, where that is NaN, what the other targets imply."""
        scaler = self.head.scaler
        values = impute(z_scores, self.head.correlation.numpy()) * scaler.deviation + scaler.mean
        return dict(zip(scaler.names, values, strict=True))

    def sample(self, job: Job, z_scores: np.ndarray, size: int, sampler: Sampler) -> Task[list[Candidate]]:
        """Sample `size` answers to the job's prompt, and return each as it stood after each of its sentences.

        `z_scores` has NaN for a free attribute. An answer that finishes no sentence is returned as it is.
        """
        opening = job.begin(with_instruction(job.prompt, self.expected_values(z_scores)))
        start, strengths = (self._vocabulary.stop_token,), Counter(islice(cycle(config.GUIDANCE), size))
        rows = [_Row(opening, start, guidance, copies, {}) for guidance, copies in strengths.items()]
        finished, state = [], None
        while rows:
            choices = self._vocabulary.likeliest((yield [row.draft.context for row in rows]), config.CHOICES)
            scores, state = self._scores(rows, choices, z_scores, state)
            parents, children = [], []
            for index, (row, tokens, log_probs, _) in enumerate(zip(rows, *choices, strict=True)):
                pieces = [self._vocabulary.pieces[token] for token in tokens]
                own = scores[index] + Repetition().bias(job, row.draft, pieces)
                banned = [] if row.may_stop and not self._falls_short(row, z_scores) else [STOP]
                drawn = Counter(sampler.draw(own, job.rng, banned) for _ in range(row.copies))
                is_full = row.draft.tokens >= self.head.architecture.max_tokens or not row.draft.has_room
                if row.may_stop or (is_full and not row.measured):
                    draft = row.draft.finish("model" if row.may_stop else "limit")
                    finished.append(Candidate.of(draft, opening, math.exp(log_probs[STOP])))
                for column, copies in drawn.items():
                    if column != STOP and not is_full:
                        parents.append(index)
                        children.append(self._child(row, int(tokens[column]), log_probs[column], copies))
            rows, state = children, state[:, parents]
        return finished

    def _falls_short(self, row: _Row, z_scores: np.ndarray) -> bool:
        """Whether a row that ends a sentence misses a target, and another sentence could still mend that."""
        if row.draft.tokens >= config.LAST_RETRY:
            return False
        scaler, values = self.head.scaler, row.measured[row.draft.tokens]
        wanted = z_scores * scaler.deviation + scaler.mean
        misses = scaler.misses(*(pd.DataFrame([own], columns=scaler.names) for own in (wanted, values)))[0]
        has_passed = misses & (values > wanted) & ~np.isin(scaler.names, list(RATIOS))
        return bool(misses.any() and not has_passed.any())

    def _child(self, row: _Row, token: int, log_prob: float, copies: int) -> _Row:
        """The row after one more token. It is measured if that token ends a sentence."""
        draft, measured = row.draft.add(token, float(log_prob)), row.measured
        if is_complete(draft.text):
            values = attributes_of(draft.text.strip())
            known = np.array([values.get(name, np.nan) for name in self.head.scaler.names])
            measured = {**measured, draft.tokens: known}
        return _Row(draft, (*row.tokens, token), row.guidance, copies, measured)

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
        steps, state = head.read(
            components, distinct, texts[:, -1:].contiguous(), own, is_used, progress, state
        )
        values = torch.tensor(impute(z_scores, head.correlation.numpy()), dtype=torch.float32)[None]
        visible = torch.from_numpy(~np.isnan(z_scores))[None]
        conditional, unconditional = head(steps, values, visible), head(steps, 0 * values, visible & False)
        guidance = torch.tensor([[row.guidance] for row in rows])
        scores = guided_scores(
            own.log_probs[:, 0], conditional[:, 0], unconditional[:, 0], guidance, head.sharpness
        )
        return scores.numpy().copy(), state
