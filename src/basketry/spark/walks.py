"""The local searches, run on one shard.

A shard owns some ranges of roots, its `runs`. For each, a search yields the first root and the
results.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from basketry.evidence.index import BasketIndex
from basketry.evidence.margins import LocalMargins
from basketry.jobs import Job
from basketry.kernels.arrays import Ints
from basketry.kernels.fp_tree import fpgrowth
from basketry.kernels.frequent import eclat
from basketry.kernels.linked_pairs import Sieve
from basketry.kernels.tree import COUNT, N_CHILDREN
from basketry.mining.database import Database
from basketry.mining.search import Search
from basketry.mining.search.condensed import walk_closed
from basketry.mining.search.depth_first import grow, grow_rising, planted_rows
from basketry.mining.search.walker import indexed_rows
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import Branches, graft, in_standard_order
from basketry.spark.worker import REPORT, Parcel

ShardWalk = Callable[[Database, Search, list[range]], Iterator[Parcel]]

_ALGORITHMS = {"eclat": (eclat, indexed_rows), "fpgrowth": (fpgrowth, planted_rows)}


class Commonest(NamedTuple):
    """The counts of some shards' itemsets that have two items or more and reach `min_count`."""

    counts: Ints
    min_count: int
    budget: int

    def plus(self, other: "Commonest") -> "Commonest":
        """Combine two reports, and raise the count until the itemsets fit the budget."""
        threshold = RisingThreshold(max(self.min_count, other.min_count), self.budget)
        threshold.see(counts := np.concatenate([self.counts, other.counts]))
        return Commonest(counts[counts >= threshold.min_count], threshold.min_count, self.budget)


def frequent(
    database: Database, search: Search, runs: list[range], *, algorithm: str
) -> Iterator[Parcel]:
    """Yield the branches of the itemset tree, then report their size in nodes and in bytes."""
    walk, top_of = _ALGORITHMS[algorithm]
    parts = grow(walk, top_of(database, search.min_count), search, runs)
    yield from _by_run(runs, parts)
    yield REPORT, np.sum([(len(part.nodes), part.nodes.nbytes) for part in parts], axis=0)


def closed(
    database: Database, search: Search, runs: list[range], *, maximal: bool
) -> Iterator[Parcel]:
    """Yield the closed or maximal sets, then report their number and bytes."""
    parts = walk_closed(indexed_rows(database, search.min_count), search, runs, maximal=maximal)
    yield from _by_run(runs, parts)
    yield REPORT, np.sum([(len(counts), items.nbytes) for items, _, counts in parts], axis=0)


def commonest(
    database: Database, search: Search, runs: list[range], *, budget: int
) -> Iterator[Parcel]:
    """Yield the branches at the lowest count that keeps this shard within the budget."""
    threshold = RisingThreshold(search.min_count, budget)
    threshold.see(database.item_counts)
    parts = grow_rising(eclat, indexed_rows(database, search.min_count), search, threshold, runs)
    yield from _by_run(runs, parts)
    counts = np.concatenate([part.nodes[part.n_roots :, COUNT] for part in parts])
    yield REPORT, Commonest(counts[counts >= threshold.min_count], threshold.min_count, budget)


def linked_pairs(
    database: Database, search: Search, runs: list[range], *, sieve: Sieve, rarer: range
) -> Iterator[Parcel]:
    """Yield the pairs that pass the sieve, whose rarer item is one of the roots and in `rarer`."""
    margins = LocalMargins(database.rows, database.item_counts, search.job, database.weights)
    index = BasketIndex(margins, rarer)
    for run in runs:
        if own := range(max(run.start, rarer.start), min(run.stop, rarer.stop)):
            yield 0, (run.start, index.find_pairs(sieve, own))


def prune(found: Iterator[tuple[int, Branches]], _: Job, *, min_count: int) -> Iterator[Parcel]:
    """Yield the part of the branches that reaches `min_count`."""
    for first, part in found:
        nodes = in_standard_order(graft([part], n_baskets=0), min_count)
        yield 0, (first, Branches(nodes[1:], int(nodes[0, N_CHILDREN])))


def _by_run(runs: list[range], parts: list[Any]) -> Iterator[Parcel]:
    return ((0, (run.start, part)) for run, part in zip(runs, parts, strict=True))
