"""Spelling out the sets of a tree."""

import numpy as np

from basketry.kernels.arrays import Ints, Longs
from basketry.kernels.jit import kernel, step
from basketry.kernels.tree import COUNT, ITEM, MISSING, N_CHILDREN, TO_CHILDREN, Lattice, seek


@kernel
def lay_out(nodes: Ints, counts: Ints, offsets: Longs) -> None:
    """Fill in the counts, and the offsets at which each node's set will be spelled."""
    sizes = offsets[1:]
    offsets[0] = sizes[0] = total = 0
    for node in range(len(nodes)):
        size, first = sizes[node], node + nodes[node, TO_CHILDREN]
        for child in range(first, first + nodes[node, N_CHILDREN]):
            sizes[child] = size + 1
        counts[node] = nodes[node, COUNT]
        sizes[node] = total = total + size


@kernel
def spell_children(lattice: Lattice, start: int, end: int) -> None:
    """Spell the children of nodes `start` to `end`, and link them if there is room for links."""
    nodes, offsets = lattice.nodes, lattice.offsets
    for parent in range(start, end):
        if nodes[parent, N_CHILDREN] == 0:
            continue
        inherited = lattice.item_ids[offsets[parent] : offsets[parent + 1]]
        first = parent + nodes[parent, TO_CHILDREN]
        for child in range(first, first + nodes[parent, N_CHILDREN]):
            item_ids = lattice.item_ids[np.uint64(offsets[child]) :]
            item_ids[0] = nodes[child, ITEM]
            for i in range(inherited.size):
                item_ids[i + 1] = inherited[i]
            if lattice.without.size:
                _link(lattice, parent, child - first, inherited.size)


@step
def _link(lattice: Lattice, parent: int, rank: int, parent_size: int) -> None:
    """Link a child. Without one of its parent's items, it is a child of that link of the parent."""
    nodes = lattice.nodes
    child = np.uint64(parent + nodes[parent, TO_CHILDREN] + rank)
    item_id = nodes[child, ITEM]
    inherited = lattice.without[np.uint64(lattice.offsets[parent]) :]
    links = lattice.without[np.uint64(lattice.offsets[child]) :]
    before = lattice.without[np.uint64(lattice.offsets[child] - (parent_size + 1 if rank else 0)) :]
    links[0] = parent
    for i in range(parent_size):
        after = before[i + 1] if rank else MISSING
        links[i + 1] = _find_after(nodes, inherited[i], item_id, after)


@step
def _find_after(nodes: Ints, parent: int, item_id: int, after: int) -> int:
    """Find a child that comes after a given one. In dense data it is the very next."""
    if parent == MISSING:
        return MISSING
    first = parent + nodes[np.uint32(parent), TO_CHILDREN]
    low, high = max(first, after + 1), first + nodes[np.uint32(parent), N_CHILDREN]
    if low == high:
        return MISSING
    # Ids rise by 1 or more, so the child is no further on than its id.
    furthest = min(high - 1, max(low, low + item_id - nodes[np.uint32(low), ITEM]))
    if nodes[np.uint32(furthest), ITEM] == item_id:
        return int(furthest)
    child = seek(nodes, low, furthest, item_id)
    return child if nodes[np.uint32(child), ITEM] == item_id else MISSING
