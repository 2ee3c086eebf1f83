"""Eclat and FP-growth: one depth-first walk for each root item, joined into a tree."""

from collections.abc import Sequence

import numpy as np

from basketry.errors import BasketryError
from basketry.host.memory import allocate
from basketry.kernels.arrays import Ints
from basketry.kernels.fp_tree import NODE_CELLS, fpgrowth, plant_tree
from basketry.kernels.frequent import eclat
from basketry.kernels.tree import COUNT
from basketry.messages import use
from basketry.mining.database import Database
from basketry.mining.guard import MEMORY_ONLY, check_memory
from basketry.mining.search import STAGE, Search
from basketry.mining.search.walker import (
    TopLevel,
    Walk,
    Walker,
    batch_roots,
    frequent_items,
    indexed_rows,
    write_rows,
)
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import Branches, bare_nodes, graft, in_standard_order


def search_eclat(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets, by intersecting the rows of items."""
    top = indexed_rows(database, search.min_count, search.job)
    return graft(grow(eclat, top, search), n_baskets=database.n_baskets)


def search_commonest(database: Database, search: Search, budget: int) -> tuple[Ints, int]:
    """Return the tree at the lowest count, from `search.min_count` up, that keeps to `budget`.

    The count comes second.
    """
    threshold = RisingThreshold(search.min_count, budget)
    threshold.see(database.item_counts)
    top = indexed_rows(database, threshold.min_count, search.job)
    nodes = graft(grow_rising(eclat, top, search, threshold), n_baskets=database.n_baskets)
    if threshold.min_count > search.min_count:
        nodes = search.job.run(lambda: in_standard_order(nodes, threshold.min_count), STAGE)
    return nodes, threshold.min_count


def search_fpgrowth(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets, through conditional prefix trees of the baskets."""
    top = search.job.run(lambda: planted_rows(database, search.min_count), STAGE)
    return graft(grow(fpgrowth, top, search), n_baskets=database.n_baskets)


def planted_rows(database: Database, min_count: int) -> TopLevel:
    """Return the top level as an FP-tree."""
    table, renumbered = frequent_items(database, min_count)
    rows = allocate(database.rows.item_ids.size + database.rows.n_sets + 1, np.uint32)
    end = write_rows(database, slice(0, database.rows.n_sets), renumbered, rows)
    if NODE_CELLS * (end + 1) >= 2**32:
        raise BasketryError(
            f"An FP-tree holds a billion entries at most, got {end:,}.",
            "Use ",
            use(algorithm="eclat"),
            ".",
        )
    check_memory(32 * end, "FP-tree")
    tree = np.empty(NODE_CELLS * (end + 1), np.uint32)
    plant_tree(rows, end, table, np.empty(3 * end + 4, np.uint64), tree)
    return TopLevel(table, tree)


def grow(walk: Walk, top: TopLevel, search: Search, runs: Sequence[range] = ()) -> list[Branches]:
    """Return the branch of every root, or of those in `runs`."""
    walker = Walker(walk, top, bare_nodes(0), search.guard, search.job)

    def grow_batch(roots: range) -> Branches:
        nodes, _ = walker.run(roots, search.min_count, search.max_size, search.generators)
        return Branches(nodes, len(roots))

    # Late roots have the large branches, and those are best started first.
    return search.job.map(grow_batch, (runs or batch_roots(top, search))[::-1], STAGE)[::-1]


def grow_rising(
    walk: Walk,
    top: TopLevel,
    search: Search,
    threshold: RisingThreshold,
    runs: Sequence[range] = (),
) -> list[Branches]:
    """Return every branch, searched to a threshold that rises as the itemsets come in.

    Early branches go below its final value. `threshold` must have seen the roots already.
    """
    # Most of what is found here is dropped again, so it does not count as results.
    walker = Walker(walk, top, bare_nodes(0), MEMORY_ONLY, search.job)

    def grow_batch(roots: range) -> Branches:
        # Room for more than the budget, so that a walk which outgrows it raises the threshold.
        room = 3 * threshold.budget + 2 * len(top.table) + 1
        nodes: Ints
        is_whole = False
        while not is_whole:
            nodes, is_whole = walker.run(roots, threshold.min_count, search.max_size, False, room)
            threshold.see(nodes[len(roots) :, COUNT], again_later=not is_whole)
        return Branches(nodes, len(roots))

    return search.job.map(grow_batch, runs or batch_roots(top, search), STAGE)
