"""Searching only for the itemsets that hold one of the items named."""

from collections.abc import Iterator, Sequence

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Sets
from basketry.kernels.tree import COUNT
from basketry.mining.backend import Backend, LocalBackend
from basketry.mining.counting import with_item
from basketry.mining.search import STAGE, Search
from basketry.mining.search.holding import search_holding
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import build_lattice, in_standard_order, sets_of, tree_holding

# Up to this many targets, a search of each one's own baskets is the quicker.
_FEW = 4


def targets_of(backend: Backend, sides: Sequence[Ids]) -> Ids | None:
    """Return the items that narrow the search: those of the named side that is in fewer baskets."""
    named = [item_ids for item_ids in sides if item_ids.size]
    return min(named, key=lambda item_ids: backend.item_counts[item_ids].sum(), default=None)


def search_targeted(backend: Backend, search: Search, targets: Ids) -> Ints:
    """Return the tree of the frequent sets that hold a target, and of all their subsets.

    The sets are found among the targets' own baskets, then counted in all the baskets.
    """
    if len(targets) == 1 and search.max_size >= len(backend.item_counts):
        # The target is in all its baskets, so their tree has every set both with and without it.
        (part,) = backend.holding_each(targets, search.job)
        part.item_counts[backend.item_counts == 0] = 0
        nodes = part.frequent(search)
        backend.count_tree(nodes, search.job)
        return nodes
    if isinstance(backend, LocalBackend) and _are_many(search, targets):
        return _counted(backend, search, search_holding(backend.database, search, targets)[0])
    return _counted(backend, search, _search_each(backend, search, targets))


def choose_targeted(
    backend: Backend, search: Search, targets: Ids, budget: int
) -> tuple[Ints, int]:
    """Return that tree and its count, the lowest at which at most `budget` sets hold a target."""
    if isinstance(backend, LocalBackend) and _are_many(search, targets):
        families, min_count = search_holding(backend.database, search, targets, budget)
        return _counted(backend, search, families), min_count
    threshold = RisingThreshold(search.min_count, budget)
    for _, part in _parts(backend, targets, search):
        inner = search._replace(min_count=threshold.min_count, max_size=search.max_size - 1)
        nodes, min_count = part.commonest(inner, budget)
        threshold.raise_to(min_count)
        # The empty set stands for the target alone.
        threshold.see(nodes[:, COUNT])
    search = search._replace(min_count=threshold.min_count)
    return search_targeted(backend, search, targets), search.min_count


def _are_many(search: Search, targets: Ids) -> bool:
    return len(targets) > _FEW and search.algorithm == "eclat"


def _counted(backend: Backend, search: Search, families: list[Sets]) -> Ints:
    nodes = search.job.run(lambda: in_standard_order(tree_holding(families)[0]), STAGE)
    backend.count_tree(nodes, search.job)
    return nodes


def _search_each(backend: Backend, search: Search, targets: Ids) -> list[Sets]:
    job, inner = search.job, search._replace(max_size=search.max_size - 1)
    families: list[Sets] = []
    n_sets = n_entries = 0
    for target, part in _parts(backend, targets, search):
        companions = sets_of(build_lattice(part.frequent(inner), search.guard, job, linked=False))
        families += [companions, job.run(lambda: with_item(companions, target), STAGE)]  # noqa: B023
        n_sets, n_entries = n_sets + companions.n_sets, n_entries + companions.item_ids.size
        search.guard.check(n_sets, "itemsets", n_bytes=200 * n_sets + 24 * n_entries)
    return families


def _parts(backend: Backend, targets: Ids, search: Search) -> Iterator[tuple[int, Backend]]:
    """Yield each frequent target's baskets, less that target and those before it."""
    targets = targets[backend.item_counts[targets] >= search.min_count][::-1]
    left_out = np.flatnonzero(backend.item_counts == 0)
    for turn, part in enumerate(backend.holding_each(targets, search.job)):
        part.item_counts[targets[: turn + 1]] = part.item_counts[left_out] = 0
        yield int(targets[turn]), part
