"""Sharing out an item's baskets over what its buyers take in its category on other trips.

A *history* is all that one customer bought in one category.
"""

from typing import NamedTuple

from basketry.kernels.arrays import Floats, Ids, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import poll


class Histories(NamedTuple):
    """Purchases, with those of each history side by side."""

    #: Where each history starts, and where the last ends.
    offsets: Longs
    item_ids: Ids
    rows: Ids
    #: The baskets that each row stands for.
    weights: Longs
    #: For each item, the histories that hold it.
    by_item: Sets


class Switches(NamedTuple):
    """The baskets of one item that go to another, and the customers whom they come from."""

    of: Ids
    to: Ids
    baskets: Floats
    customers: Longs


class Scratch(NamedTuple):
    """One thread's memory. Each array starts as zeros, and items and histories count from 1."""

    #: For each row, the last item that was found in it.
    row_marks: Ids
    #: For each item, one past its place in the output, and the last history that added to it.
    ends: Longs
    last_history: Longs
    stop: Longs


@kernel
def share_out(
    histories: Histories, item_ids: Ids, scratch: Scratch, out: Switches, at_risk: Longs
) -> tuple[int, int]:
    """Write the switches of each item, and add its baskets that go nowhere to `at_risk[item]`.

    Stop once `out` might not hold another item's. Return how many items and switches were done.
    """
    n_switches, (offsets, holding) = 0, histories.by_item
    for turn in range(item_ids.size):
        if n_switches + scratch.ends.size > out.to.size or poll(scratch.stop, 0):
            return turn, n_switches
        item_id, first = item_ids[turn], n_switches
        for history in holding[offsets[item_id] : offsets[item_id + 1]]:
            n_own, n_others = _count_purchases(histories, history, item_id, scratch.row_marks)
            if n_others:
                each = n_own / n_others
                n_switches = _add_switches(
                    histories, history, item_id, each, scratch, out, n_switches
                )
            else:
                at_risk[item_id] += n_own
        for other in out.to[first:n_switches]:
            scratch.ends[other] = scratch.last_history[other] = 0
    return item_ids.size, n_switches


@step
def _count_purchases(
    histories: Histories, history: int, item_id: int, row_marks: Ids
) -> tuple[int, int]:
    """Mark the trips with the item. Count its baskets, and the purchases on all other trips."""
    start, end = histories.offsets[history], histories.offsets[history + 1]
    item_ids, rows = histories.item_ids[start:end], histories.rows[start:end]
    n_own = n_others = 0
    for i in range(rows.size):
        if item_ids[i] == item_id:
            row_marks[rows[i]] = item_id + 1
            n_own += histories.weights[rows[i]]
    for row in rows:
        n_others += histories.weights[row] * (row_marks[row] != item_id + 1)
    return n_own, n_others


@step
def _add_switches(
    histories: Histories,
    history: int,
    item_id: int,
    each: float,
    scratch: Scratch,
    out: Switches,
    n_switches: int,
) -> int:
    """Give `each` baskets to every purchase on a trip without the item."""
    for i in range(histories.offsets[history], histories.offsets[history + 1]):
        row, other = histories.rows[i], histories.item_ids[i]
        if scratch.row_marks[row] == item_id + 1:
            continue
        if not scratch.ends[other]:
            out.of[n_switches], out.to[n_switches] = item_id, other
            out.baskets[n_switches] = out.customers[n_switches] = 0
            n_switches += 1
            scratch.ends[other] = n_switches
        place = scratch.ends[other] - 1
        out.baskets[place] += each * histories.weights[row]
        out.customers[place] += scratch.last_history[other] != history + 1
        scratch.last_history[other] = history + 1
    return n_switches
