"""The census of baskets that are in Spark: each block is counted as local baskets are."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from basketry.evidence.margins import GroupKind
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.linked_pairs import Pairs, Sieve, weigh_pairs
from basketry.mining.census import LocalCensus
from basketry.mining.guard import MEMORY_ONLY
from basketry.mining.search import Search
from basketry.mining.trees import build_lattice, sets_of

if TYPE_CHECKING:
    from basketry.spark.search import SparkBackend

#: The most counts that one task reports.
_COUNTS_PER_PASS = 1 << 23


class SparkCensus:
    """A `Census` that makes a pass over the cached baskets for each question."""

    is_table = has_customers = False

    def __init__(self, rows: "SparkBackend", job: Job) -> None:
        self._rows, self._job = rows, job
        self.n_baskets, self.item_counts = rows.n_baskets, rows.item_counts

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size."""
        return self._rows.tally.sizes

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item, by band."""
        return self._add_up(partial(LocalCensus.count_items, band_of_size=band_of_size))

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""
        counts = np.empty((sets.n_sets, int(band_of_size[-1]) + 1), np.int64)
        for some in spans(sets.n_sets, _COUNTS_PER_PASS // counts.shape[1]):
            asked = sets.take(np.arange(some.start, some.stop))
            count = partial(LocalCensus.count_sets, sets=asked, band_of_size=band_of_size)
            counts[some] = self._add_up(count)
        return counts

    def count_pairs(self, n_items: int) -> Ids:
        """Return the baskets that hold each pair of the commonest items."""
        return self._add_up(partial(LocalCensus.count_pairs, n_items=n_items)).astype(np.uint32)

    def find_pairs(self, sieve: Sieve, rarer: range) -> Pairs:
        """Search the executors for the pairs, and sift them here."""
        tree = self._rows.frequent(Search(sieve.min_count, 2, MEMORY_ONLY, self._job))
        lattice = build_lattice(tree, MEMORY_ONLY, self._job, linked=False)
        nodes = np.flatnonzero(sets_of(lattice).sizes == 2)
        first, second = (lattice.item_ids[lattice.offsets[nodes] + place] for place in (0, 1))
        pairs, out = (
            Pairs(second, first, lattice.counts[nodes].astype(np.int64)),
            np.empty((3, len(nodes))),
        )
        self._job.run(lambda: weigh_pairs(sieve, pairs, out))
        passes = (out[2] <= sieve.log_level) & (second >= rarer.start) & (second < rarer.stop)
        return Pairs(*(column[passes] for column in pairs))

    def count_codes(self, kind: GroupKind) -> tuple[Longs, Longs]:
        """Return no weeks and no stores, since those columns are not read."""
        return np.empty(0, np.int64), np.empty(0, np.int64)

    def _unasked(self, *_: object, **__: object) -> NoReturn:
        raise AssertionError("only baskets with customers, weeks or stores are asked this")

    count_groups = count_items_in = sum_rules = sum_moments = _unasked

    def _add_up(self, count: Callable[[LocalCensus], np.ndarray]) -> Longs:
        n_items = len(self.item_counts)

        def count_block(rows: Sets, job: Job) -> Ints:
            item_counts = np.bincount(rows.item_ids, minlength=n_items)
            return count(LocalCensus(rows, item_counts, job)).astype(np.int32)

        return np.asarray(self._rows.add_up(count_block, self._job), np.int64)
