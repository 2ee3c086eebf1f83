"""The stack of levels that a depth-first search works on.

A level is the data as seen from one itemset: a table of the items that are frequent among the
baskets holding that set, with those baskets kept in some form. An item in every one of them is
*perfect*. It extends any set without changing its count, so the baskets are stored without it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.kernels.arrays import Ids, Longs, Words
from basketry.kernels.bitsets import clear, set_bit
from basketry.kernels.jit import step, view
from basketry.kernels.machine import add_shared, ids_below, lowest_bit

#: An element of a structured array. Kernels read and write its fields as attributes.
Record = Any
Records = NDArray[np.void]

ENTRY = np.dtype(
    [
        ("item_id", np.int32),
        ("count", np.int32),  # a walk sets it to 0 to leave the item out of later levels
        ("start", np.int64),  # where its rows are kept; if perfect, the previous perfect entry
        ("n_rows", np.int32),
        ("source", np.int32),  # its place in the table of the level before
        ("role", np.int64),  # for the walk's own use
    ],
    align=True,
)
LEVEL = np.dtype(
    [
        ("count", np.int64),  # of the itemset
        ("first", np.int64),  # of its entries, in `Workspace.entries`
        ("n_entries", np.int64),
        ("last_perfect", np.int64),
        ("n_scanned", np.int64),  # cells read to count it, which bounds the cells to store it
        ("is_weighted", np.int64),  # whether any of those rows stands for several baskets
        ("rows", np.int64),  # where its rows or its FP-tree start, in `Workspace.cells`
        ("n_words", np.int64),  # in each bitset; 0 if it is not kept as bitsets
        ("shifts", np.int64),  # where the weights of those words start; NONE if each bit is 1
        ("cells_end", np.int64),
        ("words_end", np.int64),
        ("n_held", np.int64),  # in LCM, how many items of `Workspace.held` its closure has
        ("turn", np.int64),  # the next entry to extend the set by
        ("last_turn", np.int64),
        ("node", np.int64),  # where its first entry stands in the output
    ],
    align=True,
)
NONE = -1
DROPPED = 2**32 - 1

# How a walk ends. After a FULL_* the driver enlarges that array and runs the walk again.
DONE, STOPPED, OVER_LIMIT, FULL_ENTRIES, FULL_CELLS, FULL_WORDS, FULL_OUTPUT = range(7)
# The cells of `SearchTask.report`.
N_WRITTEN, N_RESULTS, N_CHARGED = range(3)
_CHARGE_EVERY = 1 << 14
# Sweeping this many tallies in blocks costs as much as going to one of them.
_ENTRIES_PER_VISIT = 16


class Workspace(NamedTuple):
    """One thread's memory. Level 0 is the whole data, whose cells all threads share."""

    levels: Records
    entries: Records
    shared_cells: Ids
    cells: Ids
    words: Words
    # One element, or bit, for each entry of a table. Between steps they are blank.
    tally: Ids
    touched: Ids
    frequent: Words
    renumbered: Ids
    #: In LCM, the items of the closure in the order of joining, and a blank bit for each item id.
    held: Ids
    item_bits: Words


class SearchTask(NamedTuple):
    """What one walk is to find, and when it must give up."""

    first_root: int
    end_root: int
    min_count: int
    max_size: int
    #: Whether to skip the branches that hold no generator or, in LCM, no maximal set.
    prunes: bool
    max_results: int
    #: The results of all threads so far, in cell 0.
    found: Longs
    stop: Longs
    report: Longs


@view
def table_of(work: Workspace, level: Record) -> Records:
    """Return the entries of a level, by rising item id."""
    return work.entries[level.first : level.first + level.n_entries]


@view
def cells_of(work: Workspace, depth: int) -> Ids:
    """Return the array that holds the rows of a level."""
    return work.cells if depth else work.shared_cells


@step
def open_level(level: Record, parent: Record, count: int) -> None:
    """Start an empty level on top of `parent`, stored in the same form."""
    level.count, level.first, level.n_entries = count, parent.first + parent.n_entries, 0
    level.last_perfect, level.turn = NONE, 0
    level.rows, level.n_words, level.shifts = parent.rows, parent.n_words, parent.shifts
    level.cells_end, level.words_end = parent.cells_end, parent.words_end


@step
def add_entry(work: Workspace, level: Record, source: int, item_id: int, count: int) -> Record:
    """Append a frequent item to a level's table."""
    entry = work.entries[level.first + level.n_entries]
    entry.item_id, entry.count, entry.source, entry.n_rows = item_id, count, source, 0
    if count == level.count:
        entry.start, level.last_perfect = level.last_perfect, level.n_entries
    level.n_entries += 1
    return entry


@step
def collect_tally(work: Workspace, depth: int, met: Ids, span: int, min_count: int) -> None:
    """Fill level `depth + 1` with what is frequent among the first `span` entries of `depth`.

    `met` holds every entry that has a tally, perhaps many times. A number past them is ignored.
    """
    parent, level = work.levels[depth], work.levels[depth + 1]
    table, tally, frequent = table_of(work, parent), work.tally, work.frequent
    tally[span] = 0
    perfect = parent.last_perfect
    while perfect != NONE:
        if perfect < span:
            tally[perfect] = level.count
            set_bit(frequent, 0, perfect)
        perfect = table[perfect].start
    is_swept = span < _ENTRIES_PER_VISIT * met.size
    if is_swept:
        for first in range(0, span, 16):
            is_frequent = ~ids_below(tally, first, min_count) & 0xFFFF
            frequent[first >> 6] |= np.uint64(is_frequent << (first & 63))
    else:
        for cell in met:
            index = min(cell, np.uint32(span))
            frequent[index >> 6] |= np.uint64(tally[index] >= min_count) << np.uint64(index & 63)
    for place in range((span + 63) >> 6):
        word = frequent[place]
        frequent[place] = 0
        while word:
            index = (place << 6) + lowest_bit(word)
            word &= word - np.uint64(1)
            if table[index].count:
                add_entry(work, level, index, table[index].item_id, int(np.int64(tally[index])))
            tally[index] = 0
    if is_swept:
        clear(tally[:span])
    else:
        for cell in met:
            tally[min(cell, np.uint32(span))] = 0


@step
def renumber(work: Workspace, level: Record, undo: bool) -> None:
    """Map the parent's entries to those that this level stores, or blank that map again."""
    table = table_of(work, level)
    for index in range(table.size):
        is_dropped = undo or table[index].count == level.count
        work.renumbered[table[index].source] = DROPPED if is_dropped else index


@step
def finish(task: SearchTask, status: int, n_results: int) -> int:
    """Add this task's results to the shared total. A task that will run again adds none."""
    n_kept = n_results if status == DONE else 0
    total = add_shared(task.found, 0, n_kept - task.report[N_CHARGED])
    return OVER_LIMIT if status == DONE and total > task.max_results else status


@step
def is_over_limit(task: SearchTask, n_results: int) -> bool:
    """Say whether there are too many results, telling the other threads of these now and then."""
    unseen = n_results - task.report[N_CHARGED]
    if unseen < _CHARGE_EVERY:
        return False
    task.report[N_CHARGED] = n_results
    return bool(add_shared(task.found, 0, unseen) > task.max_results)
