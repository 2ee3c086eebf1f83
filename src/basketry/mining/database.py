"""What a search reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.kernels.arrays import Longs, Sets
from basketry.model.baskets import Baskets
from basketry.model.entries import entry_keys


class Database(NamedTuple):
    """Rows of item ids, which may be any part of some baskets.

    Searches are quickest when low ids are common, but right for any numbering.
    """

    rows: Sets
    weights: Longs | None
    #: An item whose count is given as 0 is left out of the search.
    item_counts: Longs
    n_baskets: int

    @classmethod
    def of(cls, baskets: Baskets) -> "Database":
        """Return the whole of `baskets`."""
        return cls(baskets.rows, baskets.weights, baskets.item_counts, len(baskets))

    @classmethod
    def from_rows(cls, rows: Sets, weights: Longs | None, n_items: int) -> "Database":
        """Count the items of `rows`."""
        entry_weights = None if weights is None else np.repeat(weights, rows.sizes)
        counts = np.bincount(rows.item_ids, entry_weights, n_items).astype(np.int64, copy=False)
        return cls(rows, weights, counts, rows.n_sets if weights is None else int(weights.sum()))

    def take(self, rows: Longs) -> "Database":
        """Return the given rows, with the same item ids."""
        weights = None if self.weights is None else self.weights[rows]
        return self.from_rows(self.rows.take(rows), weights, len(self.item_counts))


def rising(offsets: Longs, item_ids: NDArray[np.integer]) -> Sets:
    """Return the sets with the items of each in rising order."""
    keys = entry_keys(offsets, item_ids)
    keys.sort()
    return Sets(offsets, keys.astype(np.uint32))
