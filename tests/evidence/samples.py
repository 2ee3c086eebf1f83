"""Baskets that reach every verdict."""

import numpy as np


def mixed_baskets(seed, n_baskets=1500, n_items=22):
    """Return baskets of very unequal size, with a bundle, an interaction and two rivals."""
    random = np.random.default_rng(seed)
    appetite = random.beta(1.2, 3, (n_baskets, 1))
    holds = random.random((n_baskets, n_items)) < appetite * random.uniform(0.4, 1.3, n_items)
    holds[:, 1:3] |= holds[:, :1] & (random.random((n_baskets, 1)) < 0.8)
    holds[:, 5] |= holds[:, 3] & holds[:, 4]
    holds[:, 7] &= ~holds[:, 6]
    return [[f"i{item:02}" for item in np.flatnonzero(row)] for row in holds]


def from_table(n, a, b, c, x="x", y="y"):
    """Return `n` baskets: `a` with x, `b` with y and `c` with both."""
    return [[x, y]] * c + [[x]] * (a - c) + [[y]] * (b - c) + [[]] * (n - a - b + c)
