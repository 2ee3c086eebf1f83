"""Why a job ran away, which is often a few baskets that share many items."""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Longs
from basketry.mining.database import Database
from basketry.model.baskets import Baskets
from basketry.model.settings import Settings

_MANY_ITEMSETS = 30_000
_MANY_BASKETS = 100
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


def name_culprits(baskets: Baskets, settings: Settings) -> str:
    """Say which large baskets share so many items that they flood a search; empty if none do."""
    database = Database.of(baskets)
    overlap = wide_overlap(database, settings.min_count)
    n_items, rows, count = overlap
    if settings.kind != "all" or overlap.n_itemsets(settings.max_size or n_items) < _MANY_ITEMSETS:
        return ""
    # If far more baskets share nearly as much, then leaving out a few would not help.
    broad = overlap if count >= _MANY_BASKETS else wide_overlap(database, _MANY_BASKETS + count)
    if 3 * broad.n_items >= 2 * n_items:
        return (
            f"The data is dense: {broad.n_baskets:,} baskets share the same {broad.n_items:,} "
            "items, and every subset of those is frequent."
        )
    shown = rows[:_MOST_NAMED]
    names = ", ".join(map(str, shown + 1 if baskets.ids is None else baskets.ids[shown]))
    names += f" and {len(rows) - len(shown)} more" if len(rows) > len(shown) else ""
    names += " (counting from 1)" if baskets.ids is None else ""
    subject = f"baskets {names} share" if len(rows) > 1 else f"basket {names} has"
    return (
        f"The cause: {subject} {n_items:,} items, and every subset of those is frequent. "
        f"Leave {'them' if len(rows) > 1 else 'it'} out, or use min_count={count + 1} or more."
    )


def ways_out(refusal: str, settings: Settings, *, for_rules: bool) -> str:
    """Say which options would shrink a job that was refused in these words."""
    shorter, has_many_rules = min(3, (settings.max_size or 4) - 1), " rules" in refusal
    is_open = {
        f"a min_count above {settings.min_count:,}": True,
        f"max_size={shorter}": shorter >= max(2, settings.min_size),
        'kind="closed"': not for_rules and settings.kind == "all",
        "naming a consequent": for_rules and not settings.consequent,
        "a higher min_confidence": has_many_rules and settings.min_confidence < 1,
        "top=1000": has_many_rules and not settings.top,
        "a higher max_results": "max_results" in refusal,
    }
    *ways, last = (way for way, applies in is_open.items() if applies)
    return f"Try {', '.join(ways)} or {last}." if ways else f"Try {last}."
