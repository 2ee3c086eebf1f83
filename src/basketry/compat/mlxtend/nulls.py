"""Counting where some cells are null. A row does not count for a set if it has a null there."""

import numpy as np

from basketry.compat.mlxtend.onehot import compress
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Longs, Sets
from basketry.mining.counting import count_sets, unite
from basketry.mining.database import Database


class NullCounter:
    """Counts rows. Each column becomes two items: "it holds 1" and "it is not null"."""

    def __init__(self, ones: Flags, nulls: Flags, job: Job) -> None:
        self._n_columns, self._job = ones.shape[1], job
        cells = compress(np.hstack([ones, ~nulls])).tocsr()
        rows = Sets(cells.indptr.astype(np.int64), cells.indices.astype(np.uint32))
        self._database = Database.from_rows(rows, None, 2 * self._n_columns)

    def holding(self, sets: Sets, *, knowing: Sets | None = None) -> Longs:
        """Count the rows with 1 in all the columns of each set, and no null in `knowing`."""
        wanted = sets if knowing is None else unite(sets, self._as_known(knowing))
        return count_sets(self._database, wanted, self._job)[:, 0]

    def knowing(self, sets: Sets) -> Longs:
        """Count the rows with no null in the columns of each set."""
        return self.holding(self._as_known(sets))

    def _as_known(self, sets: Sets) -> Sets:
        return Sets(sets.offsets, sets.item_ids + np.uint32(self._n_columns))
