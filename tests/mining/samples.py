"""Baskets for tests: drawn by Hypothesis, or large enough to reach every form of level."""

from typing import get_args

import numpy as np
from hypothesis import strategies as st

from basketry.options.mining import Algorithm, Kind

ALGORITHMS, KINDS = get_args(Algorithm), get_args(Kind)

ITEMS = list("abcdefgh")


@st.composite
def small_baskets(draw):
    """Up to a few dozen baskets, with repeats and empty ones, and at least one item."""
    basket = st.lists(st.sampled_from(ITEMS), max_size=7)
    distinct = draw(st.lists(st.tuples(basket, st.integers(1, 3)), max_size=14))
    return [draw(basket.filter(len))] + [items for items, times in distinct for _ in range(times)]


def skewed_baskets(seed, n_baskets, n_items, longest):
    """Baskets of common and rare items, with twins that always sell together."""
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, n_items + 1) ** rng.uniform(0.3, 1.3)
    drawn = rng.choice(n_items, (n_baskets, longest), p=weights / weights.sum())
    sizes = rng.integers(0, longest + 1, n_baskets)
    rows = [set(row[:size].tolist()) for row, size in zip(drawn, sizes, strict=True)]
    return [sorted(row | {-item - 1 for item in row & {1, 5}}) for row in rows]
