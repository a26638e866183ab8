"""The head: a small network that adds a bias to the logit of each of the base model's choices.

It has LingGen's attribute encoder, whose vector goes to the outputs, and our feedback on what is left of
each target. The base model is frozen, and the head sees only its next-token probabilities.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ctg_lib import defaults
from ctg_lib.linggen.encoder import AttributeEncoder
from ctg_lib.linggen.prompted.choices import LIKELIEST, STOP, Choices
from ctg_lib.linggen.scaler import Scaler
from ctg_lib.linggen.tracking import Tracker

_TOKEN_WIDTH, _MEMORY_WIDTH, _QUERY_WIDTH, _ENCODER_WIDTH, _ATTRIBUTE_WIDTH = 128, 96, 48, 60, 12
_FEATURES, _GAINS, _SUMMARY = 5, 3, 3
_DROPOUT = 0.1
_PROJECTION_TOKENS = 20_000


@dataclass(frozen=True)
class HeadConfig:
    """The architecture of a model that takes a prompt.

    Attributes:
        base: A chat model's Hugging Face id or folder.
        width: The hidden size of the head's main network.
        max_tokens: The most tokens that a text may have.
    """

    base: str = defaults.MODEL
    width: int = 256
    max_tokens: int = 110


class Steps(NamedTuple):
    """What the head knows before each of some tokens, whatever the targets. All begin (texts, positions).

    Attributes:
        memory: The GRU's summary of the text so far and of the base's expectations.
        progress: The attributes of the text so far, in raw units.
        keys: A vector for each choice.
        increments: What each choice would add to each attribute.
        is_used: Whether each choice is already in the text.
    """

    memory: Tensor
    progress: Tensor
    keys: Tensor
    increments: Tensor
    is_used: Tensor


class Head(nn.Module):
    """Maps the targets, and the text so far, to a bias for each choice of the next token."""

    mean: Tensor
    deviation: Tensor
    correlation: Tensor  # of the attributes in the training texts
    projection: Tensor  # from the base's token embeddings to their first principal components
    centre: Tensor

    def __init__(
        self, architecture: HeadConfig, scaler: Scaler, vocabulary: int, embedding_width: int
    ) -> None:
        super().__init__()
        self.architecture, self.scaler = architecture, scaler
        attributes, width = len(scaler.names), architecture.width
        self.register_buffer("mean", torch.tensor(scaler.mean), persistent=False)
        self.register_buffer("deviation", torch.tensor(scaler.deviation), persistent=False)
        self.register_buffer("correlation", torch.eye(attributes))
        self.register_buffer("projection", torch.zeros(embedding_width, _TOKEN_WIDTH))
        self.register_buffer("centre", torch.zeros(embedding_width))
        self.tracker = Tracker(vocabulary, attributes)
        self.encoder = AttributeEncoder(attributes, _ENCODER_WIDTH, width)
        self.keys = nn.Sequential(
            nn.Linear(_TOKEN_WIDTH + attributes, 2 * _QUERY_WIDTH),
            nn.GELU(),
            nn.Linear(2 * _QUERY_WIDTH, _QUERY_WIDTH),
        )
        self.memory = nn.GRU(2 * _QUERY_WIDTH + _SUMMARY, _MEMORY_WIDTH, batch_first=True)
        self.inputs = nn.Linear(_FEATURES * attributes + _MEMORY_WIDTH, width)
        self.layers = nn.Sequential(nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(width, width), nn.GELU())
        self._widths = _QUERY_WIDTH, 1, 1, attributes, _ATTRIBUTE_WIDTH
        self.outputs = nn.Linear(width, sum(self._widths))
        # One network sets the gains of every attribute, so what is learnt of one count serves the others.
        self.attribute_types = nn.Parameter(0.3 * torch.randn(attributes, _ATTRIBUTE_WIDTH))
        self.attribute_inputs = nn.Linear(_FEATURES, _ATTRIBUTE_WIDTH)
        self.attribute_gains = nn.Linear(_ATTRIBUTE_WIDTH, _GAINS)
        # An inverse temperature, since the base is too sure of itself on other people's texts.
        self.sharpness = nn.Parameter(torch.ones(()))
        for layer in (self.outputs, self.attribute_gains):  # training starts from the base model itself
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def adapter_state_dict(self) -> dict[str, Tensor]:
        """What a checkpoint stores, which is everything, since the base model is no part of the head."""
        return {name: tensor.clone() for name, tensor in self.state_dict().items()}

    def fits(self, weights: Mapping[str, Tensor]) -> bool:
        """Whether saved weights have exactly the head's names and shapes."""
        expected = {name: tensor.shape for name, tensor in self.state_dict().items()}
        return {name: tensor.shape for name, tensor in weights.items()} == expected

    def fit_projection(self, embeddings: np.ndarray) -> None:
        """Find the first principal components of some tokens' embeddings, scaled to unit variance."""
        rows = torch.from_numpy(embeddings[:_PROJECTION_TOKENS])
        self.centre.copy_(rows.mean(dim=0))
        variances, directions = torch.linalg.eigh(torch.cov(rows.T))
        scaled = (directions / variances.clamp(min=variances[-1] * 1e-6).sqrt()).flip(1)[:, :_TOKEN_WIDTH]
        self.projection[:, : scaled.shape[1]] = scaled

    def project(self, embeddings: np.ndarray) -> Tensor:
        """The principal components of token embeddings. They let the head judge tokens that it never saw."""
        return (torch.from_numpy(embeddings) - self.centre) @ self.projection

    def progress(self, tokens: Sequence[int], measured: Mapping[int, np.ndarray]) -> Tensor:
        """The attributes of each prefix of a text, from the empty one on, as (tokens + 1, attributes).

        The tracker's estimates drift, so they are corrected wherever a prefix has been `measured`, which is
        at the end of each sentence. `tokens` begins with a stop token, which stands for the text's start.
        """
        estimates = self.tracker(torch.tensor([tokens]))[0]
        corrected, lengths = estimates.clone(), torch.arange(len(tokens))[:, None]
        for length in sorted(measured):
            error = (torch.tensor(measured[length], dtype=torch.float32) - estimates[length]).nan_to_num()
            fading = torch.where(self.tracker.averaged, length / lengths[length:], 1)
            corrected[length:] = estimates[length:] + error * fading
        return corrected

    def read(
        self,
        components: Tensor,
        distinct: Tensor,
        previous: Tensor,
        choices: Choices[Tensor],
        is_used: Tensor,
        progress: Tensor,
        state: Tensor | None = None,
    ) -> tuple[Steps, Tensor]:
        """Work out all that does not depend on the targets, and return it with the GRU's last state.

        Args:
            components: The output of `project` for the `distinct` tokens.
            distinct: The sorted ids of all the tokens in `previous` and `choices`.
            previous: The token before each position, (texts, positions).
            choices: The base's choices at each position.
            is_used: Whether each choice is already in its text.
            progress: The attributes of the text before each position.
            state: The GRU's state after the earlier positions, or None at the start of the texts.
        """
        increments = self.tracker.increments[distinct].float()
        table = self.keys(torch.cat([components, increments / self.tracker.spread], dim=-1))
        rows = torch.searchsorted(distinct, choices.tokens)
        keys, increments = nn.functional.embedding(rows, table), nn.functional.embedding(rows, increments)
        increments.masked_fill_(is_used[..., None] & self.tracker.distinct, 0)[..., STOP, :] = 0
        log_probs = choices.log_probs[..., : 1 + LIKELIEST]
        expected = (log_probs.softmax(dim=-1)[..., None, :] @ keys[..., : 1 + LIKELIEST, :])[..., 0, :]
        summary = torch.stack([log_probs[..., STOP] / 10, log_probs[..., 1], log_probs.logsumexp(dim=-1)], -1)
        inputs = [table[torch.searchsorted(distinct, previous)], expected, summary.clamp(min=-3)]
        memory, state = self.memory(torch.cat(inputs, dim=-1), state)
        return Steps(memory, progress, keys, increments, is_used), state

    def forward(self, steps: Steps, values: Tensor, visible: Tensor) -> Tensor:
        """The bias of each choice, (texts, positions, choices).

        `values` holds each text's targets as z-scores, with the imputed value where `visible` is false.
        A text that shows no target gets the unconditional biases.
        """
        has_target = visible.any(dim=-1, keepdim=True)
        vector = self.encoder(values, visible | ~has_target) * has_target
        values, visible = (part[:, None].expand_as(steps.progress) for part in (values, visible))
        left = values * self.deviation + self.mean - steps.progress
        scaled = values, left / self.deviation, (steps.progress - self.mean) / self.deviation
        # In z-scores, one word left looks like none. The tanh keeps the last few apart.
        close_up = 2 * (left / self.deviation.clamp(max=4)).tanh() * visible
        features = torch.stack([*(part.clamp(-5, 5) for part in scaled), close_up, visible.float()], dim=-1)

        hidden = self.inputs(torch.cat([features.flatten(-2), steps.memory], dim=-1)) + vector[:, None]
        query, stop, reuse, gains, context = self.outputs(self.layers(hidden)).split(self._widths, dim=-1)
        each = nn.functional.gelu(
            self.attribute_inputs(features) + self.attribute_types + context[..., None, :]
        )
        own, for_reaching, for_passing = (self.attribute_gains(each) * visible[..., None]).unbind(dim=-1)

        is_summed = self.tracker.tracked & ~self.tracker.averaged
        excess = steps.increments - left[..., None, :]  # by how much each choice would pass each target
        terms = (
            (steps.keys, query),
            (steps.increments, (gains + own) / self.tracker.spread),
            ((1 - excess.abs()).clamp_(min=0), for_reaching * is_summed),
            (excess.clamp(0, 1) * steps.increments.clamp(0, 1), for_passing * is_summed),
        )
        bias = sum((rows @ weights[..., None])[..., 0] for rows, weights in terms) + reuse * steps.is_used
        return bias + 4 * stop * (torch.arange(bias.shape[-1]) == STOP)
