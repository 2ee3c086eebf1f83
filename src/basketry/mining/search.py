"""Choosing the search that a set of options calls for."""

from dataclasses import replace

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints
from basketry.mining.algorithms.depth_first import Search
from basketry.mining.guard import Guard
from basketry.mining.searchable import Searchable
from basketry.mining.targeted import choose_targeted_count, search_targeted
from basketry.mining.thresholds import DEFAULT_ITEMSETS
from basketry.model.settings import Settings

_UNLIMITED = 2**31


def search_for(settings: Settings, guard: Guard, job: Job) -> Search:
    """Return the bounds that `settings` put on a search."""
    max_size = min(
        settings.max_size or _UNLIMITED,
        (settings.max_antecedent or _UNLIMITED) + (settings.max_consequent or _UNLIMITED),
        _UNLIMITED,
    )
    min_count = min(settings.min_count, _UNLIMITED)
    return Search(min_count, max_size, guard, job, generators=settings.kind == "generators")


def search_tree(
    rows: Searchable, settings: Settings, guard: Guard, job: Job, targets: Ids | None = None
) -> tuple[Ints, Settings]:
    """Return the tree of frequent itemsets, and the settings with the count and algorithm used.

    With `targets`, the tree has only the sets that hold one of them, and the subsets of those.
    """
    if settings.algorithm == "auto":
        # Eclat picks row lists or bitsets for each branch, and no other search measures quicker.
        settings = replace(settings, algorithm="eclat")
    search = search_for(settings, guard, job)
    if settings.threshold_chosen:
        if targets is None:
            nodes, min_count = rows.commonest(search, DEFAULT_ITEMSETS)
            if settings.algorithm == "eclat":
                return nodes, replace(settings, min_count=min_count)
        else:
            min_count = choose_targeted_count(rows, search, targets, DEFAULT_ITEMSETS)
        settings = replace(settings, min_count=min_count)
        search = search._replace(min_count=min_count)
    if targets is None:
        return rows.frequent(search, settings.algorithm), settings
    return search_targeted(rows, search, targets, settings.algorithm), settings
