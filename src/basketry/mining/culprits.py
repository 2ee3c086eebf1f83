"""Why a job runs away: a few baskets that share many items."""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Longs
from basketry.mining.database import Database
from basketry.model.baskets import Baskets

# So many shared items make over 30,000 itemsets on their own.
_MANY_ITEMS = 15
_ENOUGH_ITEMS = 60
_MOST_NAMED = 10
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


def name_culprits(baskets: Baskets, min_count: int) -> str:
    """Say which large baskets share so many items that they flood a search; empty if none do."""
    n_items, rows, count = wide_overlap(Database.of(baskets), min_count)
    if n_items < _MANY_ITEMS:
        return ""
    effect = f"{n_items:,} items, and every subset of those is frequent (2^{n_items} itemsets)"
    if count > 10 * _MOST_NAMED:
        return f"The data is dense: {count:,} baskets or more share the same {effect}."
    shown = rows[:_MOST_NAMED]
    names = ", ".join(map(str, shown + 1 if baskets.ids is None else baskets.ids[shown]))
    names += f" and {len(rows) - len(shown)} more" if len(rows) > len(shown) else ""
    names += " (counting from 1)" if baskets.ids is None else ""
    subject = f"baskets {names} share" if len(rows) > 1 else f"basket {names} has"
    return f"The cause: {subject} {effect}. Leave them out, or use min_count={count + 1} or more."
