"""The census of baskets that are in Spark: each block is counted as local baskets are."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ints, Longs, Sets
from basketry.kernels.bands import count_items_by_group
from basketry.mining.counting import count_sets
from basketry.mining.database import Database

if TYPE_CHECKING:
    from basketry.spark.search import SparkBackend

#: The most counts that one task reports.
_COUNTS_PER_PASS = 1 << 23


class SparkCensus:
    """A `Census` that makes a pass over the cached baskets for each question."""

    is_table = False

    def __init__(self, rows: "SparkBackend", job: Job) -> None:
        self._rows, self._job = rows, job
        self.n_baskets, self.n_items = rows.n_baskets, len(rows.item_counts)

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size."""
        return self._rows.tally.sizes

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item, by band."""
        count = partial(_count_items, band_of_size, self.n_items)
        return np.asarray(self._rows.add_up(count, self._job), np.int64)

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""
        counts = np.empty((sets.n_sets, int(band_of_size[-1]) + 1), np.int64)
        for some in spans(sets.n_sets, _COUNTS_PER_PASS // counts.shape[1]):
            asked = sets.take(np.arange(some.start, some.stop))
            count = partial(_count_sets, asked, band_of_size, self.n_items)
            counts[some] = self._rows.add_up(count, self._job)
        return counts


def _count_items(band_of_size: Ints, n_items: int, rows: Sets, _: Job) -> Ints:
    counts = np.zeros((n_items, int(band_of_size[-1]) + 1), np.int64)
    count_items_by_group(rows, np.empty(0, np.int64), band_of_size[rows.sizes], counts)
    return counts.astype(np.int32)


def _count_sets(sets: Sets, band_of_size: Ints, n_items: int, rows: Sets, job: Job) -> Ints:
    database, n_bands = Database.from_rows(rows, None, n_items), int(band_of_size[-1]) + 1
    return count_sets(database, sets, job, band_of_size[rows.sizes], n_bands).astype(np.int32)
