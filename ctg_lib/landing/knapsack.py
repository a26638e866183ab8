"""Choosing the cheapest edits that change a text's length by a given amount."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np


class Item(NamedTuple):
    """An edit as the knapsack sees it: the span that it needs, the change in length, and the price."""

    start: int
    end: int
    size: int
    price: float


def cheapest(items: Sequence[Item], low: float, high: float) -> list[int]:
    """The indices of the cheapest items that do not overlap and whose sizes add up to between low and high.

    If no choice does, it is the cheapest of those that come closest. Dynamic programming takes the items in
    the order of their ends, and keeps the least price of every total: that of the best choice without the
    item, or of the item and the best choice among those that end before it starts.
    """
    order = sorted(range(len(items)), key=lambda index: (items[index].end, items[index].start))
    ends = [items[index].end for index in order]
    earlier = [min(bisect_right(ends, items[index].start), rank) for rank, index in enumerate(order)]
    oldest_needed = [*accumulate(reversed(earlier), min)][::-1]
    totals = np.arange(sum(min(item.size, 0) for item in items), sum(max(item.size, 0) for item in items) + 1)
    least = {0: np.where(totals == 0, 0.0, np.inf)}
    is_taken = []
    for rank, index in enumerate(order):
        # No choice has a total beyond the ends of `totals`, so what rolls round them is infinite.
        with_item = np.roll(least[earlier[rank]], items[index].size) + items[index].price
        is_taken.append(np.packbits(with_item < least[rank]))
        least = {key: row for key, row in least.items() if key >= oldest_needed[rank]} | {
            rank + 1: np.minimum(with_item, least[rank])
        }
    prices = least[len(order)]
    misses = np.where(np.isinf(prices), np.inf, np.maximum(np.maximum(low - totals, totals - high), 0))
    column, rank, chosen = int(np.lexsort((prices, misses))[0]), len(order), []
    while rank:
        rank -= 1
        if is_taken[rank][column // 8] >> (7 - column % 8) & 1:
            chosen.append(order[rank])
            column, rank = column - items[order[rank]].size, earlier[rank]
    return chosen[::-1]
