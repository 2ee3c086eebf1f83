"""The frequent sets that hold any of many items, in one search.

A walk finds each set under its last item. So with those items numbered last, their branches hold
all that is wanted and nothing else.
"""

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.frequent import eclat
from basketry.mining.database import Database, rising
from basketry.mining.search import STAGE, Search
from basketry.mining.search.depth_first import grow, grow_rising
from basketry.mining.search.walker import TopLevel, batch_roots, indexed_rows
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import build_lattice, graft, in_standard_order, sets_of


def search_holding(
    database: Database, search: Search, targets: Ids, budget: int | None = None
) -> tuple[list[Sets], int]:
    """Return the frequent sets that hold a target, then each less one target, and the count used.

    With a `budget`, the count rises until no more than that many sets hold a target.
    """
    job, threshold = search.job, RisingThreshold(search.min_count, budget or 0)
    if budget:
        threshold.see(database.item_counts[targets])
    targets = targets[database.item_counts[targets] >= threshold.min_count]
    if not targets.size:
        return [], threshold.min_count
    top, item_ids = job.run(lambda: _targets_last(database, targets, threshold.min_count), STAGE)
    first = len(top.table) - len(targets)
    batches = batch_roots(top._replace(table=top.table[first:]), search)
    runs = [range(first + run.start, first + run.stop) for run in batches]
    if budget:
        parts = grow_rising(eclat, top, search, threshold, runs)
    else:
        parts = grow(eclat, top, search, runs)
    nodes: Ints = graft(parts, n_baskets=database.n_baskets)
    nodes = job.run(lambda: in_standard_order(nodes, threshold.min_count), STAGE)
    found = sets_of(build_lattice(nodes, search.guard, job, linked=False))
    n_bytes = 200 * found.n_sets + 48 * found.item_ids.size
    search.guard.check(found.n_sets - 1, "itemsets", n_bytes=n_bytes)

    is_before_last = np.ones(found.item_ids.size, np.bool_)
    is_before_last[found.offsets[2:] - 1] = False
    families = [found, found.keep(is_before_last)]
    renamed = job.map(lambda sets: rising(sets.offsets, item_ids[sets.item_ids]), families, STAGE)
    return renamed, threshold.min_count


def _targets_last(database: Database, targets: Ids, min_count: int) -> tuple[TopLevel, Longs]:
    """Return the rows that hold a target, renumbered, and the old id of each new one."""
    is_target = np.zeros(len(database.item_counts), np.bool_)
    is_target[targets] = True
    n_before = np.append(0, is_target[database.rows.item_ids].cumsum())
    part = database.take(np.flatnonzero(np.diff(n_before[database.rows.offsets])))
    is_frequent = (part.item_counts >= min_count) & (database.item_counts > 0)
    old_ids: Longs = np.concatenate([np.flatnonzero(is_frequent & ~is_target), targets])
    new_ids = np.zeros(len(is_target), np.uint32)
    new_ids[old_ids] = np.arange(len(old_ids))
    kept = part.rows.keep(is_frequent[part.rows.item_ids])
    rows = rising(kept.offsets, new_ids[kept.item_ids])
    renumbered = part._replace(rows=rows, item_counts=part.item_counts[old_ids])
    return indexed_rows(renumbered, min_count), old_ids
