"""FP-growth's levels (Han, Pei and Yin): baskets merged by their common beginnings into a tree.

A node is four cells. Each entry of the level's table starts a chain through its nodes, and the
paths from those nodes up to the root make the conditional tree of the next level.
"""

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Words
from basketry.kernels.bitsets import clear
from basketry.kernels.frequent import walk
from basketry.kernels.jit import kernel, step
from basketry.kernels.projected_rows import HEADER, keep_entry, scatter_hash
from basketry.kernels.workspace import (
    DONE,
    FULL_CELLS,
    FULL_WORDS,
    N_WRITTEN,
    Records,
    SearchTask,
    Workspace,
    cells_of,
    collect_tally,
    finish,
    renumber,
    table_of,
)

_ENTRY, _PARENT, _WEIGHT, _NEXT = range(4)
NODE_CELLS = 4
# The root is at cell 0, which also ends every chain.
_ROOT = 0


@kernel
def fpgrowth(work: Workspace, task: SearchTask, out: Ints) -> int:
    """Walk with conditional FP-trees."""
    return finish(task, walk(_extend, _store, work, task, out), task.report[N_WRITTEN])


@kernel
def plant_tree(rows: Ids, end: int, table: Records, scratch: Words, tree: Ids) -> None:
    """Build level 0 from the rows in `rows[:end]`."""
    slots = scratch[: _slots_for(end)]
    clear(slots)
    tree[_ROOT] = NODE_CELLS
    node = weight = 0
    for cell in rows[:end]:
        if cell >= HEADER:
            node, weight = _ROOT, cell - HEADER
        else:
            node = _step_down(tree, slots, table, node, cell, weight)


@step
def _slots_for(n_nodes: int) -> int:
    n_slots = 4
    while 2 * n_slots < 3 * n_nodes:
        n_slots *= 2
    return n_slots


@step
def _step_down(
    tree: Ids, slots: Words, table: Records, parent: int, index: int, weight: int
) -> int:
    """Add `weight` to the child of `parent` for an entry, made if need be, and return the child.

    The root's first cell holds the end of the tree, and `slots` is a hash table of the nodes.
    """
    slot = scatter_hash(parent * 0x2545F491 + index, slots.size)
    while slots[slot]:
        node = int(np.int64(slots[slot]))
        if tree[node + _PARENT] == parent and tree[node + _ENTRY] == index:
            tree[node + _WEIGHT] += weight
            return node
        slot = (slot + 1) & (slots.size - 1)
    slots[slot] = node = int(np.int64(tree[_ROOT]))
    tree[_ROOT] += NODE_CELLS
    tree[node + _ENTRY], tree[node + _PARENT], tree[node + _WEIGHT] = index, parent, weight
    tree[node + _NEXT], table[index].start = table[index].start, node
    return node


@step
def _extend(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Count the items on the paths above the nodes of entry `index`."""
    parent = work.levels[depth]
    tree = cells_of(work, depth)[parent.rows :]
    n_touched = n_scanned = 0
    node = table_of(work, parent)[index].start
    while node:
        above, weight = tree[node + _PARENT], tree[node + _WEIGHT]
        while above != _ROOT:
            entry = work.touched[np.uint64(n_touched)] = tree[above + _ENTRY]
            n_touched += work.tally[entry] == 0
            work.tally[entry] += weight
            above = tree[above + _PARENT]
            n_scanned += 1
        node = tree[node + _NEXT]
    work.levels[depth + 1].n_scanned = n_scanned
    collect_tally(work, depth, work.touched[:n_touched], span, min_count)
    return DONE


@step
def _store(work: Workspace, depth: int, index: int, span: int, min_count: int) -> int:
    """Build the conditional tree from those paths, with the frequent items only."""
    parent, level = work.levels[depth], work.levels[depth + 1]
    n_most = level.n_scanned if level.n_entries > 30 else min(level.n_scanned, 1 << level.n_entries)
    if level.cells_end + (n_most + 1) * NODE_CELLS > work.cells.size:
        return FULL_CELLS
    if _slots_for(n_most) > work.words.size:
        return FULL_WORDS
    level.rows, slots = level.cells_end, work.words[: _slots_for(n_most)]
    source, tree = cells_of(work, depth)[parent.rows :], work.cells[level.rows :]
    table, path = table_of(work, level), work.touched
    clear(slots)
    tree[_ROOT] = NODE_CELLS
    for entry in table:
        if entry.count < level.count:
            entry.start = _ROOT
    renumber(work, level, False)
    node = table_of(work, parent)[index].start
    while node:
        above, length = source[node + _PARENT], 0
        while above != _ROOT:
            length = keep_entry(path, length, work.renumbered[source[above + _ENTRY]])
            above = source[above + _PARENT]
        tip = _ROOT
        for i in range(length - 1, -1, -1):
            tip = _step_down(tree, slots, table, tip, path[i], source[node + _WEIGHT])
        node = source[node + _NEXT]
    renumber(work, level, True)
    level.cells_end += tree[_ROOT]
    return DONE
