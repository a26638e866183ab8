"""Dividing tokens into forward passes, and the index arrays by which a pass reads the tree cache.

The new tokens of all trees go through the network as one unpadded sequence. Only attention tells them apart:
for each tree it gathers the queries and the cached keys, padded to those of the largest tree.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ctg_lib.decoding.cache import Context, uncached_tokens


class AttentionShape(NamedTuple):
    """All that a layer's index arrays depend on. Most models have the same in every layer."""

    heads: int
    kv_heads: int
    window: int | None  # of sliding-window attention


class AttentionIndices[T](NamedTuple):
    """Indices into arrays that have a row for each token and head. A tree's query heads are grouped."""

    write: T  # (KV heads, tokens): where the new keys and values go in the cache
    keys: T  # (KV heads, trees, keys): what each tree reads from the cache
    queries: T  # (KV heads, trees, group × rows): the queries of each tree
    mask: T  # (trees, group × rows, keys): added to the attention scores
    outputs: T  # (tokens, heads): where each token's result is


@dataclass
class Batch:
    """The tokens of one forward pass, of which those at the indices `kept` need logits.

    A batch that is not cached is one whole context, which the network reads in the ordinary way.
    """

    tokens: Sequence[Context]
    kept: list[int]
    is_cached: bool = True

    @property
    def input_ids(self) -> np.ndarray:
        return np.array([[token.token for token in self.tokens]])

    @property
    def position_ids(self) -> np.ndarray:
        return np.array([[token.length - 1 for token in self.tokens]])

    def indices(self, shape: AttentionShape) -> AttentionIndices[np.ndarray]:
        """The index arrays of a layer. The cache must have admitted the tokens."""
        rows, slots, visible, distances = self._padded
        if shape.window is not None:
            visible = visible & (distances < shape.window)
        (trees, most_rows), group = rows.shape, shape.heads // shape.kv_heads
        kv_head, head = np.arange(shape.kv_heads), np.arange(shape.heads)
        queries = head.reshape(-1, 1, group, 1) * len(self.tokens) + rows[:, None, :]
        _, first = np.unique(rows, return_index=True)  # padding repeats a tree's last row
        tree, row = np.divmod(first[:, None], most_rows)
        return AttentionIndices(
            write=np.array([token.cache_slot for token in self.tokens]) * shape.kv_heads + kv_head[:, None],
            keys=slots * shape.kv_heads + kv_head[:, None, None],
            queries=queries.reshape(shape.kv_heads, trees, -1),
            mask=np.tile(np.where(visible, np.float32(0), -np.inf), (1, group, 1)),
            outputs=((head // group * trees + tree) * group + head % group) * most_rows + row,
        )

    @cached_property
    def _padded(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each tree: its rows in the batch, its keys' slots, and what each row sees and how far back."""
        trees = [list(own) for _, own in groupby(self.tokens, key=lambda token: token.tree)]
        views = [_visible_slots(tokens) for tokens in trees]
        most_rows, most_keys = max(map(len, trees)), max(len(own) for own, _ in views)
        rows = np.empty((len(trees), most_rows), dtype=np.int64)
        slots, positions = np.empty((2, len(trees), most_keys), dtype=np.int64)
        visible = np.zeros((len(trees), most_rows, most_keys), dtype=bool)
        start = 0
        for index, (tokens, (own_slots, sees)) in enumerate(zip(trees, views, strict=True)):
            own_rows = np.arange(most_rows).clip(max=len(tokens) - 1)
            own_keys = own_slots[np.arange(most_keys).clip(max=len(own_slots) - 1)]
            rows[index], visible[index, :, : len(own_slots)] = start + own_rows, sees[own_rows]
            slots[index] = np.take(tokens[0].tree.cache_slots, own_keys)
            positions[index] = np.take(tokens[0].tree.positions, own_keys)
            start += len(tokens)
        return rows, slots, visible, self.position_ids[0, rows, None] - positions[:, None, :]


def _visible_slots(tokens: Sequence[Context]) -> tuple[np.ndarray, np.ndarray]:
    """The slots of a tree that any of its `tokens` attends to, and which of those each token sees."""
    width = (len(tokens[0].tree.positions) + 7) // 8
    packed = np.frombuffer(b"".join(token.visible.to_bytes(width, "little") for token in tokens), np.uint8)
    sees = np.unpackbits(packed.reshape(-1, width), axis=1, bitorder="little").view(bool)
    slots = np.flatnonzero(sees.any(axis=0))
    return slots, sees[:, slots]


def cached_batches(contexts: Collection[Context], most_tokens: int) -> Iterator[Batch]:
    """The passes that score these contexts. None has over `most_tokens`, with attention's padding counted."""
    tokens: list[Context] = []
    trees = rows = most_rows = 0

    def batch() -> Batch:
        return Batch(tokens, [index for index, token in enumerate(tokens) if token in contexts] or [0])

    for token in uncached_tokens(contexts):
        is_new_tree = not tokens or token.tree is not tokens[-1].tree
        trees, rows = trees + is_new_tree, 1 if is_new_tree else rows + 1
        most_rows = max(most_rows, rows)
        if trees * most_rows > most_tokens:
            yield batch()
            tokens, trees, rows, most_rows = [], 1, 1, 1
        tokens.append(token)
    if tokens:
        yield batch()
