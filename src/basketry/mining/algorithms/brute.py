"""Brute force: count every combination of the frequent items."""

import math

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.kernels.arrays import Ints, offsets_of
from basketry.kernels.tree import ITEM
from basketry.mining.algorithms.depth_first import STAGE, Search
from basketry.mining.counting import count_tree
from basketry.mining.database import Database
from basketry.mining.trees import adopt, bare_nodes, in_standard_order

MAX_COMBINATIONS = 2**22
#: Combinations times rows: about a minute's work.
MAX_CHECKS = 10**13


def search_brute(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets."""
    item_ids = np.flatnonzero(database.item_counts >= search.min_count)
    sizes = range(1, min(search.max_size, len(item_ids)) + 1)
    limit = min(MAX_COMBINATIONS, MAX_CHECKS // max(1, database.rows.n_sets))
    n_combinations = 0
    for size in sizes:
        n_combinations += math.comb(len(item_ids), size)
        if n_combinations > limit:
            raise TooManyResultsError(
                f"Stopped: {len(item_ids):,} frequent items have more than {limit:,} combinations, "
                "too many for brute force. Every other algorithm skips the hopeless ones."
            )

    # A set is extended by each item before its last, so a node has as many children as its rank.
    nodes, start, ranks = bare_nodes(1), 0, np.array([len(item_ids)])
    for _ in sizes:
        parents = np.repeat(np.arange(start, len(nodes)), ranks)
        ranks = np.arange(len(parents)) - np.repeat(offsets_of(ranks)[:-1], ranks)
        nodes, first_parent, start = np.vstack([nodes, bare_nodes(len(ranks))]), start, len(nodes)
        nodes[start:, ITEM] = item_ids[ranks]
        adopt(nodes, parents, first_parent, start)
    count_tree(database, nodes, search.job)
    return search.job.run(lambda: in_standard_order(nodes, search.min_count), STAGE)
