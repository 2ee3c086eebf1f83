"""Levels kept as rows of entry numbers, which suits sparse data.

A row is a header cell, `HEADER + weight`, then its entries, rising. A bare header follows the last
row, so a scan for entries below some number needs no other test to end.
"""

from typing import Any

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets, Words
from basketry.kernels.bitsets import clear
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import prefetch
from basketry.kernels.workspace import (
    DROPPED,
    Record,
    Records,
    Workspace,
    add_to_tally,
    cells_of,
    renumber,
)

HEADER = 2**31
#: How many rows ahead to prefetch. An array of cells has this many to spare at its end.
LOOKAHEAD = 16
#: The words that `merge_equal_rows` may use.
MERGE_WORDS = 1 << 16
_WORTH_MERGING = 256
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
    end = 0
    for row in range(rows.offsets.size - 1):
        start = end
        cells[start] = HEADER + (weights[row] if weights.size else 1)
        end += 1
        for item_id in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            end = keep_entry(cells, end, renumbered[item_id])
        end = close_row(start, end)
    cells[end] = HEADER
    return end


@step
def _prefetch_row(rows: Ids, start: int) -> None:
    """Fetch the first two cache lines of a row, as even a short one often straddles them."""
    prefetch(rows, start)
    prefetch(rows, start + 15)


@step
def tally_rows(work: Workspace, depth: int, chosen: Record, span: int) -> int:
    """Tally the first `span` entries over the rows of `chosen`; return how many were met."""
    cells = cells_of(work, depth)
    rows, starts = cells[work.levels[depth].rows :], cells[chosen.start :]
    # With many rows, it is cheaper to take every entry as met than to notice each first meeting.
    meets_all = 2 * chosen.n_rows > span
    n_touched, n_scanned = span if meets_all else 0, 0
    for index in range(n_touched):
        work.touched[index] = index
    for i in range(chosen.n_rows):
        _prefetch_row(rows, starts[i + LOOKAHEAD])
        weight = at(rows, starts[i]) - HEADER
        place = starts[i] + 1
        while at(rows, place) < span:
            if meets_all:
                work.tally[at(rows, place)] += weight
            else:
                n_touched = add_to_tally(work, n_touched, at(rows, place), weight)
            place += 1
        n_scanned += place - starts[i]
    work.levels[depth + 1].n_scanned = n_scanned
    return n_touched


@step
def project_rows(work: Workspace, depth: int, chosen: Record, span: int, out: Ids) -> int:
    """Write the rows of `chosen` in terms of level `depth + 1`, and return the end."""
    cells = cells_of(work, depth)
    rows, starts = cells[work.levels[depth].rows :], cells[chosen.start :]
    renumber(work, work.levels[depth + 1], False)
    end = 0
    for i in range(chosen.n_rows):
        _prefetch_row(rows, starts[i + LOOKAHEAD])
        out[end] = at(rows, starts[i])
        place, start, end = starts[i] + 1, end, end + 1
        while at(rows, place) < span:
            end = keep_entry(out, end, work.renumbered[at(rows, place)])
            place += 1
        end = close_row(start, end)
    out[end] = HEADER
    renumber(work, work.levels[depth + 1], True)
    return end


@step
def merge_equal_rows(rows: Ids, end: int, n_entries: int, scratch: Words) -> int:
    """Fold equal rows into one heavier row, where a row fits a word; return the new end.

    A slot remembers only the last row that fell in it. A missed merge costs time, not accuracy.
    """
    if n_entries > 64 or end < _WORTH_MERGING * n_entries // 2:
        return end
    n_slots = 256
    while n_slots < end // 4 and 4 * n_slots <= MERGE_WORDS:
        n_slots *= 2
    masks, places = scratch[:n_slots], scratch[n_slots:]
    clear(masks)
    place = kept = 0
    while place < end:
        start, header, mask = kept, rows[place], np.uint64(0)
        rows[start] = header
        place, kept = place + 1, kept + 1
        while at(rows, place) < HEADER:
            mask |= np.uint64(1) << np.uint64(at(rows, place))
            rows[np.uint64(kept)] = at(rows, place)
            place, kept = place + 1, kept + 1
        slot = scatter_hash(mask ^ (mask >> np.uint64(32)), n_slots)  # type: ignore[arg-type]
        if masks[slot] == mask:
            rows[places[slot]] += header - HEADER
            kept = start
        else:
            masks[slot], places[slot] = mask, start
    rows[kept] = HEADER
    return kept


@step
def list_occurrences(cells: Ids, start: int, end: int, table: Records, cursors: Ids) -> int:
    """Follow the rows in `cells[start:end]` with a list of rows for each entry; return the end.

    Rows are too short to branch on, so headers are listed too, as one more entry, and dropped.
    """
    rows, lists, headers = cells[start:end], cells[end + 1 :], np.uint32(table.size)
    for index in range(table.size + 1):
        cursors[index] = 0
    for cell in rows:
        cursors[min(cell, headers)] += 1
    n_listed = 0
    for index in range(table.size):
        n_rows, cursors[index] = cursors[index], n_listed
        if n_rows:
            table[index].start, table[index].n_rows = end + 1 + n_listed, n_rows
        n_listed += int(n_rows)
    cursors[headers], row = n_listed, 0
    for place in range(rows.size):
        entry = min(rows[place], headers)
        row = place if entry == headers else row
        lists[cursors[entry]] = row
        cursors[entry] += 1
    return end + 1 + n_listed


@kernel
def index_rows(cells: Ids, end: int, table: Records, scratch: Words, cursors: Ids) -> None:
    """Finish level 0 from the rows in `cells[:end]`."""
    list_occurrences(cells, 0, merge_equal_rows(cells, end, table.size, scratch), table, cursors)
