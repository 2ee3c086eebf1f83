"""The census of baskets that are in memory."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from basketry.evidence.index import BasketIndex
from basketry.evidence.margins import GroupKind, LocalMargins, Partition, add_up
from basketry.host.memory import zeros
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.chance import Bands
from basketry.kernels.clustering import Moments
from basketry.kernels.customers import Labelled, RuleQuery, RuleSums
from basketry.kernels.linked_pairs import Pairs, Sieve, count_common_pairs
from basketry.mining.counting import count_sets
from basketry.mining.database import Database
from basketry.model.baskets import Baskets


def census_of(baskets: Baskets, job: Job) -> "LocalCensus":
    """Return a census that counts nothing until it is asked."""
    return LocalCensus.of(baskets, job)


@dataclass(eq=False)
class LocalCensus(LocalMargins):
    """A `Census` of all the baskets, or of one block of whole customers."""

    _labelled: dict[GroupKind | None, Labelled] = field(default_factory=dict, init=False)

    @cached_property
    def has_customers(self) -> bool:
        """Whether some customer is known to have two baskets or more."""
        if self.customers is None:
            return False
        return bool((np.bincount(self.customers + 1, self.weights)[1:] > 1).any())

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""
        database = Database(self.rows, self.weights, self.item_counts, self.n_baskets)
        bands, n_bands = self.bands_of_rows(band_of_size), int(band_of_size[-1]) + 1
        return count_sets(database, sets, self.job, groups=bands, n_groups=n_bands)

    def count_pairs(self, n_items: int) -> Ids:
        """Return `counts[rarer, commoner]`, the baskets that hold each pair of the commonest."""

        def count(rows: Sets, weights: Longs, _: slice) -> Ids:
            counts = zeros((n_items, n_items), np.uint32)
            count_common_pairs(rows, weights, counts)
            return counts

        counts = add_up(count, self.rows, self.weights, n_items**2 // 8, self.job)
        if self.levels is not None:
            # An item with its own category is no finding, so it must not raise the cutoff.
            counts[self.levels.overlap(*np.indices(counts.shape))] = 0
        return counts

    def count_items_in(self, partition: Partition, item_ids: Ids) -> Longs:
        """Read only these items' baskets, if the index is at hand."""
        if (labelled := self._labelled.get(partition.kind)) is None:
            return super().count_items_in(partition, item_ids)
        return self._index.count_items_in(labelled, partition.n_groups, item_ids)

    def sum_rules(
        self, query: RuleQuery, bands: Bands, band_of_size: Ints, partition: Partition | None
    ) -> RuleSums:
        """Go through the baskets of each rule's antecedent."""
        kind = partition.kind if partition else None
        if kind not in self._labelled:
            of_rows = self.bands_of_rows(band_of_size)
            groups = self.groups_of_rows(partition) if partition else np.zeros_like(of_rows)
            self._labelled[kind] = self._index.label(of_rows, groups)
        return self._index.sum_rules(query, bands, self._labelled[kind])

    def sum_moments(self, antecedents: Sets, consequents: Sets, consequent_rows: Longs) -> Moments:
        """Go through the customers of each rule."""
        return self._index.sum_moments(antecedents, consequents, consequent_rows)

    def find_pairs(self, sieve: Sieve, rarer: range) -> Pairs:
        """Return the pairs that pass the sieve and whose rarer item is in this range of ids."""
        # Where the tests that follow will index every item anyway, that index serves here too.
        is_plain = self.customers is None and self.times is None and self.stores is None
        return (BasketIndex(self, rarer) if is_plain else self._index).find_pairs(sieve, rarer)

    @cached_property
    def _index(self) -> BasketIndex:
        return BasketIndex(self, range(len(self.item_counts)))
