"""The walk that finds closed or maximal itemsets without listing the frequent ones.

This is LCM (Uno, Kiyomi and Arimura). A level's perfect items are the closure of its set. An item
that has had its turn is *done*: every set with it has been found. So a level in which a done item
is perfect holds nothing new, and one in which it is frequent is not maximal itself.
"""

import numpy as np

from basketry.kernels.arrays import SLACK, Ints
from basketry.kernels.bitsets import is_subset
from basketry.kernels.entries import sort_ids
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import choose, poll
from basketry.kernels.vertical import extend, intersect_at, intersect_entries, store
from basketry.kernels.workspace import (
    DONE,
    FULL_ENTRIES,
    FULL_OUTPUT,
    FULL_WORDS,
    N_RESULTS,
    N_WRITTEN,
    NONE,
    OVER_LIMIT,
    STOPPED,
    Record,
    SearchTask,
    Workspace,
    finish,
    is_over_limit,
    open_level,
    table_of,
)

# Roles. An item in the pivot may join a set later, but gets no turn of its own.
_WAITING, _DONE, _IN_PIVOT = range(3)
_SHORT_BITSET = 4


@kernel
def lcm(work: Workspace, task: SearchTask, out: Ints) -> int:
    """Write each set whose rarest item is one of the roots: its items, then minus its count."""
    return finish(task, _walk(work, task, out), task.report[N_RESULTS])


@step
def _walk(work: Workspace, task: SearchTask, out: Ints) -> int:
    top = work.levels[0]
    top.turn, top.last_turn = task.first_root, task.end_root
    depth = end = n_sets = 0
    while depth >= 0:
        parent, level = work.levels[depth], work.levels[depth + 1]
        index = _next_turn(work, depth)
        if index == NONE:
            depth -= 1
            continue
        if poll(task.stop, 0):
            return STOPPED
        if is_over_limit(task, n_sets):
            return OVER_LIMIT
        open_level(level, parent, table_of(work, parent)[index].count)
        if level.first + parent.n_entries > work.entries.size:
            return FULL_ENTRIES
        if level.words_end + parent.n_words > work.words.size:
            return FULL_WORDS
        if parent.n_words and _is_covered(work, depth, index):
            continue
        # With bitsets and no pivot, the done items are needed only if the set has children.
        is_lazy = parent.n_words > 0 and not task.prunes
        status = extend(
            work, depth, index, index + 1 if is_lazy else parent.n_entries, task.min_count
        )
        if status != DONE:
            return status
        n_waiting = _take_closure(work, depth, index)
        if n_waiting == NONE or level.n_held > task.max_size:
            continue
        size = level.n_held
        count = 0 if task.prunes and level.n_entries else level.count
        if n_waiting:
            if is_lazy:
                status = _pass_on_done(work, depth, index, task.min_count)
            else:
                status = store(work, depth, index, parent.n_entries, task.min_count)
            if status != DONE:
                return status
            if task.prunes and level.n_words:
                if level.words_end + 2 * level.n_words + SLACK > work.words.size:
                    return FULL_WORDS
                count, size = _choose_pivot(work, level, task.min_count)
            level.turn = n_waiting if is_lazy else level.n_entries
            depth += 1
        if count:
            if end + size + 1 > out.size:
                return FULL_OUTPUT
            sort_ids(work.held, size, work.item_bits, out[end:])
            out[end + size] = -count
            end, n_sets = end + size + 1, n_sets + 1
    task.report[N_WRITTEN], task.report[N_RESULTS] = end, n_sets
    return DONE


@step
def _next_turn(work: Workspace, depth: int) -> int:
    """Return the entry to add to a level's set next, rarest first, or NONE."""
    level = work.levels[depth]
    if depth == 0:
        level.turn += 1
        return level.turn - 1 if level.turn <= level.last_turn else NONE
    table = table_of(work, level)
    while level.turn:
        level.turn -= 1
        entry = table[level.turn]
        if entry.role == _WAITING:
            entry.role = _DONE
            return int(level.turn)
    return NONE


@step
def _is_covered(work: Workspace, depth: int, index: int) -> bool:
    """Say whether a done item is in every basket of entry `index`, before the dearer extension."""
    level = work.levels[depth]
    table = table_of(work, level)
    chosen = table[index]
    own = work.words[np.uint64(chosen.start) : np.uint64(chosen.start + level.n_words)]
    for other in table[index + 1 :]:
        may_cover = (other.role == _DONE) & (other.count >= chosen.count)
        if may_cover and is_subset(own, work.words[np.uint64(other.start) :]):
            # A bitset lacks the rows in which its item stood alone, and nothing covers those.
            shape = level.n_words, level.shifts
            n_held = intersect_at(work.words, shape, chosen.start, chosen.start, level.words_end)
            return bool(n_held == chosen.count)
    return False


@step
def _take_closure(work: Workspace, depth: int, index: int) -> int:
    """Move the new level's perfect items from its table to the closure, and give the rest roles.

    Return how many items wait, or NONE if the closure is not new.
    """
    parent, level = work.levels[depth], work.levels[depth + 1]
    parents, table = table_of(work, parent), table_of(work, level)
    n_held, n_kept, n_waiting, whole = parent.n_held, 0, 0, level.count
    for entry in table:
        item_id, count, source, start = entry.item_id, entry.count, entry.source, entry.start
        # Roots are shared out among threads, so theirs is a fixed order: the rarer ones are done.
        is_done = parents[np.uint32(source)].role == _DONE if depth else source > index
        is_done &= source != index
        is_perfect = count == whole
        if is_done & is_perfect:
            return NONE
        kept = table[np.uint64(n_kept)]
        kept.item_id, kept.count, kept.source, kept.start = item_id, count, source, start
        kept.role = choose(is_done, _DONE, _WAITING)
        work.held[np.uint64(n_held)] = item_id
        n_held, n_kept = n_held + is_perfect, n_kept + (not is_perfect)
        n_waiting += not (is_perfect | is_done)
    level.n_held, level.n_entries, level.last_perfect = n_held, n_kept, NONE
    return n_waiting


@step
def _pass_on_done(work: Workspace, depth: int, index: int, min_count: int) -> int:
    """Add the entries after `index`, which are all done, to a new level of bitsets.

    They serve only to cover a later set, and their present bitsets can do that. Short ones are
    intersected all the same, since those that turn out rare can then be dropped.
    """
    parent, level = work.levels[depth], work.levels[depth + 1]
    n_waiting, status = level.n_entries, DONE
    if parent.n_words <= _SHORT_BITSET:
        status = intersect_entries(work, depth, index, (index + 1, parent.n_entries), min_count)
    else:
        level.n_entries += parent.n_entries - index - 1
        done, added = table_of(work, parent)[index + 1 :], table_of(work, level)[n_waiting:]
        for i in range(done.size):
            added[i].start, added[i].count = done[i].start, min(done[i].count, level.count - 1)
    for entry in table_of(work, level)[n_waiting:]:
        entry.role = _DONE
    return status


@step
def _choose_pivot(work: Workspace, level: Record, min_count: int) -> tuple[int, int]:
    """Grow the closure greedily into one frequent set, and return its count and its size.

    The count is 0 unless the set is maximal. Any other maximal set has an item outside it, so only
    those items need a turn.
    """
    shared, spare, count, size = NONE, level.words_end, 0, level.n_held
    for role in (_WAITING, _DONE):
        for entry in table_of(work, level):
            if entry.role != role:
                continue
            n_shared, start = entry.count + 0, entry.start
            if shared != NONE:
                n_shared = intersect_at(
                    work.words, (level.n_words, level.shifts), shared, start, spare
                )
                if n_shared < min_count:
                    continue
                start, spare = spare, 2 * level.words_end + level.n_words + SLACK - spare
            if role == _DONE:
                return 0, size
            shared, count, entry.role = start, n_shared, _IN_PIVOT
            work.held[size] = entry.item_id
            size += 1
    return count, size


@kernel
def split_written(written: Ints, item_ids: Ints, sizes: Ints, counts: Ints) -> None:
    """Split what `lcm` wrote into items, sizes and counts. Each array has a cell to spare."""
    n_items = n_sets = start = 0
    for cell in written:
        item_ids[np.uint64(n_items)] = cell
        sizes[np.uint64(n_sets)], counts[np.uint64(n_sets)] = n_items - start, -cell
        start = choose(cell < 0, n_items, start)
        n_items, n_sets = n_items + (cell >= 0), n_sets + (cell < 0)
