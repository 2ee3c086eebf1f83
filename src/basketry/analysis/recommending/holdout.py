"""Holding baskets out, and hiding an item of each."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.model.baskets import Baskets


class Cases(NamedTuple):
    """Baskets that each lack one item, with that item and the row that they came from."""

    shown: Sets
    hidden: Ids
    rows: Longs


def copies_of(baskets: Baskets) -> Longs:
    """Return the number of baskets that each row stands for."""
    return np.ones(baskets.rows.n_sets, np.int64) if baskets.weights is None else baskets.weights


def fixed_order(baskets: Baskets) -> Longs:
    """Return the rows in an order that only their contents decide."""
    rows = baskets.rows
    marks = np.random.default_rng(0).integers(2**64, size=len(baskets.labels), dtype=np.uint64)
    totals = np.cumulative_sum(marks.take(rows.item_ids), include_initial=True)
    contents = np.diff(totals[rows.offsets])
    ties = [each for each in (baskets.weights, baskets.customers) if each is not None]
    return np.lexsort([*ties, contents])


def hide_items(baskets: Baskets, rows: Longs, random: np.random.Generator) -> Cases:
    """Hide a random item in each of `rows` that has two or more."""
    rows = rows[baskets.rows.sizes[rows] > 1]
    whole = baskets.rows.take(rows)
    hidden = whole.offsets[:-1] + random.integers(whole.sizes)
    is_shown = np.ones(whole.item_ids.size, np.bool_)
    is_shown[hidden] = False
    return Cases(whole.keep(is_shown), whole.item_ids[hidden], rows)
