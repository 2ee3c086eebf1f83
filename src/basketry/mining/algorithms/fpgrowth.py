"""FP-growth: depth first, through conditional prefix trees of the baskets."""

import numpy as np

from basketry.errors import BasketryError
from basketry.kernels.arrays import Ints
from basketry.kernels.fp_tree import NODE_CELLS, fpgrowth, plant_tree
from basketry.kernels.projected_rows import MERGE_WORDS
from basketry.mining.algorithms.depth_first import STAGE, Search, grow
from basketry.mining.database import Database
from basketry.mining.guard import check_memory
from basketry.mining.trees import graft
from basketry.mining.walker import TopLevel, frequent_rows


def search_fpgrowth(database: Database, search: Search) -> Ints:
    """Return the tree of frequent itemsets."""
    top = search.job.run(lambda: planted_rows(database, search.min_count), STAGE)
    return graft(grow(fpgrowth, top, search), n_baskets=database.n_baskets)


def planted_rows(database: Database, min_count: int) -> TopLevel:
    """Return the top level as an FP-tree."""
    (table, rows), end = frequent_rows(database, min_count)
    if NODE_CELLS * (end + 1) >= 2**32:
        raise BasketryError(
            f"An FP-tree holds a billion entries at most, got {end:,}.", 'Use algorithm="eclat".'
        )
    check_memory(32 * end, "FP-tree")
    tree = np.empty(NODE_CELLS * (end + 1), np.uint32)
    plant_tree(rows, end, table, np.empty(max(MERGE_WORDS, 3 * end), np.uint64), tree)
    return TopLevel(table, tree)
