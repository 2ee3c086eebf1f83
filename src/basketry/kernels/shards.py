"""Cutting rows down to what a shard of the search reads, with equal rows merged."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.projected_rows import scatter_hash

_MIX = 0x100000001B3


class Cuts(NamedTuple):
    """Runs of an array of item ids: cut `i` is `item_ids[starts[i]:ends[i]]`."""

    starts: Longs
    ends: Longs


@kernel
def list_cuts(
    rows: Sets, shard_of: Ints, is_whole: bool, last_row: Longs, places: Longs, out: Cuts
) -> None:
    """Give each shard the rows that hold one of its roots, each up to the last such root.

    A cut goes to its shard's next place. If `out` is empty, the places only count the cuts. A cut
    of one item holds no pair and is left out. With `is_whole`, no row is cut short.
    """
    for row in range(rows.offsets.size - 1):
        start, stop = rows.offsets[row], rows.offsets[row + 1]
        for entry in range(stop - 1, start - 1, -1):
            shard, end = shard_of[rows.item_ids[entry]], stop if is_whole else entry + 1
            if last_row[shard] != row and end - start > 1:
                last_row[shard] = row
                if out.starts.size:
                    out.starts[places[shard]], out.ends[places[shard]] = start, end
                places[shard] += 1


@kernel
def merge_cuts(
    item_ids: Ids, cuts: Cuts, weights: Longs, slots: Ints, out: Sets, out_weights: Longs
) -> int:
    """Write each distinct cut once with its total weight, and return how many there are.

    `slots` is a blank hash table of rows, counted from 1. No weights means 1 each.
    """
    n_rows = out.offsets[0] = 0
    for cut in range(cuts.starts.size):
        items = item_ids[cuts.starts[cut] : cuts.ends[cut]]
        end, key = out.offsets[n_rows], 0
        for item_id in items:
            out.item_ids[end] = item_id
            end += 1
            key = (key + int(np.int64(item_id)) + 1) * _MIX
        slot = scatter_hash(key ^ (key >> 32), slots.size)
        while slots[slot] and not _is_row(out, slots[slot] - 1, items):
            slot = (slot + 1) & (slots.size - 1)
        if not slots[slot]:
            out_weights[n_rows] = 0
            n_rows += 1
            slots[slot], out.offsets[n_rows] = n_rows, end
        out_weights[slots[slot] - 1] += weights[cut] if weights.size else 1
    return n_rows


@step
def _is_row(rows: Sets, row: int, items: Ids) -> bool:
    held = rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]
    if held.size != items.size:
        return False
    place = 0
    while place < held.size and held[place] == items[place]:
        place += 1
    return place == held.size
