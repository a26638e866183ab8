"""Estimating a text's attributes from its tokens alone, since parsing after every token is too slow.

A count is nearly a sum over tokens, and a ratio nearly a mean. A count of distinct words is a sum over
first occurrences. We fit what each token adds under each rule, and keep the rule that predicts best.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import regex
import torch
from scipy import sparse
from scipy.sparse.linalg import lsqr
from torch import Tensor, nn

_SHAPES = [
    regex.compile(pattern)
    for pattern in (
        r"^ [\p{L}\p{N}]",
        r"^ \p{Lu}",
        r"^ \d",
        r"^\p{L}",
        r"\S",
        r"[\p{L}\p{N}]",
        r"[.!?]",
        r"\p{P}",
    )
]
_SHAPE_WEIGHT = 10.0  # large, so that the ridge penalty falls on single tokens and not on shapes
_EMBEDDING_WEIGHT = 0.3
_RIDGE, _ITERATIONS = 2.0, 100
_MIN_R_SQUARED = 0.25  # the least share of an attribute's variance, on held-out texts, that is worth tracking


class Tracker(nn.Module):
    """Estimates the attributes of every prefix of a text, from a fitted increment for each token."""

    increments: Tensor  # (vocabulary, attributes), with a column of zeros for an untracked attribute
    distinct: Tensor  # (attributes,): only a token's first occurrence adds
    averaged: Tensor  # the sum is divided by the number of tokens
    explained: Tensor  # the share of the variance, on held-out texts
    spread: Tensor  # of the increments, so that a gain on characters weighs like a gain on nouns

    def __init__(self, vocabulary: int, attributes: int) -> None:
        super().__init__()
        self.register_buffer("increments", torch.zeros(vocabulary, attributes, dtype=torch.float16))
        self.register_buffer("distinct", torch.zeros(attributes, dtype=torch.bool))
        self.register_buffer("averaged", torch.zeros(attributes, dtype=torch.bool))
        self.register_buffer("explained", torch.zeros(attributes))
        self.register_buffer("spread", torch.ones(attributes))

    @property
    def tracked(self) -> Tensor:
        """Whether each attribute is estimated well enough to be used."""
        return self.explained >= _MIN_R_SQUARED

    def fit(
        self,
        pieces: Sequence[str],
        texts: Sequence[list[int]],
        values: np.ndarray,
        embeddings: np.ndarray | None = None,
    ) -> None:
        """Fit each token's increments by ridge regression.

        `pieces` spell the vocabulary, and `values` are the texts' attributes in raw units. A token's
        increment is that of its shape, such as "starts a word", plus a correction of its own. So a token
        that training never saw still counts. Any `embeddings`, with a row for each token, extend its shape.
        """
        shapes = _SHAPE_WEIGHT * np.array(
            [[len(shape.findall(text)) for shape in _SHAPES] for text in pieces]
        )
        if embeddings is not None:
            shapes = np.hstack([shapes, _EMBEDDING_WEIGHT * embeddings])
        lengths = np.array([len(text) for text in texts])
        indices = (np.repeat(np.arange(len(texts)), lengths), np.concatenate(texts))
        counts = sparse.csr_array((np.ones(lengths.sum()), indices), shape=(len(texts), len(pieces)))
        held_out = np.arange(len(texts)) % 10 == 0
        for distinct, averaged in product((False, True), repeat=2):
            bags = counts.sign() if distinct else counts
            design = sparse.hstack([bags, sparse.csr_array(bags @ shapes)], format="csr")
            train_design, held_out_design = design[~held_out], design[held_out]
            divisor = np.maximum(lengths, 1) if averaged else np.ones(len(texts))
            for attribute, column in enumerate(values.T):
                weights = lsqr(
                    train_design, (column * divisor)[~held_out], damp=_RIDGE, iter_lim=_ITERATIONS
                )[0]
                error = np.mean((held_out_design @ weights / divisor[held_out] - column[held_out]) ** 2)
                explained = 1 - error / column[held_out].var() if column[held_out].var() else 0
                if explained > max(self.explained[attribute].item(), _MIN_R_SQUARED):
                    increments = weights[: len(pieces)] + shapes @ weights[len(pieces) :]
                    self.increments[:, attribute] = torch.from_numpy(increments)
                    self.distinct[attribute], self.averaged[attribute] = distinct, averaged
                    self.explained[attribute] = explained
        in_use = self.increments[indices[1]].float()
        self.spread.copy_(in_use.std(dim=0).clamp(min=0.5))
        # By its shape, a token of 64 full stops ends many sentences, and would win wherever one should end.
        self.increments.clamp_(in_use.amin(dim=0).clamp(max=0).half(), in_use.amax(dim=0).half())

    def forward(self, ids: Tensor) -> Tensor:
        """Estimate the attributes of each prefix, (batch, tokens, attributes). `ids` has the start token."""
        repeated = (ids[:, :, None] == ids[:, None, :]).tril(-1).any(dim=-1)
        steps = self.increments[ids].float().masked_fill(repeated[..., None] & self.distinct, 0)
        generated = torch.arange(ids.shape[1], device=ids.device).clamp(min=1)[:, None]
        return steps.cumsum(dim=1) / torch.where(self.averaged, generated, 1)

    def used(self, ids: Tensor, positions: Tensor, tokens: Tensor | slice) -> Tensor:
        """Whether each of `tokens` has occurred by each of `positions`, (batch, positions, tokens)."""
        indices = torch.arange(ids.shape[1], dtype=torch.int32, device=ids.device).expand_as(ids)
        first = indices.new_full((len(ids), len(self.increments)), ids.shape[1])
        return first.scatter_reduce_(1, ids, indices, "amin")[:, None, tokens] <= positions[..., None].int()

    def logit_bias(self, gains: Tensor, used: Tensor, tokens: Tensor | slice) -> Tensor:
        """The bias on the logits of `tokens`: the `gains`, (..., attributes), times each token's increments.

        A used token adds nothing to a count of distinct words, so a gain on that count discourages repeats.
        """
        gains, increments = gains / self.spread, self.increments[tokens].to(gains.dtype).T
        seen = used.flatten(0, -2).view(torch.uint8).amax(dim=0).nonzero()[:, 0]  # `any` is far slower
        bias = gains @ increments
        bias[..., seen] -= (gains * self.distinct) @ increments[:, seen] * used[..., seen]
        return bias
