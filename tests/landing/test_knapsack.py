from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from ctg_lib.landing.knapsack import Item, cheapest

ITEMS = st.builds(
    lambda start, length, size, price: Item(start, start + length, size, price),
    *(st.integers(0, 9), st.integers(1, 3), st.integers(-6, 3), st.integers(-2, 9)),
)


def is_apart(items):
    return all(first.end <= second.start for first, second in pairwise(sorted(items)))


@given(st.lists(ITEMS, max_size=7), st.integers(-12, 5), st.integers(0, 3))
def test_it_equals_trying_every_choice(items, low, width):
    def rank(choice):
        total = sum(item.size for item in choice)
        return max(low - total, total - low - width, 0), sum(item.price for item in choice)

    choices = [own for n in range(len(items) + 1) for own in combinations(items, n) if is_apart(own)]
    chosen = [items[index] for index in cheapest(items, low, low + width)]
    assert is_apart(chosen)
    assert rank(chosen) == min(map(rank, choices))
