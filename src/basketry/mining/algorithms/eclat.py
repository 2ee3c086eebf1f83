"""Eclat: depth first, intersecting the rows of items."""

from basketry.kernels.arrays import Ints
from basketry.kernels.frequent import eclat
from basketry.mining.algorithms.depth_first import STAGE, Search, grow, grow_rising
from basketry.mining.database import Database
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import graft, in_standard_order
from basketry.mining.walker import indexed_rows


def search_eclat(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets."""
    top = search.job.run(lambda: indexed_rows(database, search.min_count), STAGE)
    return graft(grow(eclat, top, search), n_baskets=database.n_baskets)


def search_commonest(database: Database, search: Search, budget: int) -> tuple[Ints, int]:
    """Return the tree at the lowest count, from `search.min_count` up, that keeps to `budget`.

    The count comes second.
    """
    threshold = RisingThreshold(search.min_count, budget)
    threshold.see(database.item_counts)
    top = search.job.run(lambda: indexed_rows(database, threshold.min_count), STAGE)
    nodes = graft(grow_rising(eclat, top, search, threshold), n_baskets=database.n_baskets)
    if threshold.min_count > search.min_count:
        nodes = search.job.run(lambda: in_standard_order(nodes, threshold.min_count), STAGE)
    return nodes, threshold.min_count
