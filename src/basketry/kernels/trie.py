"""Building a tree from given sets, rather than by a search."""

from basketry.kernels.arrays import Ints, Longs, Sets
from basketry.kernels.jit import kernel
from basketry.kernels.projected_rows import scatter_hash
from basketry.kernels.tree import COUNT, ITEM, N_CHILDREN, TO_CHILDREN, find_child


@kernel
def insert_sets(sets: Sets, slots: Ints, keys: Longs, n_nodes: int, found: Ints) -> int:
    """Give each set a node in `found`, adding those that are lacking; return how many there are.

    A node's key is its parent, shifted up 32 bits, plus its item. `slots` is a hash table of
    nodes, 0 where empty.
    """
    for row in range(found.size):
        node = 0
        for place in range(sets.offsets[row + 1] - 1, sets.offsets[row] - 1, -1):
            key = (node << 32) + sets.item_ids[place]
            slot = scatter_hash(key + node * 0x2545F491, slots.size)
            while slots[slot] and keys[slots[slot]] != key:
                slot = (slot + 1) & (slots.size - 1)
            node = slots[slot]
            if node == 0:
                slots[slot] = node = n_nodes
                keys[node] = key
                n_nodes += 1
        found[row] = node
    return n_nodes


@kernel
def find_sets(nodes: Ints, sets: Sets, found: Ints) -> None:
    """Write the node of each set, or MISSING."""
    for row in range(found.size):
        node = 0
        for place in range(sets.offsets[row + 1] - 1, sets.offsets[row] - 1, -1):
            node = find_child(nodes, node, sets.item_ids[place])
        found[row] = node


@kernel
def standardise(nodes: Ints, min_count: int, stack: Ints, out: Ints) -> int:
    """Copy the nodes that reach `min_count` in the standard order, and return how many.

    Until a copy has its children, its TO_CHILDREN says which node it came from.
    """
    out[0, ITEM], out[0, COUNT], out[0, TO_CHILDREN] = nodes[0, ITEM], nodes[0, COUNT], 0
    stack[0], height, end = 0, 1, 1
    while height:
        height -= 1
        copy = stack[height]
        node, start = out[copy, TO_CHILDREN], end
        first = node + nodes[node, TO_CHILDREN]
        for child in range(first, first + nodes[node, N_CHILDREN]):
            if nodes[child, COUNT] >= min_count:
                out[end, ITEM], out[end, COUNT] = nodes[child, ITEM], nodes[child, COUNT]
                out[end, TO_CHILDREN] = child
                end += 1
        out[copy, N_CHILDREN], out[copy, TO_CHILDREN] = end - start, start - copy
        for child in range(end - 1, start - 1, -1):
            stack[height] = child
            height += 1
    return end
