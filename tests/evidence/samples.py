"""Baskets that reach every verdict."""

import numpy as np
import polars as pl

from tests.evidence.by_the_book import Book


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


def loyalty_lines(seed, n_baskets=2000, n_items=24):
    """Return order lines with a real bundle, a real interaction, and a link of each false kind.

    Items 0 and 1 go together, and 2 and 3 bring in 4. One customer always buys 5 and 6. Items 7 and
    8 share a season, and 9 and 10 a store. Items 11 and 12 go together and share a season too.
    """
    random = np.random.default_rng(seed)
    customers, weeks, stores = (random.integers(n, size=n_baskets) for n in (400, 8, 4))
    customers[:60] = 400
    chances = random.beta(1.5, 4, (n_baskets, 1)) * random.uniform(0.3, 0.9, n_items)
    chances[:, 5:7] = np.where(customers == 400, 1, 0.01)[:, None]
    chances[:, 7:9] = np.where(weeks < 2, 0.6, 0.01)[:, None]
    chances[:, 9:11] = np.where(stores == 0, 0.6, 0.01)[:, None]
    chances[:, 11:13] = np.where(weeks > 4, 0.2, 0.02)[:, None]
    holds = random.random(chances.shape) < chances
    holds[:, 2:4] |= random.random((n_baskets, 2)) < 0.2
    for given, gained, strength in (
        ([0], 1, 0.6),
        ([2, 3], 4, 0.95),
        ([11], 12, 0.5),
        ([13], 14, 0.16),
    ):
        holds[:, gained] |= holds[:, given].all(axis=1) & (random.random(n_baskets) < strength)
    rows, items = np.nonzero(holds)
    days = np.datetime64("2024-01-01") + 7 * weeks + random.integers(7, size=n_baskets)
    return pl.DataFrame(
        {
            "order": rows,
            "item": [f"i{item:02}" for item in items],
            "customer": [None if n % 9 == 0 else f"c{n}" for n in customers[rows]],
            "date": days[rows],
            "store": [f"s{store}" for store in stores[rows]],
        }
    )


def book_of(lines, alpha=0.05):
    """Return the slow reference for order lines, with whichever of the three columns they have."""
    baskets = lines.group_by("order", maintain_order=True).agg("item", pl.exclude("item").first())
    columns = baskets.to_dict(as_series=False)
    weeks = "date" in columns and [day.isocalendar()[:2] for day in columns["date"]]
    return Book(columns["item"], alpha, columns.get("customer"), weeks, columns.get("store"))
