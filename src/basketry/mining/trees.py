"""Putting itemset trees together, and listing their sets as a lattice."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.host.memory import allocate
from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Longs, Sets, offsets_of, with_slack
from basketry.kernels.lattice import lay_out, spell_children
from basketry.kernels.linked_pairs import Pairs
from basketry.kernels.tree import COUNT, ITEM, N_CHILDREN, NODE_WIDTH, TO_CHILDREN, Lattice
from basketry.kernels.trie import find_sets, insert_sets, standardise
from basketry.mining.guard import Guard

_NODES_PER_TASK = 1 << 14


class Branches(NamedTuple):
    """A run of root nodes, followed by all that lies below them in the standard order."""

    nodes: Ints
    n_roots: int


def bare_nodes(n_nodes: int) -> Ints:
    """Return that many blank nodes."""
    return np.zeros((n_nodes, NODE_WIDTH), np.int32)


def room_for_nodes(n_nodes: int) -> Ints:
    """Return that many nodes, still to be written."""
    return allocate(n_nodes * NODE_WIDTH, np.int32).reshape(n_nodes, NODE_WIDTH)


def graft(parts: Sequence[Branches], *, n_baskets: int) -> Ints:
    """Join runs of branches, given by rising root item, into a tree in the standard order."""
    n_roots = sum(part.n_roots for part in parts)
    empty_set = bare_nodes(1)
    empty_set[0, [COUNT, N_CHILDREN, TO_CHILDREN]] = n_baskets, n_roots, 1
    roots = [part.nodes[: part.n_roots] for part in parts]
    below = [part.nodes[part.n_roots :] for part in parts]
    nodes = room_for_nodes(1 + sum(len(part.nodes) for part in parts))
    np.concatenate([empty_set, *roots, *below], out=nodes)
    start, n_below = 1, 0
    for part in parts:
        end = start + part.n_roots
        nodes[start:end, TO_CHILDREN] += 1 + n_roots - end + n_below
        start, n_below = end, n_below + len(part.nodes) - part.n_roots
    return nodes


def adopt(nodes: Ints, parents: np.ndarray, first_parent: int, first_child: int) -> None:
    """Hang the nodes from `first_child` on under `parents`, the level from `first_parent` on."""
    end = first_child
    n_children = np.bincount(parents - first_parent, minlength=end - first_parent)
    nodes[first_parent:end, N_CHILDREN] = n_children
    starts = first_child + offsets_of(n_children)[:-1]
    nodes[first_parent:end, TO_CHILDREN] = starts - np.arange(first_parent, end)


def with_pairs(nodes: Ints, pairs: Pairs, item_counts: Longs) -> Ints:
    """Return a tree in the standard order that also has these pairs, which `nodes` lacks."""
    old_roots = nodes[1 : 1 + nodes[0, N_CHILDREN]]
    n_children = old_roots[:, N_CHILDREN]
    firsts = np.arange(1, 1 + len(old_roots)) + old_roots[:, TO_CHILDREN]
    old_pairs = np.repeat(firsts - offsets_of(n_children)[:-1], n_children)
    old_pairs += np.arange(len(old_pairs))

    # Two new levels go in front of a copy of the old tree, which supplies the deeper ones.
    items = np.flatnonzero(np.bincount(np.concatenate([old_roots[:, ITEM], *pairs[:2]])))
    top, added = bare_nodes(1 + len(items)), bare_nodes(len(pairs.counts))
    top[0, COUNT], top[1:, ITEM], top[1:, COUNT] = nodes[0, COUNT], items, item_counts[items]
    added[:, ITEM], added[:, COUNT] = pairs.commoner, pairs.counts
    second = np.concatenate([nodes.take(old_pairs, axis=0), added])
    second[: len(old_pairs), TO_CHILDREN] += old_pairs + len(second)
    rarer = np.concatenate([np.repeat(old_roots[:, ITEM], n_children), pairs.rarer])
    order = np.argsort(rarer.astype(np.int64) << 32 | second[:, ITEM], kind="stable")
    second = second.take(order, axis=0)
    second[:, TO_CHILDREN] -= np.arange(len(second))
    joined = np.concatenate([top, second, nodes])
    adopt(joined, np.zeros(len(items), np.int64), 0, 1)
    adopt(joined, 1 + np.searchsorted(items, rarer[order]), 1, len(top))
    return in_standard_order(joined)


def in_standard_order(nodes: Ints, min_count: int = 0) -> Ints:
    """Return the part of any tree that reaches `min_count`, in the standard order."""
    out = np.empty_like(nodes)
    return out[: standardise(nodes, min_count, np.empty(len(nodes), np.int32), out)]


def tree_holding(families: Sequence[Sets]) -> tuple[Ints, list[Ints]]:
    """Return the smallest tree with all these sets, uncounted, and the nodes of each family."""
    n_nodes = 1
    n_most = 1 + sum(sets.item_ids.size for sets in families)
    keys, slots = (
        np.zeros(n_most, np.int64),
        np.zeros(1 << (n_most * 5 // 4).bit_length(), np.int32),
    )
    found = [np.empty(sets.n_sets, np.int32) for sets in families]
    for sets, places in zip(families, found, strict=True):
        n_nodes = insert_sets(sets, slots, keys, n_nodes, places)
    # Sorting by parent, then item, puts siblings side by side and after their parent.
    order = np.concatenate([[0], 1 + np.argsort(keys[1:n_nodes])])
    position = np.empty(n_nodes, np.int32)
    position[order] = np.arange(n_nodes)
    n_children = np.bincount(keys[1:n_nodes] >> 32, minlength=n_nodes)
    nodes = bare_nodes(n_nodes)
    nodes[:, ITEM], nodes[:, N_CHILDREN] = keys[order] & 0xFFFFFFFF, n_children[order]
    nodes[:, TO_CHILDREN] = (1 + offsets_of(n_children)[:-1] - position)[order]
    return nodes, [position[places] for places in found]


def nodes_of(nodes: Ints, sets: Sets) -> Ints:
    """Return the node of each set, or MISSING."""
    found = np.empty(sets.n_sets, np.int32)
    find_sets(nodes, sets, found)
    return found


def build_lattice(nodes: Ints, guard: Guard, job: Job, *, linked: bool = True) -> Lattice:
    """Return the lattice of a tree in the standard order. Unless `linked`, `without` is empty."""
    counts, offsets = allocate(len(nodes), np.int32), allocate(len(nodes) + 1, np.int64)
    items = with_slack(len(nodes), np.int32)
    job.run(lambda: lay_out(nodes, items, counts, offsets))
    n_entries = int(offsets[-1])
    guard.check(len(nodes) - 1, "itemsets", n_bytes=12 * n_entries + 28 * len(nodes))
    links = (with_slack(n_entries if linked else 0, np.int32) for _ in range(2))
    lattice = Lattice(nodes, counts, offsets, with_slack(n_entries, np.uint32), *links)

    # Once the roots and their children are spelled, each branch can be done on its own.
    roots = np.arange(1, 1 + nodes[0, N_CHILDREN])
    starts = np.append(roots + nodes[roots, TO_CHILDREN], len(nodes))
    cuts = [0, *(np.flatnonzero(np.diff(starts[:-1] // _NODES_PER_TASK)) + 1).tolist(), len(roots)]

    def spell(run: tuple[int, int]) -> None:
        spell_children(lattice, items, 1 + run[0], 1 + run[1])
        spell_children(lattice, items, int(starts[run[0]]), int(starts[run[1]]))

    job.run(lambda: spell_children(lattice, items, 0, 1))
    runs = sorted(pairwise(cuts), key=lambda run: starts[run[0]] - starts[run[1]])
    job.map(spell, runs, "Listing itemsets")
    return lattice


def sets_of(lattice: Lattice) -> Sets:
    """Return the set of each node."""
    return Sets(lattice.offsets, lattice.item_ids)
