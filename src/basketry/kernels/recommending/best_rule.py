"""The best offers for baskets, from a tree of antecedents.

An *offer* is an item with the rule behind it. Offers are numbered from the best down.
"""

from typing import NamedTuple

from basketry.kernels.arrays import Flags, Ids, Ints, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.tree import ITEM, N_CHILDREN, TO_CHILDREN, seek

NO_OFFER = 2**31 - 1


class OfferTree(NamedTuple):
    """Each antecedent as a node, with its offers."""

    nodes: Ints
    #: The offers of node `i` are `offers[offsets[i]:offsets[i + 1]]`, rising, of these `item_ids`.
    offsets: Longs
    offers: Ints
    item_ids: Ids
    #: The best offer at or below each node.
    best_below: Ints


class OfferSpace(NamedTuple):
    """One thread's memory."""

    #: A flag for each item id, all false between baskets.
    is_held: Flags
    #: The group of each item, and a flag for each group. Nothing in a held group is offered.
    groups: Ids
    is_group_held: Flags
    #: Room for every node.
    stack: Ints
    #: The item of each offer that is kept so far.
    kept_items: Ids


@kernel
def pass_best_up(nodes: Ints, best_below: Ints) -> None:
    """Turn the best offer at each node into the best at or below it."""
    for node in range(len(nodes) - 1, -1, -1):
        first = node + nodes[node, TO_CHILDREN]
        for child in range(first, first + nodes[node, N_CHILDREN]):
            best_below[node] = min(best_below[node], best_below[child])


@kernel
def find_offers(tree: OfferTree, baskets: Sets, space: OfferSpace, out: Ints) -> None:
    """Write each basket's best offers, at most one an item. `out` comes filled with NO_OFFER."""
    for row in range(len(out)):
        basket, kept = baskets.item_ids[baskets.offsets[row] : baskets.offsets[row + 1]], out[row]
        for item_id in basket:
            space.is_held[item_id] = space.is_group_held[space.groups[item_id]] = True
        n_waiting = _push_children(tree, 0, basket, space, 0, NO_OFFER)
        while n_waiting:
            n_waiting -= 1
            node = space.stack[n_waiting]
            if tree.best_below[node] < kept[-1]:
                _take_offers(tree, node, space, kept)
                n_waiting = _push_children(tree, node, basket, space, n_waiting, kept[-1])
        # The empty antecedent has the best-sellers.
        _take_offers(tree, 0, space, kept)
        for item_id in basket:
            space.is_held[item_id] = space.is_group_held[space.groups[item_id]] = False


@step
def _push_children(
    tree: OfferTree, node: int, basket: Ids, space: OfferSpace, n_waiting: int, to_beat: int
) -> int:
    """Stack the children whose item is in the basket. Scan the children, or else the basket."""
    first = node + tree.nodes[node, TO_CHILDREN]
    end = first + tree.nodes[node, N_CHILDREN]
    if end - first <= 8 * basket.size:
        for child in range(first, end):
            if space.is_held[tree.nodes[child, ITEM]] and tree.best_below[child] < to_beat:
                space.stack[n_waiting] = child
                n_waiting += 1
        return n_waiting
    for item_id in basket:
        child = seek(tree.nodes, first, end, item_id)
        if child < end and tree.nodes[child, ITEM] == item_id:
            space.stack[n_waiting] = child
            n_waiting += 1
    return n_waiting


@step
def _take_offers(tree: OfferTree, node: int, space: OfferSpace, kept: Ints) -> None:
    items = space.kept_items
    for entry in range(tree.offsets[node], tree.offsets[node + 1]):
        offer, item_id = tree.offers[entry], tree.item_ids[entry]
        if offer >= kept[-1]:
            return
        if space.is_group_held[space.groups[item_id]]:
            continue
        # The offer displaces that of the same item, or else takes a free place or the last.
        place = 0
        while place < kept.size - 1 and kept[place] != NO_OFFER and items[place] != item_id:
            place += 1
        if offer < kept[place]:
            while place and kept[place - 1] > offer:
                kept[place], items[place] = kept[place - 1], items[place - 1]
                place -= 1
            kept[place], items[place] = offer, item_id
