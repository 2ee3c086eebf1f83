"""The searches of a `Backend`, over baskets that stay on the executors."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from copy import copy
from datetime import date
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from basketry.evidence.census import Census
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.linked_pairs import Pairs, Sieve
from basketry.kernels.revenue import Revenue
from basketry.kernels.tree import COUNT
from basketry.mining.backend import Backend
from basketry.mining.counting import count_tree
from basketry.mining.guard import MEMORY_ONLY
from basketry.mining.revenue import add_revenue, sum_revenue
from basketry.mining.search import STAGE, Search
from basketry.mining.search.condensed import join_closed
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import graft
from basketry.model.entries import owners_of
from basketry.model.provenance import Provenance
from basketry.spark import walks
from basketry.spark.arranging import VisitSummary
from basketry.spark.blocks import BasketCounts, Block
from basketry.spark.census import SparkCensus
from basketry.spark.gathering import Part
from basketry.spark.parcels import Parcels
from basketry.spark.shards import SHARD_ENTRIES, Sharding, deal_roots
from basketry.spark.worker import Parcel, with_report

_COUNTING = "Counting"


class Stored(NamedTuple):
    """The cached baskets, or those of them that hold one item."""

    #: Each holds a block, or a gathered part if that needed no arranging.
    parcels: Parcels
    n_items: int
    holding: int | None = None

    def map(self, work: Callable[[Iterator[Block], Job], Iterator[Parcel]]) -> Parcels:
        """Run `work` on the blocks of each partition, and return the parcels that it yields."""
        holding = self.holding
        return self.parcels.map(lambda values, job: work(_blocks(values, holding), job))

    def add_up(
        self, count: Callable[[Block, Job], Any], plus: Callable[[Any, Any], Any], stage: str
    ) -> Any:
        """Return the sum of what `count` gives for each block."""

        def count_blocks(blocks: Iterator[Block], job: Job) -> Iterator[Parcel]:
            return with_report(((None, count(block, job)) for block in blocks), plus)

        return self.map(count_blocks).total(plus, stage)


class SparkBackend(Backend):
    """Cached blocks of baskets. What is sent to an executor must not refer to this object."""

    def __init__(
        self,
        stored: Stored,
        counts: BasketCounts,
        visited: VisitSummary,
        provenance: Provenance,
        has_revenue: bool,
    ) -> None:
        self.stored, self.counts, self.visited = stored, counts, visited
        self.provenance, self.has_revenue = provenance, has_revenue
        self.item_counts = counts.item_counts

    @property
    def n_baskets(self) -> int:
        """The number of baskets to be searched."""
        return int(self.counts.sizes.sum())

    @property
    def period(self) -> tuple[date, date] | None:
        """The first and the last day of the sales, if they have dates."""
        return self.visited.period

    def frequent(self, search: Search) -> Ints:
        """Search each shard with the algorithm that `search` names."""
        parts = self._gather(partial(walks.frequent, algorithm=search.algorithm), search)
        return graft(parts, n_baskets=self.n_baskets)

    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Search each shard with LCM."""
        parts = self._gather(partial(walks.closed, maximal=maximal), search, is_whole=True)
        return join_closed(parts, search.job, maximal=maximal)

    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Keep each shard within the budget, then raise the count until their total fits too."""
        threshold = RisingThreshold(search.min_count, budget)
        threshold.see(self.item_counts)
        search = search._replace(min_count=threshold.min_count)
        with ExitStack() as stack:
            found = self._walk(partial(walks.commonest, budget=budget), search).keep(stack)
            if below_roots := found.total(walks.Commonest.plus, STAGE):
                threshold.raise_to(below_roots.min_count)
                threshold.see(below_roots.counts)
            pruned = found.without_reports().map(
                partial(walks.prune, min_count=threshold.min_count)
            )
            parts = _by_root(pruned.collect(STAGE))
        return graft(parts, n_baskets=self.n_baskets), threshold.min_count

    def holding_each(self, item_ids: Ids, job: Job) -> Iterator[Backend]:
        """Yield, for each item, a backend of only the baskets that hold it."""
        n_items = self.stored.n_items
        for item_id in item_ids.tolist():
            part = copy(self)
            part.stored = self.stored._replace(holding=item_id)
            part.counts = part.stored.add_up(
                lambda block, _: BasketCounts.of(block, n_items), BasketCounts.plus, _COUNTING
            )
            part.item_counts = part.counts.item_counts
            yield part

    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Count the tree in each block."""
        n_items = self.stored.n_items

        def count(block: Block, job: Job) -> Ints:
            counted = nodes.copy()
            count_tree(block.database(n_items), counted, job)
            return counted[:, COUNT].copy()

        nodes[:, COUNT] = self.stored.add_up(count, add, _COUNTING)

    def sum_revenue(self, wholes: Sets, paid: Sets, job: Job) -> Revenue:
        """Add up the revenue in each block, and then over the blocks."""
        n_items = self.stored.n_items

        def add_block(block: Block, job: Job) -> Revenue:
            assert block.amounts is not None
            return sum_revenue(block.database(n_items), block.amounts, wholes, paid, job)

        revenue: Revenue = self.stored.add_up(add_block, add_revenue, "Adding up revenue")
        return revenue

    def find_pairs(self, sieve: Sieve, rarer: range, job: Job) -> Pairs:
        """Do what `Census.find_pairs` does. Ids are in order of count, so an id is also a root."""
        search = Search(max(1, int(self.item_counts[rarer.stop - 1])), 2, MEMORY_ONLY, job)
        walk = partial(walks.linked_pairs, sieve=sieve, rarer=rarer)
        found = _by_root(self._walk(walk, search).collect(STAGE))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    def census(self, job: Job) -> Census:
        """Count on the executors."""
        return SparkCensus(self, job)

    def _gather(
        self, walk: walks.ShardWalk, search: Search, *, is_whole: bool = False
    ) -> list[Any]:
        """Return what the shards find. Its size is checked before the driver fetches it."""
        with ExitStack() as stack:
            found = self._walk(walk, search, is_whole=is_whole).keep(stack)
            if (sizes := found.total(add, STAGE)) is not None:
                search.guard.check(int(sizes[0]), "itemsets", n_bytes=3 * int(sizes[1]))
            return _by_root(found.without_reports().collect(STAGE))

    def _walk(self, walk: walks.ShardWalk, search: Search, *, is_whole: bool = False) -> Parcels:
        loads = self._loads(search.min_count, is_whole=is_whole)
        n_shards = self.stored.parcels.cluster.count_tasks(loads.sum(), SHARD_ENTRIES)
        runs, bounds = deal_roots(loads, n_shards), search._replace(job=Job(1))
        sharding = Sharding(runs, self.item_counts, self.n_baskets, search.min_count, is_whole)

        def walk_shard(parcels: Iterator[Any], job: Job) -> Iterator[Parcel]:
            shard, database = sharding.receive(parcels)
            yield from walk(database, bounds._replace(job=job), sharding.runs[shard])

        cuts = self.stored.map(lambda blocks, _: sharding.cut(blocks))
        return cuts.map_keys(max(1, len(runs)), walk_shard)

    def _loads(self, min_count: int, *, is_whole: bool) -> np.ndarray:
        """Estimate each root's work, as the entries of commoner items in its baskets."""
        counts: Longs = self.item_counts
        is_frequent = counts >= min_count
        shares = np.cumsum(counts[is_frequent]) / max(1, counts.sum())
        return np.asarray(
            self.counts.row_entries[is_frequent] * (shares[-1:] if is_whole else shares)
        )


def _blocks(values: Iterator[Block | Part], holding: int | None) -> Iterator[Block]:
    """Yield the blocks that have any baskets. A part gives only its rows and their amounts."""
    for value in values:
        block = (
            Block(value.block.packed, amounts=value.block.amounts)
            if isinstance(value, Part)
            else value
        )
        if holding is not None:
            rows = block.packed.rows()
            entries = np.flatnonzero(rows.item_ids == holding)
            block = block.take(owners_of(rows, entries))
        if len(block.packed.sizes):
            yield block


def _by_root(parts: list[tuple[int, Any]]) -> list[Any]:
    return [part for _, part in sorted(parts, key=lambda part: part[0])]
