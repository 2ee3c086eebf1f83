"""What Eclat and FP-growth share: one walk for each root item, joined into a tree."""

from collections.abc import Sequence
from typing import NamedTuple

from basketry.jobs import Job
from basketry.kernels.arrays import Ints
from basketry.kernels.tree import COUNT
from basketry.mining.guard import MEMORY_ONLY, Guard
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import Branches, bare_nodes
from basketry.mining.walker import TopLevel, Walk, Walker, batch_roots

STAGE = "Searching"


class Search(NamedTuple):
    """What to look for."""

    min_count: int
    max_size: int
    guard: Guard
    job: Job
    #: Whether branches that hold no generator may be left out.
    generators: bool = False


def grow(walk: Walk, top: TopLevel, search: Search, runs: Sequence[range] = ()) -> list[Branches]:
    """Return the branch of every root, or of those in `runs`."""
    walker = Walker(walk, top, bare_nodes(0), search.guard, search.job)

    def grow_batch(roots: range) -> Branches:
        nodes, _ = walker.run(roots, search.min_count, search.max_size, search.generators)
        return Branches(nodes, len(roots))

    # Late roots have the large branches, and those are best started first.
    return search.job.map(grow_batch, (runs or batch_roots(top, search.job))[::-1], STAGE)[::-1]


def grow_rising(
    walk: Walk,
    top: TopLevel,
    search: Search,
    threshold: RisingThreshold,
    runs: Sequence[range] = (),
) -> list[Branches]:
    """Return every branch, searched to a threshold that rises as the itemsets come in.

    Early branches go below its final value. `threshold` must have seen the roots already.
    """
    # Most of what is found here is dropped again, so it does not count as results.
    walker = Walker(walk, top, bare_nodes(0), MEMORY_ONLY, search.job)

    def grow_batch(roots: range) -> Branches:
        # Room for more than the budget, so that a walk which outgrows it raises the threshold.
        room = 3 * threshold.budget + 2 * len(top.table) + 1
        nodes: Ints
        is_whole = False
        while not is_whole:
            nodes, is_whole = walker.run(roots, threshold.min_count, search.max_size, False, room)
            threshold.see(nodes[len(roots) :, COUNT], again_later=not is_whole)
        return Branches(nodes, len(roots))

    return search.job.map(grow_batch, runs or batch_roots(top, search.job), STAGE)
