"""The usual cause of a runaway search: baskets that share many items."""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Longs
from basketry.mining.database import Database

_MANY_ITEMSETS = 30_000
_MANY_BASKETS = 100
_ENOUGH_ITEMS = 60
_MOST_EXAMINED = 100_000


class Overlap(NamedTuple):
    """Rows that stand for `n_baskets` baskets, all of which hold the same `n_items` items."""

    n_items: int
    rows: Longs
    n_baskets: int

    def n_itemsets(self, max_size: int) -> int:
        """Return how many itemsets those items make, or a number past any limit."""
        sizes = range(1, min(self.n_items, max_size, _ENOUGH_ITEMS) + 1)
        return sum(math.comb(self.n_items, size) for size in sizes)


def wide_overlap(database: Database, min_count: int) -> Overlap:
    """Look among the largest baskets for `min_count` that share many items."""
    frequent = database.item_counts >= min_count
    sizes = database.rows.keep(frequent[database.rows.item_ids]).sizes
    largest = np.argsort(-sizes, kind="stable")
    tries = sorted({min(times * min_count, _MOST_EXAMINED) for times in (1, 2, 8)})
    overlaps = (_narrow(database, np.sort(largest[:n_rows]), min_count) for n_rows in tries)
    return max(overlaps, key=lambda overlap: overlap.n_items)


def _narrow(database: Database, rows: Longs, min_count: int) -> Overlap:
    """Keep to the rows with the next commonest item, for as long as enough of them are left."""
    while True:
        part = database.take(rows)
        if part.n_baskets < min_count:
            return Overlap(0, rows, part.n_baskets)
        counts = np.where(database.item_counts > 0, part.item_counts, 0)
        is_shared = counts == part.n_baskets
        counts[is_shared] = 0
        if counts.max(initial=0) < min_count or is_shared.sum() >= _ENOUGH_ITEMS:
            return Overlap(int(is_shared.sum()), rows, part.n_baskets)
        rows = np.repeat(rows, part.rows.sizes)[part.rows.item_ids == counts.argmax()]


def _with_every_holder(database: Database, overlap: Overlap) -> Overlap:
    """Add the other rows that hold the shared items, since leaving out only some would not help."""
    counts = database.take(overlap.rows).item_counts
    is_shared = (counts == overlap.n_baskets) & (database.item_counts > 0)
    n_shared = database.rows.keep(is_shared[database.rows.item_ids]).sizes
    rows = np.flatnonzero(n_shared == overlap.n_items)
    return Overlap(overlap.n_items, rows, database.take(rows).n_baskets)


def find_flood(database: Database, min_count: int, max_size: int) -> tuple[Overlap, bool] | None:
    """Return the overlap that floods a search, if one does, and whether the data is just dense."""
    overlap = wide_overlap(database, min_count)
    if overlap.n_itemsets(max_size) < _MANY_ITEMSETS:
        return None
    # If far more baskets share nearly as much, then leaving out a few would not help.
    count = (overlap := _with_every_holder(database, overlap)).n_baskets
    is_broad = count >= _MANY_BASKETS or count == database.n_baskets
    broad = overlap if is_broad else wide_overlap(database, _MANY_BASKETS + count)
    is_dense = 3 * broad.n_items >= 2 * overlap.n_items
    return broad if is_dense else overlap, is_dense
