"""The money paid in the baskets that hold given itemsets."""

import numpy as np

from basketry.evidence.margins import NO_WEIGHTS
from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Longs, Sets
from basketry.kernels.revenue import BLOCK, Revenue, Sales, Scratch, sum_paid
from basketry.mining.counting import rows_by_item
from basketry.mining.database import Database
from basketry.model.entries import owners_of, take_amounts

_STAGE = "Adding up revenue"
_TASKS_PER_THREAD = 8


def sum_revenue(database: Database, amounts: Floats, wholes: Sets, paid: Sets, job: Job) -> Revenue:
    """Do what `Backend.sum_revenue` does, on any block of baskets and their `amounts`."""
    n_sets, n_items = wholes.n_sets, len(database.item_counts)
    out = Revenue(np.zeros(n_sets), np.zeros(n_sets), np.zeros(n_sets, np.int64))
    if not n_sets:
        return out
    n_holding = np.bincount(wholes.item_ids)
    if n_holding.max() == n_sets:
        database, amounts = job.run(lambda: _holding(database, amounts, n_holding.argmax()), _STAGE)
    roots = wholes.item_ids[wholes.offsets[1:] - 1]
    order = job.run(lambda: np.argsort(roots, kind="stable"), _STAGE)
    by_item = job.run(lambda: rows_by_item(database, roots), _STAGE)
    weights = NO_WEIGHTS if database.weights is None else database.weights
    sales, longest = Sales(database.rows, amounts, weights, by_item), int(wholes.sizes.max())

    def add_up(some: Longs) -> None:
        n_slots = 1 + min(n_items, longest * len(some))
        scratch = Scratch(
            slot_of=np.zeros(n_items, np.uint32),
            words=np.empty(n_slots, np.uint64),
            places=np.empty((n_slots, BLOCK), np.uint32),
            stop=job.stop,
        )
        sum_paid(sales, wholes, paid, some, scratch, out)

    job.map(add_up, np.array_split(order, min(n_sets, _TASKS_PER_THREAD * job.threads)), _STAGE)
    return out


def _holding(database: Database, amounts: Floats, item_id: np.intp) -> tuple[Database, Floats]:
    """Keep only the rows with an item that is in every set, since no other row can count."""
    rows = owners_of(database.rows, np.flatnonzero(database.rows.item_ids == item_id))
    return database.take(rows), take_amounts(database.rows, amounts, rows)


def add_revenue(first: Revenue, second: Revenue) -> Revenue:
    """Join the sums of two blocks of baskets."""
    largest = np.maximum(first.largest, second.largest)
    return Revenue(first.total + second.total, largest, first.n_known + second.n_known)
