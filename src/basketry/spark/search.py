"""The searches of a `Backend`, over baskets that stay on the executors."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from basketry.evidence.census import Census
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.tree import COUNT
from basketry.mining.backend import Backend
from basketry.mining.counting import count_tree
from basketry.mining.database import Database
from basketry.mining.search import STAGE, Search
from basketry.mining.search.condensed import join_closed
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import graft
from basketry.model.provenance import Provenance
from basketry.reading.building import rank_items
from basketry.spark import walks
from basketry.spark.census import SparkCensus
from basketry.spark.gathering import BasketCounts
from basketry.spark.parcels import Parcels
from basketry.spark.rows import Packed
from basketry.spark.shards import SHARD_ENTRIES, Sharding, deal_roots
from basketry.spark.worker import REPORT, Parcel

_COUNTING = "Counting"


class View(NamedTuple):
    """How an executor opens a stored block."""

    n_items: int
    #: The id for each stored id, unless they are the same.
    id_of: Ids | None = None
    #: The item that a row must hold, if any.
    holding: int | None = None

    def open(self, block: Packed, job: Job) -> Sets:
        """Return the baskets of `block` that are in view."""
        rows = block.rows()
        if self.holding is not None:
            stored = self.holding if self.id_of is None else np.argmax(self.id_of == self.holding)
            entries = np.flatnonzero(rows.item_ids == stored)
            rows = rows.take(np.searchsorted(rows.offsets, entries, "right") - 1)
        if self.id_of is None:
            return rows
        return rank_items(rows, self.id_of, self.n_items, None, job, is_ranked=True).rows


class SparkBackend(Backend):
    """Cached blocks of baskets. What is sent to an executor must not refer to this object."""

    def __init__(
        self, blocks: Parcels, view: View, tally: BasketCounts, provenance: Provenance
    ) -> None:
        self.provenance = provenance
        self._blocks, self._view, self.tally = blocks, view, tally
        self.item_counts, self.n_baskets = tally.item_counts, int(tally.sizes.sum())

    def add_up(
        self, count: Callable[[Sets, Job], Any], job: Job, plus: Callable[[Any, Any], Any] = add
    ) -> Any:
        """Return the sum of what `count` gives for each block."""
        view = self._view

        def count_blocks(blocks: Iterator[Packed], job: Job) -> Iterator[Parcel]:
            total = None
            for block in blocks:
                counted = count(view.open(block, job), job)
                total = counted if total is None else plus(total, counted)
            return iter([] if total is None else [(REPORT, total)])

        return self._blocks.map(count_blocks).total(plus, job, _COUNTING)

    def frequent(self, search: Search) -> Ints:
        """Walk each shard with the algorithm that `search` names."""
        parts = self._gather(partial(walks.frequent, algorithm=search.algorithm), search)
        return graft(parts, n_baskets=self.n_baskets)

    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Walk each shard with LCM."""
        parts = self._gather(partial(walks.closed, maximal=maximal), search, is_whole=True)
        return join_closed(parts, search.job, maximal=maximal)

    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Let each shard keep to the budget, then raise the count until they do so together."""
        threshold = RisingThreshold(search.min_count, budget)
        threshold.see(self.item_counts)
        search = search._replace(min_count=threshold.min_count)
        with ExitStack() as stack:
            found = self._walk(partial(walks.commonest, budget=budget), search).keep(stack)
            if below_roots := found.total(walks.Commonest.plus, search.job, STAGE):
                threshold.raise_to(below_roots.min_count)
                threshold.see(below_roots.counts)
            pruned = found.cargo().map(partial(walks.prune, min_count=threshold.min_count))
            parts = _by_root(pruned.collect(search.job, STAGE))
        return graft(parts, n_baskets=self.n_baskets), threshold.min_count

    def holding_each(self, item_ids: Ids, job: Job) -> Iterator[Backend]:
        """BasketCounts the baskets of one item at a time."""
        n_items = self._view.n_items
        for item_id in item_ids.tolist():
            view = self._view._replace(holding=item_id)
            unseen = SparkBackend(self._blocks, view, self.tally, self.provenance)
            tally = unseen.add_up(
                lambda rows, _: BasketCounts.of(rows, n_items), job, BasketCounts.plus
            )
            yield SparkBackend(self._blocks, view, tally, self.provenance)

    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Count the tree in each block."""
        n_items = self._view.n_items

        def count(rows: Sets, job: Job) -> Ints:
            counted = nodes.copy()
            count_tree(Database.from_rows(rows, None, n_items), counted, job)
            return counted[:, COUNT].copy()

        nodes[:, COUNT] = self.add_up(count, job)

    def census(self, job: Job) -> Census:
        """Count on the executors."""
        return SparkCensus(self, job)

    def _gather(
        self, walk: walks.ShardWalk, search: Search, *, is_whole: bool = False
    ) -> list[Any]:
        """Return what the shards find, which comes to the driver only once the guard allows it."""
        with ExitStack() as stack:
            found = self._walk(walk, search, is_whole=is_whole).keep(stack)
            if (sizes := found.total(add, search.job, STAGE)) is not None:
                search.guard.check(int(sizes[0]), "itemsets", n_bytes=3 * int(sizes[1]))
            return _by_root(found.cargo().collect(search.job, STAGE))

    def _walk(self, walk: walks.ShardWalk, search: Search, *, is_whole: bool = False) -> Parcels:
        loads = self._loads(search.min_count, is_whole=is_whole)
        runs = deal_roots(loads, self._blocks.count_tasks(loads.sum(), SHARD_ENTRIES))
        sharding = Sharding(runs, self.item_counts, self.n_baskets, search.min_count, is_whole)
        view, bounds = self._view, search._replace(job=Job(1))

        def cut(blocks: Iterator[Packed], job: Job) -> Iterator[Parcel]:
            return sharding.cut(view.open(block, job) for block in blocks)

        def walk_shard(parcels: Iterator[tuple[int, Packed]], job: Job) -> Iterator[Parcel]:
            if received := sharding.receive(parcels):
                shard, database = received
                yield from walk(database, bounds._replace(job=job), sharding.runs[shard])

        return self._blocks.map(cut).shuffle(max(1, len(runs))).map(walk_shard)

    def _loads(self, min_count: int, *, is_whole: bool) -> np.ndarray:
        """Estimate the entries that each root reads: those of commoner items in its baskets."""
        counts: Longs = self.item_counts
        is_frequent = counts >= min_count
        shares = np.cumsum(counts[is_frequent]) / max(1, counts.sum())
        return np.asarray(self.tally.reach[is_frequent] * (shares[-1:] if is_whole else shares))


def _by_root(parts: list[tuple[int, Any]]) -> list[Any]:
    return [part for _, part in sorted(parts, key=lambda part: part[0])]
