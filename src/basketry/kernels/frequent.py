"""The depth-first walk that lists every frequent itemset, over either form of level."""

from collections.abc import Callable

from basketry.kernels.arrays import Ints
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import poll
from basketry.kernels.tree import COUNT, ITEM, N_CHILDREN, NODE_WIDTH, TO_CHILDREN
from basketry.kernels.vertical import extend, store
from basketry.kernels.workspace import (
    DONE,
    FULL_ENTRIES,
    FULL_OUTPUT,
    N_WRITTEN,
    OVER_LIMIT,
    STOPPED,
    Record,
    Records,
    SearchTask,
    Workspace,
    finish,
    is_over_limit,
    open_level,
    table_of,
)

LevelStep = Callable[[Workspace, int, int, int, int], int]


@kernel
def eclat(work: Workspace, task: SearchTask, out: Ints) -> int:
    """Walk with lists of rows and bitsets."""
    return finish(task, walk(extend, store, work, task, out), task.report[N_WRITTEN])


@step
def walk(extend: LevelStep, store: LevelStep, work: Workspace, task: SearchTask, out: Ints) -> int:
    """Write the roots, then their branches in the standard order, as the nodes of a tree.

    `task.prunes` leaves out the branches that plainly hold no generator.
    """
    level = work.levels[0]
    level.turn, level.last_turn, level.node = task.first_root, task.end_root, -task.first_root
    task.report[N_WRITTEN] = 0
    if task.end_root - task.first_root > len(out):
        return FULL_OUTPUT
    end = _write_nodes(work.entries[task.first_root : task.end_root], out, 0)
    depth = 0
    while depth >= 0:
        parent, level = work.levels[depth], work.levels[depth + 1]
        index = parent.turn
        if index == parent.last_turn:
            depth -= 1
            continue
        parent.turn += 1
        node = parent.node + index
        out[node, TO_CHILDREN] = end - node
        count = out[node, COUNT]
        if task.prunes and _is_idle(work, depth, index):
            table_of(work, parent)[index].count = 0
            continue
        if index == 0 or count < task.min_count or depth + 1 >= task.max_size:
            continue
        task.report[N_WRITTEN] = end
        if poll(task.stop, 0):
            return STOPPED

        # The children of a perfect item are its earlier siblings over again, with all below them.
        is_perfect = count == parent.count
        is_copy = is_perfect and depth + 1 + index <= task.max_size
        n_most = index + (end - parent.node - parent.last_turn if is_copy else 0)
        if is_over_limit(task, end + (n_most if is_copy else 0)):
            return OVER_LIMIT
        if end + n_most > len(out):
            return FULL_OUTPUT
        if is_copy:
            out[node, N_CHILDREN] = index
            end = _copy_siblings(parent, index, out, end)
            continue

        if is_perfect:
            work.levels[depth + 1] = parent
            level.turn, level.last_turn = 0, index
        else:
            open_level(level, parent, count)
            if level.first + index > work.entries.size:
                return FULL_ENTRIES
            status = extend(work, depth, index, index, task.min_count)
            if status != DONE:
                return status
            level.last_turn = level.n_entries
        out[node, N_CHILDREN], level.node = level.last_turn, end
        end = _write_nodes(table_of(work, level)[: level.last_turn], out, end)
        if level.last_turn > 1 and depth + 2 < task.max_size:
            status = DONE if is_perfect else store(work, depth, index, index, task.min_count)
            if status != DONE:
                return status
            depth += 1
    task.report[N_WRITTEN] = end
    return DONE


@step
def _is_idle(work: Workspace, depth: int, index: int) -> bool:
    """Say whether a set has the count of the set without its last item, or the one before that."""
    if depth == 0:
        return False
    entry = table_of(work, work.levels[depth])[index]
    sibling = table_of(work, work.levels[depth - 1])[entry.source]
    return bool(entry.count == work.levels[depth].count or entry.count == sibling.count)


@step
def _write_nodes(table: Records, out: Ints, end: int) -> int:
    for entry in table:
        out[end, ITEM], out[end, COUNT] = entry.item_id, entry.count
        out[end, N_CHILDREN] = out[end, TO_CHILDREN] = 0
        end += 1
    return end


@step
def _copy_siblings(level: Record, n_siblings: int, out: Ints, end: int) -> int:
    """Repeat the first nodes of a level and their branches, which are the last thing written."""
    branches = out[level.node + level.last_turn : end]
    for sibling in range(n_siblings):
        for column in range(NODE_WIDTH):
            out[end + sibling, column] = out[level.node + sibling, column]
        out[end + sibling, TO_CHILDREN] -= level.last_turn - n_siblings
    target = out[end + n_siblings :]
    for node in range(len(branches)):
        for column in range(NODE_WIDTH):
            target[node, column] = branches[node, column]
    return end + n_siblings + len(branches)
