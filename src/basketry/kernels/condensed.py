"""The walk that finds closed or maximal itemsets without listing the frequent ones.

This is LCM (Uno, Kiyomi and Arimura). A level's perfect items are the closure of its set. An item
that has had its turn is *done*: every set with it has been found. So a level in which a done item
is perfect holds nothing new, and one in which it is frequent is not maximal itself.
"""

from basketry.kernels.arrays import Ints
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import poll
from basketry.kernels.vertical import extend, intersect_at, store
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
        status = extend(work, depth, index, parent.n_entries, task.min_count)
        if status != DONE:
            return status
        size, n_waiting = _pass_on_roles(work, depth, index)
        if size == NONE or size > task.max_size:
            continue
        count = level.count if not task.prunes or size == level.n_entries else 0
        if n_waiting:
            status = store(work, depth, index, parent.n_entries, task.min_count)
            if status != DONE:
                return status
            if task.prunes and level.n_words:
                if level.words_end + 2 * level.n_words > work.words.size:
                    return FULL_WORDS
                count = _choose_pivot(work, level, task.min_count)
            level.turn = level.n_entries
            depth += 1
        if count:
            if end + level.n_entries + 1 > out.size:
                return FULL_OUTPUT
            end = _write_set(work, level, count, out, end)
            n_sets += 1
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
        if entry.role == _WAITING and entry.count < level.count:
            entry.role = _DONE
            return int(level.turn)
    return NONE


@step
def _is_covered(work: Workspace, depth: int, index: int) -> bool:
    """Say whether a done item is in every basket of entry `index`, before the dearer extension."""
    level = work.levels[depth]
    table = table_of(work, level)
    chosen = table[index]
    for other in table[index + 1 :]:
        if other.role == _DONE and other.count >= chosen.count:
            shared = intersect_at(work, level, chosen.start, other.start, level.words_end)
            if shared == chosen.count:
                return True
    return False


@step
def _pass_on_roles(work: Workspace, depth: int, index: int) -> tuple[int, int]:
    """Return the size of the new closure, NONE if it is not new, and how many items wait."""
    parents, level = table_of(work, work.levels[depth]), work.levels[depth + 1]
    size = n_waiting = 0
    for entry in table_of(work, level):
        # Roots are shared out among threads, so theirs is a fixed order: the rarer ones are done.
        is_done = parents[entry.source].role == _DONE if depth else entry.source > index
        is_done &= entry.source != index
        entry.role = _DONE if is_done else _WAITING
        if entry.count < level.count:
            n_waiting += not is_done
        elif is_done:
            return NONE, 0
        else:
            size += 1
    return size, n_waiting


@step
def _choose_pivot(work: Workspace, level: Record, min_count: int) -> int:
    """Grow one frequent set greedily; return its count if it is maximal, else 0.

    Any other maximal set has an item outside it, so only those items need a turn.
    """
    held, spare, count = NONE, level.words_end, 0
    for role in (_WAITING, _DONE):
        for entry in table_of(work, level):
            if entry.role != role or entry.count == level.count:
                continue
            if held == NONE:
                held, count, entry.role = entry.start, entry.count, _IN_PIVOT
                continue
            shared = intersect_at(work, level, held, entry.start, spare)
            if shared >= min_count:
                if role == _DONE:
                    return 0
                held, count, entry.role = spare, shared, _IN_PIVOT
                spare = 2 * level.words_end + level.n_words - spare
    return count


@step
def _write_set(work: Workspace, level: Record, count: int, out: Ints, end: int) -> int:
    for entry in table_of(work, level):
        out[end] = entry.item_id
        end += entry.count == level.count or entry.role == _IN_PIVOT
    out[end] = -count
    return end + 1
