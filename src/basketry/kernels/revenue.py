"""Adding up what was paid in the baskets that hold each of some itemsets.

Sets that share their rarest item are done together, on 64 of that item's rows at a time. One word
then says which of those rows hold an item, and a set's rows are the bits that its words share.
"""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ids, Longs, Sets, Words
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import lowest_bit, poll

BLOCK = 64


class Sales(NamedTuple):
    """Rows with the money paid for each entry, and the rows that hold each item."""

    rows: Sets
    amounts: Floats
    #: The baskets that each row stands for; empty if each is one basket.
    weights: Longs
    by_item: Sets


class Revenue(NamedTuple):
    """What was paid, for each of some itemsets. An amount that is not known adds nothing."""

    total: Floats
    #: The most that one basket paid.
    largest: Floats
    #: The baskets in which every amount is known.
    n_known: Longs


class Scratch(NamedTuple):
    """One thread's memory. Each item in use has a slot; all the others share slot 0."""

    slot_of: Ids
    words: Words
    #: For each slot and each row of the block, the item's place in `rows.item_ids`.
    places: Ids
    stop: Longs


@kernel
def sum_paid(
    sales: Sales, wholes: Sets, paid: Sets, order: Longs, scratch: Scratch, out: Revenue
) -> None:
    """Add up, in the rows that hold each set of `wholes`, the amounts of that set of `paid`.

    `order` lists the sets to do, with those that end in the same item side by side.
    """
    start = 0
    while start < order.size:
        root, end = _rarest(wholes, order[start]), start + 1
        while end < order.size and _rarest(wholes, order[end]) == root:
            end += 1
        n_slots = _give_slots(wholes, order[start:end], scratch.slot_of)
        offsets, rows = sales.by_item
        for first in range(offsets[root], offsets[root + 1], BLOCK):
            if poll(scratch.stop, 0):
                return
            block = rows[first : min(first + BLOCK, offsets[root + 1])]
            _read_block(sales.rows, block, root, n_slots, scratch)
            for index in order[start:end]:
                shared = ~np.uint64(0)
                for item_id in wholes.item_ids[wholes.offsets[index] : wholes.offsets[index + 1]]:
                    shared &= scratch.words[scratch.slot_of[item_id]]
                if shared:
                    _add_rows(sales, block, shared, paid, index, scratch, out)
        for index in order[start:end]:
            for item_id in wholes.item_ids[wholes.offsets[index] : wholes.offsets[index + 1]]:
                scratch.slot_of[item_id] = 0
        start = end


@step
def _rarest(sets: Sets, index: int) -> int:
    return int(sets.item_ids[sets.offsets[index + 1] - 1])


@step
def _give_slots(sets: Sets, indices: Longs, slot_of: Ids) -> int:
    n_slots = 1
    for index in indices:
        for item_id in sets.item_ids[sets.offsets[index] : sets.offsets[index + 1]]:
            if slot_of[item_id] == 0:
                slot_of[item_id] = n_slots
                n_slots += 1
    return n_slots


@step
def _read_block(rows: Sets, block: Ids, root: int, n_slots: int, scratch: Scratch) -> None:
    for slot in range(n_slots):
        scratch.words[slot] = 0
    for bit in range(block.size):
        place, item_id = np.uint64(rows.offsets[block[bit]]), -1
        while item_id != root:
            item_id = rows.item_ids[place]
            slot = scratch.slot_of[np.uint32(item_id)]
            scratch.words[slot] |= np.uint64(1) << np.uint64(bit)
            scratch.places[slot, np.uint64(bit)] = place
            place += np.uint64(1)


@step
def _add_rows(
    sales: Sales,
    block: Ids,
    bits: np.uint64,
    paid: Sets,
    index: int,
    scratch: Scratch,
    out: Revenue,
) -> None:
    item_ids = paid.item_ids[paid.offsets[index] : paid.offsets[index + 1]]
    total, largest, n_known = 0.0, out.largest[index], 0
    while bits:
        bit = np.uint64(lowest_bit(bits))
        bits &= bits - np.uint64(1)
        in_basket, is_known = 0.0, True
        for item_id in item_ids:
            amount = sales.amounts[scratch.places[scratch.slot_of[item_id], bit]]
            is_known &= not math.isnan(amount)
            in_basket += 0.0 if math.isnan(amount) else amount
        weight = sales.weights[block[bit]] if sales.weights.size else 1
        total += in_basket * weight
        largest = max(largest, in_basket)
        n_known += weight * is_known
    out.total[index] += total
    out.largest[index] = largest
    out.n_known[index] += n_known
