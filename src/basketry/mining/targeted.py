"""Searching only the baskets that hold certain items."""

from collections.abc import Iterator

from basketry.kernels.arrays import Ids, Ints, Sets
from basketry.kernels.tree import COUNT
from basketry.mining.algorithms.depth_first import STAGE, Search
from basketry.mining.counting import with_item
from basketry.mining.lattice import sets_of, spell_out
from basketry.mining.searchable import Searchable
from basketry.mining.thresholds import RisingThreshold
from basketry.mining.trees import in_standard_order, tree_holding


def search_targeted(rows: Searchable, search: Search, targets: Ids, algorithm: str) -> Ints:
    """Return the tree of the frequent sets that hold a target, and of all their subsets.

    The sets are found among each target's own baskets, then counted in all the baskets.
    """
    if len(targets) == 1 and search.max_size >= len(rows.item_counts):
        # The target is in all its baskets, so their tree has every set both with and without it.
        (part,) = rows.holding_each(targets, search.job)
        nodes = part.frequent(search, algorithm)
    else:
        nodes = _unite_trees(rows, search, targets, algorithm)
    rows.count_tree(nodes, search.job)
    return nodes


def _unite_trees(rows: Searchable, search: Search, targets: Ids, algorithm: str) -> Ints:
    job, inner = search.job, search._replace(max_size=search.max_size - 1)
    families: list[Sets] = []
    n_sets = n_entries = 0
    for target, part in _parts(rows, targets, search):
        companions = sets_of(
            spell_out(part.frequent(inner, algorithm), search.guard, job, linked=False)
        )
        families += [companions, job.run(lambda: with_item(companions, target), STAGE)]  # noqa: B023
        n_sets, n_entries = n_sets + companions.n_sets, n_entries + companions.item_ids.size
        search.guard.check(n_sets, "itemsets", n_bytes=200 * n_sets + 24 * n_entries)
    return job.run(lambda: in_standard_order(tree_holding(families)[0]), STAGE)


def choose_targeted_count(rows: Searchable, search: Search, targets: Ids, budget: int) -> int:
    """Return the lowest count at which no more than `budget` itemsets hold a target."""
    threshold = RisingThreshold(search.min_count, budget)
    for _, part in _parts(rows, targets, search):
        inner = search._replace(min_count=threshold.min_count, max_size=search.max_size - 1)
        nodes, min_count = part.commonest(inner, budget)
        threshold.raise_to(min_count)
        # The empty set stands for the target alone.
        threshold.see(nodes[:, COUNT])
    return threshold.min_count


def _parts(rows: Searchable, targets: Ids, search: Search) -> Iterator[tuple[int, Searchable]]:
    """Yield each frequent target's baskets, less that target and those before it."""
    targets = targets[rows.item_counts[targets] >= search.min_count][::-1]
    for turn, part in enumerate(rows.holding_each(targets, search.job)):
        part.item_counts[targets[: turn + 1]] = 0
        yield int(targets[turn]), part
