"""Attention over the tree cache, as a function that transformers calls in place of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from ctg_lib.decoding.batches import AttentionIndices, AttentionShape

_NAME = "token_tree"

type ReadIndices = Callable[[AttentionShape], AttentionIndices[Tensor]]
# Writes a layer's new keys or values, (KV heads, tokens, width), at these rows of the next buffer.
type WriteBuffer = Callable[[Tensor, Tensor], Tensor]


def _gather(rows: Tensor, indices: Tensor) -> Tensor:
    return nn.functional.embedding(indices, rows.flatten(0, -2))


def _attend(
    layer: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: None,
    tree_cache: tuple[ReadIndices, WriteBuffer],
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """From (1, heads, tokens, width) to (1, tokens, heads, width). Each tree attends to its own keys."""
    read_indices, write_buffer = tree_cache
    indices = read_indices(AttentionShape(queries.shape[1], keys.shape[1], sliding_window))
    queries = _gather(queries, indices.queries)
    keys, values = (_gather(write_buffer(new[0], indices.write), indices.keys) for new in (keys, values))
    scale = scaling or queries.shape[-1] ** -0.5
    if softcap or torch.compiler.is_exporting():  # the fused kernel has no cap, and exports wastefully
        scores = queries @ keys.mT * scale
        scores = softcap * torch.tanh(scores / softcap) if softcap else scores
        outputs = (scores + indices.mask).softmax(dim=-1) @ values
    else:
        outputs = nn.functional.scaled_dot_product_attention(queries, keys, values, indices.mask, scale=scale)
    return _gather(outputs, indices.outputs)[None], None


AttentionInterface.register(_NAME, _attend)


@contextmanager
def attention_implementation(network: Any, name: str = _NAME) -> Iterator[None]:
    """Switch the network to an implementation of attention for a while. Ours needs `tree_cache` passed in."""
    config = network.config
    usual, config._attn_implementation = config._attn_implementation, name
    try:
        yield
    finally:
        config._attn_implementation = usual
