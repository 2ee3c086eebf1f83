"""From a tree to its sets, spelled out."""

from itertools import pairwise

import numpy as np

from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Sets
from basketry.kernels.lattice import lay_out, spell_children
from basketry.kernels.tree import N_CHILDREN, TO_CHILDREN, Lattice
from basketry.mining.guard import Guard

_NODES_PER_TASK = 1 << 14


def spell_out(nodes: Ints, guard: Guard, job: Job, *, linked: bool = True) -> Lattice:
    """Return the lattice of a tree in the standard order. Unless `linked`, `without` is empty."""
    counts, offsets = np.empty(len(nodes), np.int32), np.empty(len(nodes) + 1, np.int64)
    job.run(lambda: lay_out(nodes, counts, offsets))
    n_entries = int(offsets[-1])
    guard.check(len(nodes) - 1, "itemsets", n_bytes=8 * n_entries + 24 * len(nodes))
    without = np.empty(n_entries if linked else 0, np.int32)
    lattice = Lattice(nodes, counts, offsets, np.empty(n_entries, np.uint32), without)

    # Once the roots and their children are spelled, each branch can be done on its own.
    roots = np.arange(1, 1 + nodes[0, N_CHILDREN])
    starts = np.append(roots + nodes[roots, TO_CHILDREN], len(nodes))
    cuts = [0, *(np.flatnonzero(np.diff(starts[:-1] // _NODES_PER_TASK)) + 1).tolist(), len(roots)]

    def spell(run: tuple[int, int]) -> None:
        spell_children(lattice, 1 + run[0], 1 + run[1])
        spell_children(lattice, int(starts[run[0]]), int(starts[run[1]]))

    job.run(lambda: spell_children(lattice, 0, 1))
    runs = sorted(pairwise(cuts), key=lambda run: starts[run[0]] - starts[run[1]])
    job.map(spell, runs, "Listing itemsets")
    return lattice


def sets_of(lattice: Lattice) -> Sets:
    """Return the set of each node."""
    return Sets(lattice.offsets, lattice.item_ids)
