"""The itemset tree, which every search fills.

A tree is an int32 array with one row a node. Node 0 is the empty set. Every other node is its
parent's set plus one item, whose id is lower (a commoner item) than any in that set. A node's
children stand side by side, by rising item id, somewhere after it.

In the standard order, a node's children are followed by all that lies below the first of them,
then all that lies below the second, and so on. Every set then comes after its subsets, and
because positions are relative, a branch can be copied or moved as one block.
"""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Longs
from basketry.kernels.jit import step

# The columns of a node. Its first child is `TO_CHILDREN` rows further on.
ITEM, COUNT, N_CHILDREN, TO_CHILDREN = range(4)
NODE_WIDTH = 4
MISSING = -1


class Lattice(NamedTuple):
    """A tree with each set spelled out and linked to the sets that lack one of its items.

    Node `i` holds `item_ids[offsets[i]:offsets[i + 1]]`, rising. `without` runs beside `item_ids`:
    it gives the node for the same set less that item, or MISSING if the tree has none. Both have
    `SLACK`, as `without_counts` has.
    """

    nodes: Ints
    #: `nodes[:, COUNT]`, side by side.
    counts: Ints
    offsets: Longs
    item_ids: Ids
    without: Ints
    #: The count of each node in `without`, or 0. Side by side, they can be compared all at once.
    without_counts: Ints


class RuleNodes(NamedTuple):
    """Rules as nodes of a lattice: both sides together, and each side."""

    whole: Ints
    antecedent: Ints
    consequent: Ints


@step
def rule_at(rules: RuleNodes, row: int) -> tuple[Any, Any, Any]:
    """Return the three nodes of a rule, unsigned so that they are quick to index with."""
    place = np.uint64(row)
    return (
        np.uint32(rules.whole[place]),
        np.uint32(rules.antecedent[place]),
        np.uint32(rules.consequent[place]),
    )


@step
def seek(nodes: Ints, low: int, high: int, item_id: int) -> int:
    """Return the first of the siblings `low` to `high` whose item is `item_id` or later."""
    while low < high:
        middle = (low + high) >> 1
        is_before = nodes[np.uint32(middle), ITEM] < item_id
        low, high = middle + 1 if is_before else low, high if is_before else middle
    return low


@step
def find_child(nodes: Ints, parent: int, item_id: int) -> int:
    """Return the node that adds `item_id`, lower than all its items, to `parent`; or MISSING."""
    if parent == MISSING:
        return MISSING
    first = parent + nodes[parent, TO_CHILDREN]
    end = first + nodes[parent, N_CHILDREN]
    child = seek(nodes, first, end, item_id)
    return child if child < end and nodes[child, ITEM] == item_id else MISSING
