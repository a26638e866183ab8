"""A key-value cache shaped as a tree, so that forking and rewinding copy nothing.

Each token points to its parent and owns one slot of its tree's buffers. It attends to the slots
of its ancestors. The new tokens of all trees pass through the network as one unpadded sequence,
and only attention tells them apart.
"""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "token_tree"
_GROWTH = 256


class Tree:
    """The keys and values of all the tokens that descend from one prompt."""

    def __init__(self) -> None:
        self.positions: list[int] = []  # of the token in each slot
        self.free_slots: list[int] = []
        self.free_slot = partial(heapq.heappush, self.free_slots)  # bound now, as modules are gone at exit
        self.children: WeakValueDictionary[tuple[int, int], Context] = WeakValueDictionary()
        self._buffers: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def claim_slot(self, position: int) -> int:
        """Reserve the lowest free slot for a token at this position."""
        if not self.free_slots:
            self.positions.append(position)
            return len(self.positions) - 1
        slot = heapq.heappop(self.free_slots)
        self.positions[slot] = position
        return slot

    def take(self, other: "Tree", slots: list[int | None]) -> None:
        """Start this tree's buffers as a copy of some of another tree's slots."""
        for layer, (keys, values) in other._buffers.items():
            self._buffers[layer] = keys[:, :, slots], values[:, :, slots]

    def store(self, layer: nn.Module, slots: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Write a layer's new states, (1, heads, new, width), and return all, (1, heads, slots, width)."""
        size = len(self.positions)
        all_keys, all_values = self._buffers.get(layer) or (keys[:, :, :0], values[:, :, :0])
        if all_keys.shape[2] < size:
            room = (0, 0, 0, size + _GROWTH - all_keys.shape[2])
            all_keys, all_values = nn.functional.pad(all_keys, room), nn.functional.pad(all_values, room)
            self._buffers[layer] = all_keys, all_values
        all_keys.index_copy_(2, slots, keys)
        all_values.index_copy_(2, slots, values)
        return all_keys[:, :, :size], all_values[:, :, :size]


class Context:
    """An immutable sequence of tokens, held as its last token and the context before it.

    To fork, extend one context twice. To rewind, go back to an earlier one. A context that nothing
    refers to any more gives its slot back.
    """

    __slots__ = ("__weakref__", "length", "parent", "slot", "token", "tree", "visible")

    def __init__(self, token: int, parent: "Context | None" = None) -> None:
        self.token, self.parent = token, parent
        self.tree: Tree = parent.tree if parent else Tree()
        self.length: int = parent.length + 1 if parent else 1
        self.slot: int | None = None  # None until the network has read this token
        self.visible = 0  # a bit for each slot that this token attends to

    def __del__(self) -> None:
        if self.slot is not None:
            self.tree.free_slot(self.slot)

    @classmethod
    def start(cls, tokens: Sequence[int]) -> "Context":
        return cls(tokens[0]).extend(tokens[1:])

    def extend(self, tokens: Iterable[int]) -> "Context":
        """This context followed by `tokens`. Forks that take the same token share one context."""
        context, children = self, self.tree.children
        for token in tokens:
            context = children.setdefault((id(context), token), Context(token, context))
        return context

    def lineage(self) -> list["Context"]:
        """Every prefix of this context, shortest first."""
        prefixes = [self]
        while parent := prefixes[-1].parent:
            prefixes.append(parent)
        return prefixes[::-1]

    def branch_to(self, tokens: Sequence[int]) -> "Context":
        """The context for `tokens`, reusing whatever beginning they share with this one."""
        shared = None
        for prefix, token in zip(self.lineage(), tokens, strict=False):
            if prefix.token != token:
                break
            shared = prefix
        return shared.extend(tokens[shared.length :]) if shared else Context.start(tokens)

    def copy(self) -> "Context":
        """A copy of a cached context in a new tree, so that growing the copy does not slow the original."""
        prefixes = self.lineage()
        twin = Context.start([prefix.token for prefix in prefixes])
        _claim_slots(twin.lineage())
        twin.tree.take(self.tree, [prefix.slot for prefix in prefixes])
        return twin


@dataclass
class _Span:
    """The rows of one tree in a packed forward pass."""

    tree: Tree
    rows: slice
    slots: Tensor  # (new,)
    mask: Tensor  # (new, slots), added to the attention scores

    def windowed(self, window: int | None) -> Tensor:
        """The mask for a layer with sliding-window attention."""
        if window is None or len(self.tree.positions) <= window:
            return self.mask
        positions = torch.tensor(self.tree.positions, device=self.slots.device)
        return self.mask.masked_fill(positions[self.slots, None] - positions >= window, -torch.inf)


def _grouped_attention(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, scale: float | None
) -> Tensor:
    """Grouped-query attention. A lone token's heads go in as rows, so that shared keys are read once."""
    _, heads, tokens, width = queries.shape
    if tokens == 1:
        queries = queries.reshape(1, keys.shape[1], -1, width)
    return nn.functional.scaled_dot_product_attention(
        queries, keys, values, attn_mask=mask, scale=scale, enable_gqa=queries.shape[1] != keys.shape[1]
    ).reshape(1, heads, tokens, -1)


def _attend(
    layer: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Tensor | None,
    token_trees: list[_Span] | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """The attention function that transformers calls: each tree's tokens attend to that tree's cache."""
    if token_trees is None:  # an ordinary call of the network
        return sdpa_attention_forward(layer, queries, keys, values, mask, **options)
    outputs = [
        _grouped_attention(
            queries[:, :, span.rows],
            *span.tree.store(layer, span.slots, keys[:, :, span.rows], values[:, :, span.rows]),
            mask=span.windowed(options.get("sliding_window")),
            scale=options.get("scaling"),
        )
        for span in token_trees
    ]
    return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION, _attend)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)


def can_cache(network: Any) -> bool:
    """Whether the tree cache can serve this model. Recurrent and convolutional layers rule it out."""
    layer_types = getattr(network.config.get_text_config(), "layer_types", None) or []
    return (
        network.is_backend_compatible()
        and network._supports_sdpa
        and not getattr(network, "_is_stateful", False)  # later transformers leave this to layer_types
        and set(layer_types) <= {"full_attention", "sliding_attention"}
    )


def uncached_tokens(contexts: Iterable[Context]) -> list[Context]:
    """The tokens that must be read to score these contexts, grouped by tree and with parents first."""
    by_tree: dict[Tree, dict[Context, None]] = {}
    for context in contexts:
        # Logits are not kept, so a context that was rewound to reads its last token again.
        tokens, known = [context], by_tree.setdefault(context.tree, {})
        while (parent := tokens[-1].parent) and parent.slot is None and parent not in known:
            tokens.append(parent)
        known.update(dict.fromkeys(reversed(tokens)))
    return [token for tokens in by_tree.values() for token in tokens]


def _claim_slots(tokens: Iterable[Context]) -> None:
    for token in tokens:
        if token.slot is None:
            token.slot = token.tree.claim_slot(token.length - 1)
            token.visible = (token.parent.visible if token.parent else 0) | 1 << token.slot


def _mask(tokens: Iterable[Context], slots: int) -> Tensor:
    """The additive attention mask, (tokens, slots), that lets each token see its ancestors."""
    width = (slots + 7) // 8
    packed = np.frombuffer(b"".join(t.visible.to_bytes(width, "little") for t in tokens), np.uint8)
    visible = np.unpackbits(packed.reshape(-1, width), axis=1, count=slots, bitorder="little")
    return torch.where(torch.from_numpy(visible).bool(), 0.0, -torch.inf)


def pack(tokens: Sequence[Context], device: torch.device, dtype: torch.dtype) -> list[_Span]:
    """Claim slots for these tokens, and return the `token_trees` argument of their forward pass."""
    _claim_slots(tokens)
    spans, start = [], 0
    for tree, group in groupby(tokens, key=lambda token: token.tree):
        own = list(group)
        slots = torch.tensor([token.slot for token in own], device=device)
        mask = _mask(own, len(tree.positions)).to(device, dtype)
        spans.append(_Span(tree, slice(start, start + len(own)), slots, mask))
        start += len(own)
    return spans
