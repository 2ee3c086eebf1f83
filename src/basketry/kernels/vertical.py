"""Eclat's levels: for each item, the rows that hold it.

They are lists of rows while the data is sparse or long, and bitsets once it is dense and short.
Both `extend` and `store` return DONE, or which array was too small.
"""

import numpy as np

from basketry.kernels.arrays import Ids, Words
from basketry.kernels.bitsets import set_bit
from basketry.kernels.jit import step
from basketry.kernels.machine import choose, intersect_weighted, intersect_words, popcount
from basketry.kernels.projected_rows import (
    HEADER,
    LOOKAHEAD,
    at,
    count_entries,
    gather_rows,
    list_occurrences,
    project_rows,
    tally_weighted,
)
from basketry.kernels.short_rows import (
    MOST_ENTRIES,
    ShortRows,
    count_words,
    is_worth_merging,
    merge_rows,
    pack_rows,
    short_rows_in,
    transpose_rows,
    unpack_rows,
    words_for,
)
from basketry.kernels.workspace import (
    DONE,
    FULL_CELLS,
    FULL_WORDS,
    NONE,
    Record,
    Workspace,
    collect_tally,
    renumber,
    table_of,
)

# Costs, in units of the time to intersect one word.
_PER_INTERSECTION, _PER_ROW_VISIT, _PER_PAIR_IN_A_ROW = 10, 30, 4


@step
def extend(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Count the first `span` entries of a level with entry `index`, into the opened next level."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    if parent.n_words:
        return intersect_entries(work, depth, index, (0, span), min_count)
    chosen, rows = table_of(work, parent)[index], work.cells[level.cells_end :]
    level.n_scanned = gather_rows(work, depth, chosen, span, rows)
    if level.n_scanned == NONE:
        return FULL_CELLS
    if level.is_weighted:
        tally_weighted(rows[: level.n_scanned], work.tally[: span + 1])
    else:
        count_entries(rows[: level.n_scanned], work.tally[: span + 1])
    if index < span:
        # The rows in which it stood alone are gone, but they are part of its count.
        work.tally[index] = chosen.count
        set_bit(work.frequent, 0, index)
    collect_tally(work, depth, rows[: level.n_scanned], span, min_count)
    return DONE


@step
def intersect_entries(
    work: Workspace, depth: int, index: int, others: tuple[int, int], min_count: int
) -> int:
    """Do what `extend` does for a range of the entries of a level that is kept as bitsets."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    table, added = table_of(work, parent), work.entries[level.first :]
    n_added, end, n_words = level.n_entries, level.words_end, level.n_words
    if end + (others[1] - others[0]) * n_words > work.words.size:
        return FULL_WORDS
    chosen, shape, whole = table[index], (n_words, level.shifts), parent.count
    start, own_count = chosen.start, level.count
    for other in range(others[0], others[1]):
        entry, count = table[np.uint64(other)], own_count
        if entry.count == 0:
            continue
        if entry.count < whole and other != index:
            count = intersect_at(work.words, shape, start, entry.start, end)
        # Each entry is written and only a frequent one is kept, which spares a mispredicted branch.
        new = added[np.uint64(n_added)]
        new.item_id, new.count, new.source, new.start = entry.item_id, count, other, end
        n_added += count >= min_count
        end += choose(count >= min_count, n_words, 0)
    level.n_entries, level.words_end = n_added, end
    return DONE


@step
def intersect_at(words: Words, shape: tuple[int, int], left: int, right: int, out: int) -> int:
    """Intersect two bitsets into a third, each given by its start, and count the baskets.

    `shape` is their level's `n_words` and `shifts`. Up to `SLACK` words after the third are lost.
    """
    n_words, shifts = shape
    first, second, target = (
        words[np.uint64(left) :],
        words[np.uint64(right) :],
        words[np.uint64(out) :],
    )
    if shifts != NONE:
        return int(intersect_weighted(first, second, target, n_words, words[np.uint64(shifts) :]))
    if n_words == 1:
        target[0] = shared = first[0] & second[0]
        return int(popcount(shared))
    return int(intersect_words(first, second, target, n_words))


@step
def store(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Keep the baskets of the level that `extend` counted, so that it can be extended in turn."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    if parent.n_words:
        return DONE
    if level.cells_end + 2 * level.n_scanned + LOOKAHEAD + 2 > work.cells.size:
        return FULL_CELLS
    level.rows = level.cells_end
    rows = work.cells[level.rows : level.rows + level.n_scanned + 1]
    rows[level.n_scanned] = HEADER
    n_rows, n_cells = table_of(work, parent)[index].n_rows, 0
    for entry in table_of(work, level):
        n_cells += entry.count if entry.count < level.count else 0
    n_cells = min(n_cells, level.n_scanned)
    is_merged = is_worth_merging(n_cells, level.n_entries)
    if n_rows and not level.is_weighted and not is_merged:
        n_words, n_pairs = (n_rows + 63) >> 6, n_cells * (n_cells // n_rows) // 2
        if _suits_bitsets(level.n_entries, n_words, (n_cells, n_pairs), min_count):
            return _store_gathered(work, level, rows[: level.n_scanned], span, n_words)
    if level.words_end + words_for(n_rows) > work.words.size:
        return FULL_WORDS

    renumber(work, level, False)
    if is_merged or (level.is_weighted and level.n_entries <= MOST_ENTRIES):
        # The working space is at the far end, clear of the bitsets that will be written.
        room = work.words.size - words_for(n_rows)
        short = short_rows_in(work.words[room:])
        n_rows = pack_rows(rows, work.renumbered[: span + 1], short)
        renumber(work, level, True)
        n_rows = merge_rows(short, n_rows)
        n_words = count_words(short.weights[:n_rows])
        if 0 < n_words <= _most_words(min_count):
            if level.words_end + (level.n_entries + 1) * n_words > room:
                return FULL_WORDS
            _store_short(work, level, short, n_rows, n_words)
            return DONE
        end = unpack_rows(short, n_rows, rows)
    else:
        end = project_rows(rows, work.renumbered[: span + 1])
        renumber(work, level, True)
    level.cells_end = list_occurrences(
        work.cells, level.rows, level.rows + end, table_of(work, level), work.touched
    )
    return DONE


@step
def _most_words(min_count: int) -> int:
    """Deep in the search a bitset has about `min_count` bits set. Far more words are a waste."""
    return 64 + 10 * min_count


@step
def _suits_bitsets(n_entries: int, n_words: int, as_rows: tuple[int, int], min_count: int) -> bool:
    """Say whether bitsets cost less than rows, which hold so many cells and so many pairs."""
    for_rows = as_rows[0] * _PER_ROW_VISIT + as_rows[1] * _PER_PAIR_IN_A_ROW
    for_bits = n_entries * n_entries // 2 * (n_words + _PER_INTERSECTION)
    return for_bits < for_rows and n_words <= _most_words(min_count)


@step
def _store_gathered(work: Workspace, level: Record, rows: Ids, span: int, n_words: int) -> int:
    """Turn rows of weight 1, still in the parent's numbering, into a bitset for each entry."""
    start = level.words_end
    level.n_words, level.shifts = n_words, NONE
    level.words_end = start + level.n_entries * n_words
    if level.words_end + span + 1 > work.words.size:
        return FULL_WORDS
    # Each block of 64 rows is set out here, a word for each of the parent's entries.
    table, block = table_of(work, level), work.words[level.words_end :]
    for index in range(table.size):
        table[index].start = start + index * n_words
        block[table[index].source] = 0
    place = 0
    for word in range(n_words):
        bit = -1
        while place < rows.size:
            cell = at(rows, place)
            bit += cell >= HEADER
            if bit == 64:
                break
            block[min(cell, np.uint32(span))] |= np.uint64(1) << np.uint64(bit)
            place += 1
        for entry in table:
            work.words[np.uint64(entry.start + word)] = block[np.uint32(entry.source)]
            block[np.uint32(entry.source)] = 0
    return DONE


@step
def _store_short(
    work: Workspace, level: Record, rows: ShortRows, n_rows: int, n_words: int
) -> None:
    """Turn rows of one word into a bitset for each entry, followed by the shift of each word."""
    start, table = level.words_end, table_of(work, level)
    end = start + table.size * n_words
    level.n_words, level.words_end = n_words, end + n_words
    transpose_rows(rows, n_rows, work.words[start:end], work.words[end : end + n_words])
    level.shifts = end if work.words[end + n_words - 1] else NONE
    for index in range(table.size):
        table[index].start = start + index * n_words
