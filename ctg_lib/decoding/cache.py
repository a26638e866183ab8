"""A KV cache shaped as a tree, so that forking and rewinding a text copy nothing.

Each token points to its parent, owns one slot of the cache, and attends to the slots of its ancestors.
All the tokens that descend from one prompt form a tree, and all the trees of a model share its buffers.
"""

import heapq
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

_FEWEST_SLOTS = 1024


class KVCache:
    """One model's buffers of keys and values. Each is (slots, heads, head width), in NumPy or PyTorch."""

    def __init__(self, zeros: Callable[[tuple[int, ...]], Any]) -> None:
        self.buffers: list[Any] = []
        self.free_slots: list[int] = []
        self._zeros, self._capacity, self._used = zeros, _FEWEST_SLOTS, 0

    @property
    def bytes_per_token(self) -> int:
        return sum(buffer[0].nbytes for buffer in self.buffers)

    def add_buffer(self, heads: int, width: int) -> None:
        self.buffers.append(self._zeros((self._capacity, heads, width)))

    def claim_slot(self) -> int:
        """Reserve a slot, and grow the buffers by half if none is free."""
        if self.free_slots:
            return self.free_slots.pop()
        if self._used == self._capacity:
            capacity = self._capacity * 3 // 2
            for index, old in enumerate(self.buffers):
                if len(old) < capacity:  # it may have grown in an attempt that was interrupted
                    grown = self._zeros((capacity, *old.shape[1:]))
                    grown[: len(old)] = old
                    self.buffers[index] = grown
            self._capacity = capacity
        self._used += 1
        return self._used - 1

    def copy(self, context: "Context") -> "Context":
        """A copy of a cached context in a tree of its own, with its keys and values."""
        twin = Context.start([prefix.token for prefix in context.lineage()])
        self.admit(twin.lineage())
        source, target = ([prefix.cache_slot for prefix in own.lineage()] for own in (context, twin))
        for buffer in self.buffers:
            buffer[target] = buffer[source]
        return twin

    def admit(self, tokens: Iterable["Context"]) -> None:
        """Give a slot to each of these tokens that has none. Parents must come before their children."""
        for token in tokens:
            if token.slot is None:
                token.slot = token.tree.claim_slot(self, token.length - 1)
                token.visible = (token.parent.visible if token.parent else 0) | 1 << token.slot


class Tree:
    """The tokens that descend from one prompt. It numbers its own slots from 0, which keeps masks small."""

    def __init__(self) -> None:
        self.cache: KVCache | None = None
        self.cache_slots: list[int] = []  # where each of the tree's slots is in the cache
        self.positions: list[int] = []  # of the token in each slot
        self.free_slots: list[int] = []
        self.free_slot = partial(heapq.heappush, self.free_slots)  # bound now, as modules are gone at exit
        self.children: WeakValueDictionary[tuple[int, int], Context] = WeakValueDictionary()

    def __del__(self) -> None:
        if self.cache:
            self.cache.free_slots += self.cache_slots

    def claim_slot(self, cache: KVCache, position: int) -> int:
        """Reserve the tree's lowest free slot for a token at this position."""
        if self.free_slots:
            slot = heapq.heappop(self.free_slots)
            self.positions[slot] = position
            return slot
        self.cache = cache
        self.cache_slots.append(cache.claim_slot())
        self.positions.append(position)
        return len(self.positions) - 1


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

    @property
    def cache_slot(self) -> int:
        """Where the last token's keys and values are in the cache's buffers."""
        assert self.slot is not None
        return self.tree.cache_slots[self.slot]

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
