"""Spelling out the sets of a tree."""

import numpy as np

from basketry.kernels.arrays import SLACK, Ints, Longs
from basketry.kernels.bitsets import clear
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import choose, ids_below, lowest_bit
from basketry.kernels.tree import COUNT, ITEM, MISSING, N_CHILDREN, TO_CHILDREN, Lattice


@kernel
def lay_out(nodes: Ints, items: Ints, counts: Ints, offsets: Longs) -> None:
    """Copy out each node's item and count, and find the offset at which its set will be spelled."""
    # Until it is reached, the first of some siblings has their size here, and the others have 0.
    ends = offsets[1:]
    clear(ends)
    size = total = 0
    for node in range(len(nodes)):
        items[node], counts[node] = nodes[node, ITEM], nodes[node, COUNT]
        size = choose(ends[node], ends[node], size)
        ends[node] = total = total + size
        first = choose(nodes[node, N_CHILDREN], node + nodes[node, TO_CHILDREN], -1)
        offsets[np.uint64(first + 1)] = size + 1
    offsets[0] = 0


@kernel
def spell_children(lattice: Lattice, items: Ints, start: int, end: int) -> None:
    """Spell the children of nodes `start` to `end`, and link them if there is room for links.

    `items` has the item of each node, and `SLACK`.
    """
    nodes, offsets = lattice.nodes, lattice.offsets
    for parent in range(start, end):
        n_children = nodes[np.uint64(parent), N_CHILDREN]
        if n_children == 0:
            continue
        first = parent + nodes[np.uint64(parent), TO_CHILDREN]
        inherited, place = offsets[np.uint64(parent)], offsets[np.uint64(first)]
        size = offsets[np.uint64(parent + 1)] - inherited + 1
        for child in range(first, first + n_children):
            item_id = items[np.uint64(child)]
            lattice.item_ids[np.uint64(place)] = item_id
            for i in range(size - 1):
                lattice.item_ids[np.uint64(place + 1 + i)] = lattice.item_ids[
                    np.uint64(inherited + i)
                ]
                if lattice.without.size:
                    # Without one of its parent's items, it is a child of that link of the parent.
                    shorter = lattice.without[np.uint64(inherited + i)]
                    _link(lattice, place + 1 + i, _find_child(nodes, items, shorter, item_id))
            if lattice.without.size:
                _link(lattice, place, parent)
            place += size


@step
def _link(lattice: Lattice, entry: int, node: int) -> None:
    lattice.without[np.uint64(entry)] = node
    lattice.without_counts[np.uint64(entry)] = (
        0 if node == MISSING else lattice.counts[np.uint64(node)]
    )


@step
def _find_child(nodes: Ints, items: Ints, parent: int, item_id: int) -> int:
    """Do what `find_child` does, comparing the last 16 candidates at once."""
    if parent == MISSING:
        return MISSING
    low = parent + nodes[np.uint32(parent), TO_CHILDREN]
    high = low + nodes[np.uint32(parent), N_CHILDREN]
    # Ids rise by 1 or more, so the child is no further on than its id. Often it is just there.
    if high - low > SLACK:
        high = min(high, low + item_id + 1)
        low = high - 1 if items[np.uint64(high - 1)] <= item_id else low
    while high - low > SLACK:
        middle = (low + high) >> 1
        is_past = items[np.uint64(middle)] > item_id
        low, high = choose(is_past, low, middle), choose(is_past, middle, high)
    child = low + lowest_bit(~ids_below(items, low, item_id))
    return child if child < high and items[np.uint64(child)] == item_id else MISSING
