"""Eclat's levels: for each item, the rows that hold it.

They are lists of rows while the data is sparse or long, and bitsets once it is dense and short.
Both `extend` and `store` return DONE, or which array was too small.
"""

import numpy as np

from basketry.kernels.arrays import Ids
from basketry.kernels.bitsets import clear, intersect, intersect_weighted, set_bit
from basketry.kernels.jit import step
from basketry.kernels.machine import lowest_bit
from basketry.kernels.projected_rows import (
    HEADER,
    LOOKAHEAD,
    MERGE_WORDS,
    at,
    list_occurrences,
    merge_equal_rows,
    project_rows,
    tally_rows,
)
from basketry.kernels.workspace import (
    DONE,
    FULL_CELLS,
    FULL_WORDS,
    NONE,
    Record,
    Workspace,
    add_entry,
    add_to_tally,
    collect_tally,
    table_of,
)

# Costs, in units of the time to intersect one word.
_PER_INTERSECTION, _PER_ROW_VISIT, _PER_PAIR_IN_A_ROW = 10, 30, 4
_N_PLANES = 32


@step
def extend(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Count the first `span` entries of a level with entry `index`, into the opened next level."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    table = table_of(work, parent)
    chosen = table[index]
    if parent.n_words == 0:
        n_touched = tally_rows(work, depth, chosen, span)
        if index < span:
            # The rows in which it stood alone are gone, but they are part of its count.
            n_touched = add_to_tally(work, n_touched, index, chosen.count - work.tally[index])
        collect_tally(work, depth, n_touched, span, min_count)
        return DONE
    if level.words_end + span * level.n_words > work.words.size:
        return FULL_WORDS
    for other in range(span):
        entry = table[other]
        if entry.count == 0:
            continue
        if entry.count == parent.count or other == index:
            add_entry(work, level, other, entry.item_id, level.count)
            continue
        count = intersect_at(work, level, chosen.start, entry.start, level.words_end)
        if count >= min_count:
            added = add_entry(work, level, other, entry.item_id, count)
            if count < level.count:
                added.start = level.words_end
                level.words_end += level.n_words
    return DONE


@step
def intersect_at(work: Workspace, level: Record, left: int, right: int, out: int) -> int:
    """Intersect two of a level's bitsets into a third, each given by its start; count baskets."""
    words = work.words
    target = words[np.uint64(out) : np.uint64(out + level.n_words)]
    first, second = words[np.uint64(left) :], words[np.uint64(right) :]
    if level.shifts == NONE:
        return intersect(first, second, target)
    return intersect_weighted(first, second, words[np.uint64(level.shifts) :], target)


@step
def store(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Keep the baskets of the level that `extend` counted, so that it can be extended in turn."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    if parent.n_words:
        return DONE
    if level.cells_end + 2 * level.n_scanned + LOOKAHEAD + 2 > work.cells.size:
        return FULL_CELLS
    if level.words_end + MERGE_WORDS > work.words.size:
        return FULL_WORDS
    level.rows = level.cells_end
    rows = work.cells[level.rows :]
    end = project_rows(work, depth, table_of(work, parent)[index], span, rows)
    end = merge_equal_rows(rows, end, level.n_entries, work.words[level.words_end :])

    planes = work.touched[:_N_PLANES]
    n_rows, n_pairs = _survey(rows, end, planes)
    n_words = 0
    for n_bits in planes:
        n_words += (n_bits + 63) >> 6
    as_bits = level.n_entries * level.n_entries // 2 * (n_words + _PER_INTERSECTION)
    as_rows = (end - n_rows) * _PER_ROW_VISIT + n_pairs * _PER_PAIR_IN_A_ROW
    # Deep in the search a bitset has about `min_count` bits set. Far more words are a waste.
    if as_bits < as_rows and n_words <= 64 + 10 * min_count:
        return _store_bitsets(work, level, rows, end, n_words)
    level.cells_end = list_occurrences(
        work.cells, level.rows, level.rows + end, table_of(work, level), work.touched
    )
    return DONE


@step
def _survey(rows: Ids, end: int, planes: Ids) -> tuple[int, int]:
    """Return the number of rows and of pairs in them. Count the weights with each bit set."""
    for plane in range(_N_PLANES):
        planes[plane] = 0
    n_rows = n_pairs = n_single = length = 0
    for cell in rows[:end]:
        is_header = int(cell >= HEADER)
        n_rows += is_header
        n_pairs += length
        length = 0 if is_header else length + 1
        n_single += int(cell == HEADER + 1)
        weight = cell - HEADER if cell > HEADER + 1 else 0
        while weight:
            planes[lowest_bit(weight)] += 1
            weight &= weight - 1
    planes[0] += n_single
    return n_rows, n_pairs


@step
def _store_bitsets(work: Workspace, level: Record, rows: Ids, end: int, n_words: int) -> int:
    """Turn rows into a bitset for each entry.

    A row of weight 5 gets a bit in the words that count 1 each, and one in those that count 4.
    """
    start = level.words_end
    level.n_words, level.words_end = n_words, start + (level.n_entries + 1) * n_words
    if level.words_end > work.words.size:
        return FULL_WORDS
    words, table = work.words[start : level.words_end], table_of(work, level)
    clear(words)
    for index in range(table.size):
        if table[index].count < level.count:
            table[index].start = start + index * n_words

    next_bit, shifts, n_placed = work.touched, words[table.size * n_words :], 0
    for plane in range(_N_PLANES):
        plane_words = (next_bit[plane] + 63) >> 6
        next_bit[plane] = n_placed << 6
        for word in range(n_placed, n_placed + plane_words):
            shifts[word] = plane
        n_placed += plane_words
    level.shifts = start + table.size * n_words if shifts[n_words - 1] else NONE

    place = 0
    while place < end:
        row, weight = place, rows[place] - HEADER
        while weight:
            plane = lowest_bit(weight)
            weight &= weight - 1
            bit = int(np.int64(next_bit[plane]))
            next_bit[plane] += 1
            place = row + 1
            while at(rows, place) < HEADER:
                set_bit(words, at(rows, place) * n_words, bit)
                place += 1
    return DONE
