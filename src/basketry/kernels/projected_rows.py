"""Levels kept as rows of entry numbers, which suits sparse data.

A row is a header cell, `HEADER + weight`, then its entries, rising. A bare header follows the last
row, so a scan for entries below some number needs no other test to end.
"""

from typing import Any

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.kernels.bitsets import clear
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import choose, copy_ids, ids_below, lowest_bit, prefetch
from basketry.kernels.workspace import (
    DROPPED,
    NONE,
    Record,
    Records,
    Workspace,
    cells_of,
)

HEADER = 2**31
#: How many rows ahead to prefetch. An array of cells has this many to spare at its end.
LOOKAHEAD = 32
_BLOCK = 16
_SCRAMBLE = 0x9E3779B97F4A7C15


@step
def scatter_hash(key: int, n_slots: int) -> int:
    """Return a well spread slot for `key`, where `n_slots` is a power of two up to 2**32."""
    return int(np.int64((np.uint64(key) * np.uint64(_SCRAMBLE)) >> np.uint64(32))) & (n_slots - 1)


@step
def at(cells: Ids, place: int) -> Any:
    """Return a cell, without the test for a negative index."""
    return cells[np.uint64(place)]


@step
def keep_entry(cells: Ids, end: int, index: int) -> int:
    """Append `index` at `end` unless it is DROPPED, without a branch; return the new end."""
    cells[np.uint64(end)] = index
    return end + int(index != DROPPED)


@step
def close_row(start: int, end: int) -> int:
    """Return where the next row goes. A row that holds no pair can add to no later count."""
    return end if end - start > 2 else start


@kernel
def copy_rows(rows: Sets, weights: Longs, renumbered: Ids, cells: Ids) -> int:
    """Write baskets as the rows of level 0, and return the end. No weights means 1 each."""
    # Usually the frequent items are the first ids, and keep their numbers. Those go by the block.
    n_same, n_used = 0, renumbered.size
    while n_same < n_used and renumbered[n_same] == n_same:
        n_same += 1
    while n_used and renumbered[n_used - 1] == DROPPED:
        n_used -= 1
    item_ids, end = rows.item_ids, 0
    last_block = rows.offsets[-1] - _BLOCK
    for row in range(rows.offsets.size - 1):
        start, place, stop = end, rows.offsets[row], rows.offsets[row + 1]
        cells[np.uint64(start)] = HEADER + (weights[row] if weights.size else 1)
        end, n_copied = end + 1, _BLOCK
        while n_copied == _BLOCK and place <= last_block:
            copy_ids(item_ids, place, cells, end)
            n_copied = min(lowest_bit(~ids_below(item_ids, place, n_same)), stop - place)
            place, end = place + n_copied, end + n_copied
        while (n_used > n_same or place > last_block) and place < stop:
            end = keep_entry(cells, end, renumbered[at(item_ids, place)])
            place += 1
        end = close_row(start, end)
    cells[end] = HEADER
    return end


@step
def _prefetch_row(rows: Ids, start: int) -> None:
    """Fetch three cache lines of a row, which is all that its first two blocks can touch."""
    prefetch(rows, start)
    prefetch(rows, start + _BLOCK)
    prefetch(rows, start + 2 * _BLOCK)


@step
def gather_rows(work: Workspace, depth: int, chosen: Record, span: int, out: Ids) -> int:
    """Copy the first `span` entries of the rows of `chosen`; return the end, or NONE if it is full.

    Most rows are shorter than a block, so copying takes no branch that could be mispredicted, and
    every later step is one loop over the cells. The next level is told if any weight is above 1.
    """
    cells = cells_of(work, depth)
    rows, starts = cells[work.levels[depth].rows :], cells[chosen.start :]
    end, room, headers = 0, out.size - 2 * _BLOCK, np.uint32(0)
    for i in range(chosen.n_rows):
        _prefetch_row(rows, starts[i + LOOKAHEAD])
        place, n_copied = starts[i] + 1, _BLOCK
        if end > room:
            return NONE
        out[np.uint64(end)] = header = rows[starts[i]]
        end, headers = end + 1, headers | header
        while n_copied == _BLOCK:
            if end > room:
                return NONE
            copy_ids(rows, place, out, end)
            n_copied = lowest_bit(~ids_below(rows, place, span))
            place, end = place + _BLOCK, end + n_copied
    work.levels[depth + 1].is_weighted = headers > HEADER + 1
    return end


@step
def tally_weighted(rows: Ids, tally: Ids) -> None:
    """Do what `count_entries` does, for rows that may stand for several baskets."""
    weight, headers = 0, np.uint32(tally.size - 1)
    for cell in rows:
        weight = choose(cell >= HEADER, cell - HEADER, weight)
        tally[min(cell, headers)] += weight


@step
def drop_entries(rows: Ids, renumbered: Ids) -> int:
    """Renumber the cells in place, without the dropped entries, and return how many are left."""
    n_kept, headers = 0, np.uint32(renumbered.size - 1)
    for cell in rows:
        n_kept = keep_entry(
            rows, n_kept, choose(cell >= HEADER, cell, renumbered[min(cell, headers)])
        )
    return n_kept


@step
def project_rows(rows: Ids, renumbered: Ids) -> int:
    """Renumber the rows in place, without dropped entries or rows that hold no pair.

    A header must end `rows`, and `renumbered` has a last cell for the headers.
    """
    end = start = 0
    for cell in rows[: drop_entries(rows, renumbered)]:
        is_header = cell >= HEADER
        end = choose(is_header & (end - start <= 2), start, end)
        start = choose(is_header, end, start)
        rows[np.uint64(end)] = cell
        end += 1
    return end - 1


@step
def list_occurrences(cells: Ids, start: int, end: int, table: Records, cursors: Ids) -> int:
    """Follow the rows in `cells[start:end]` with a list of rows for each entry; return the end."""
    cursors = cursors[: table.size + 1]
    clear(cursors)
    count_entries(cells[start:end], cursors)
    n_listed = 0
    for index in range(table.size):
        n_rows, cursors[index] = cursors[index], n_listed
        if n_rows:
            table[index].start, table[index].n_rows = end + 1 + n_listed, n_rows
        n_listed += int(n_rows)
    cursors[table.size] = n_listed
    _list_rows(cells[start:end], 0, cursors, cells[end + 1 :])
    return end + 1 + n_listed


@kernel
def count_entries(rows: Ids, counts: Ids) -> None:
    """Count each entry's rows. Rows are too short to branch on, so headers count as one more."""
    headers = np.uint32(counts.size - 1)
    for cell in rows:
        counts[min(cell, headers)] += 1


@step
def _list_rows(rows: Ids, first: int, cursors: Ids, lists: Ids) -> None:
    """Write where each row starts, counting from `first`, at the cursor of each of its entries."""
    headers, row = np.uint32(cursors.size - 1), 0
    for place in range(rows.size):
        entry = min(rows[place], headers)
        row = choose(entry == headers, first + place, row)
        lists[cursors[entry]] = row
        cursors[entry] += 1


@kernel
def fill_lists(rows: Ids, first: int, cursors: Ids, lists: Ids) -> None:
    """List the rows of a run of level 0, which starts at cell `first`."""
    _list_rows(rows, first, cursors, lists)
