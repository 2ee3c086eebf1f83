"""The census of baskets that are in memory."""

from functools import cached_property

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.size_test import STAGE
from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Longs, Sets
from basketry.kernels.bands import count_items_by_group
from basketry.mining.counting import count_sets
from basketry.model.baskets import Baskets


def census_of(baskets: Baskets, job: Job) -> Census:
    """Return a census that counts nothing until it is asked."""
    return _LocalCensus(baskets, job)


class _LocalCensus:
    def __init__(self, baskets: Baskets, job: Job) -> None:
        self._baskets, self._job = baskets, job
        self.n_baskets = len(baskets)
        self.n_items = len(baskets.labels)
        self.is_table = baskets.is_table

    @cached_property
    def _sizes(self) -> Longs:
        return self._baskets.rows.sizes

    def count_sizes(self) -> Longs:
        return np.bincount(self._sizes, self._baskets.weights).astype(np.int64)

    def count_items(self, band_of_size: Ints) -> Longs:
        rows, weights = self._baskets.rows, self._baskets.weights
        counts = np.zeros((self.n_items, int(band_of_size[-1]) + 1), np.int64)
        weights = np.empty(0, np.int64) if weights is None else weights
        groups = band_of_size[self._sizes]
        self._job.run(lambda: count_items_by_group(rows, weights, groups, counts), STAGE)
        return counts

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        groups, n_groups = band_of_size[self._sizes], int(band_of_size[-1]) + 1
        return count_sets(self._baskets, sets, self._job, groups=groups, n_groups=n_groups)
