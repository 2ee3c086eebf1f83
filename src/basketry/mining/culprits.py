"""Why a job ran away."""

import numpy as np

from basketry.model.baskets import Baskets

# So many shared items make over 30,000 itemsets on their own.
_MANY_ITEMS = 15
_MOST_NAMED = 10
_MOST_EXAMINED = 100_000


def name_culprits(baskets: Baskets, min_count: int) -> str:
    """Say which large baskets share so many items that they flood a search; empty if none do.

    Starting from the largest baskets, keep to those with the next commonest item for as long as
    `min_count` of them are left.
    """
    frequent = baskets.item_counts >= min_count
    sizes = baskets.rows.keep(frequent[baskets.rows.item_ids]).sizes
    largest = np.argsort(-sizes, kind="stable")
    tries = {min(n_rows, _MOST_EXAMINED) for n_rows in (min_count, 2 * min_count, 8 * min_count)}
    n_shared, rows, count = max(
        (_narrow(baskets, np.sort(largest[:n_rows]), min_count) for n_rows in sorted(tries)),
        key=lambda found: found[0],
    )
    if n_shared < _MANY_ITEMS:
        return ""
    effect = f"{n_shared:,} items, and every subset of those is frequent (2^{n_shared} itemsets)"
    if count > 10 * _MOST_NAMED:
        return f"The data is dense: {count:,} baskets or more share the same {effect}."
    shown = rows[:_MOST_NAMED]
    names = [str(name) for name in (shown + 1 if baskets.ids is None else baskets.ids[shown])]
    listed = ", ".join(names) + (
        f" and {len(rows) - len(shown)} more" if rows[-1] > shown[-1] else ""
    )
    counted = " (counting from 1)" if baskets.ids is None else ""
    subject = (
        f"baskets {listed}{counted} share" if len(rows) > 1 else f"basket {listed}{counted} has"
    )
    return f"The cause: {subject} {effect}. Leave them out, or use min_count={count + 1} or more."


def _narrow(baskets: Baskets, rows: np.ndarray, min_count: int) -> tuple[int, np.ndarray, int]:
    """Return how many items some of `rows` share, those rows, and the baskets they stand for."""
    best = (0, rows, 0)
    while True:
        sets = baskets.rows.take(rows)
        weights = np.ones(len(rows), np.int64) if baskets.weights is None else baskets.weights[rows]
        total = int(weights.sum())
        if total < min_count or not sets.item_ids.size:
            return best
        counts = np.bincount(sets.item_ids, np.repeat(weights, sets.sizes))
        best = (int(np.count_nonzero(counts == total)), rows, total)
        counts[counts == total] = 0
        if counts.max() < min_count or best[0] >= 4 * _MANY_ITEMS:
            return best
        rows = np.repeat(rows, sets.sizes)[sets.item_ids == counts.argmax()]
