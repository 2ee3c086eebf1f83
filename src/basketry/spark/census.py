"""The counts that verdicts need, on Spark. Each block is counted by the local code."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from basketry.evidence.census import add_moments, add_rule_sums
from basketry.evidence.margins import STAGE, GroupKind, Partition
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.chance import Bands
from basketry.kernels.clustering import Moments
from basketry.kernels.customers import RuleQuery, RuleSums
from basketry.kernels.linked_pairs import Pairs, Sieve
from basketry.mining.census import LocalCensus
from basketry.model.entries import slice_sets
from basketry.spark.blocks import Block

if TYPE_CHECKING:
    from basketry.spark.search import SparkBackend

Sums = TypeVar("Sums", RuleSums, Moments)

#: A task sends the driver at most this many numbers in a pass, and each rule needs up to 32.
_NUMBERS_PER_PASS, _NUMBERS_PER_RULE = 1 << 23, 32


class SparkCensus:
    """A `Census` that answers each question with one pass over the cached blocks."""

    is_table = False
    levels = None

    def __init__(self, backend: "SparkBackend", job: Job) -> None:
        self._backend, self._job = backend, job
        self.n_baskets, self.item_counts = backend.n_baskets, backend.item_counts
        self.has_customers = backend.visited.has_customers

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size."""
        return self._backend.counts.sizes

    def count_codes(self, kind: GroupKind) -> tuple[Longs, Longs]:
        """Return the weeks or stores, as rising codes, and the baskets of each."""
        visited = self._backend.visited
        return visited.weeks if kind == "week" else visited.stores

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item, by band."""
        return self._count(partial(LocalCensus.count_items, band_of_size=band_of_size))

    def count_groups(self, partition: Partition, band_of_size: Ints) -> Longs:
        """Return the baskets of each group, by band."""
        return self._count(lambda census: census.count_groups(partition, band_of_size))

    def count_items_in(self, partition: Partition, item_ids: Ids) -> Longs:
        """Return the baskets that hold each of these distinct items, by group."""
        return self._count(lambda census: census.count_items_in(partition, item_ids))

    def count_sets(self, sets: Sets, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each set, by band."""
        counts = np.empty((sets.n_sets, int(band_of_size[-1]) + 1), np.int64)
        for some in spans(sets.n_sets, _NUMBERS_PER_PASS // counts.shape[1]):
            asked = slice_sets(sets, some)
            count = partial(LocalCensus.count_sets, sets=asked, band_of_size=band_of_size)
            counts[some] = self._count(count)
        return counts

    def count_pairs(self, n_items: int) -> Ids:
        """Return the baskets that hold each pair of the commonest items."""
        return self._count(partial(LocalCensus.count_pairs, n_items=n_items)).astype(np.uint32)

    def sum_rules(
        self, query: RuleQuery, bands: Bands, band_of_size: Ints, partition: Partition | None
    ) -> RuleSums:
        """Return each rule's sums over the baskets that hold its antecedent."""

        def for_rules(some: slice) -> Callable[[LocalCensus], RuleSums]:
            asked = query._replace(
                antecedents=slice_sets(query.antecedents, some),
                boosts=query.boosts[some],
                consequent_rows=query.consequent_rows[some],
            )
            return lambda census: census.sum_rules(asked, bands, band_of_size, partition)

        return self._sum(query.antecedents.n_sets, for_rules, add_rule_sums)

    def sum_moments(self, antecedents: Sets, consequents: Sets, consequent_rows: Longs) -> Moments:
        """Return each rule's sums over customers."""

        def for_rules(some: slice) -> Callable[[LocalCensus], Moments]:
            asked, rows = slice_sets(antecedents, some), consequent_rows[some]
            return lambda census: census.sum_moments(asked, consequents, rows)

        return self._sum(antecedents.n_sets, for_rules, add_moments)

    def find_pairs(self, sieve: Sieve, rarer: range) -> Pairs:
        """Have each shard find the linked pairs whose rarer item it owns."""
        return self._backend.find_pairs(sieve, rarer, self._job)

    def _count(self, count: Callable[[LocalCensus], np.ndarray]) -> Longs:
        narrow = self._add_up(lambda census: count(census).astype(np.int32), np.add)
        return np.asarray(narrow, np.int64)

    def _sum(
        self,
        n_rules: int,
        for_rules: Callable[[slice], Callable[[LocalCensus], Sums]],
        add: Callable[[Sums, Sums], Sums],
    ) -> Sums:
        batches = spans(n_rules, _NUMBERS_PER_PASS // _NUMBERS_PER_RULE) or [slice(0, 0)]
        passes = [self._add_up(for_rules(some), add) for some in batches]
        sums: Sums = passes[0]._make(map(np.concatenate, zip(*passes, strict=True)))
        return sums

    def _add_up(self, count: Callable[[LocalCensus], Any], add: Callable[[Any, Any], Any]) -> Any:
        n_items = len(self.item_counts)

        def count_block(block: Block, job: Job) -> Any:
            return count(block.census(n_items, job))

        return self._backend.stored.add_up(count_block, add, STAGE)
