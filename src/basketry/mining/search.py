"""Choosing the search that a set of options calls for."""

from dataclasses import replace
from importlib import import_module

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints
from basketry.mining.algorithms.depth_first import Search
from basketry.mining.algorithms.eclat import search_commonest
from basketry.mining.database import Database
from basketry.mining.guard import Guard
from basketry.mining.targeted import Algorithm, choose_targeted_count, search_targeted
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
    database: Database, settings: Settings, guard: Guard, job: Job, targets: Ids | None = None
) -> tuple[Ints, Settings]:
    """Return the tree of frequent itemsets, and the settings with the count and algorithm used.

    With `targets`, the tree has only the sets that hold one of them, and the subsets of those.
    """
    if settings.algorithm == "auto":
        settings = replace(settings, algorithm=pick_algorithm(database, settings))
    search = search_for(settings, guard, job)
    if settings.threshold_chosen:
        if targets is None:
            nodes, min_count = search_commonest(database, search, DEFAULT_ITEMSETS)
            if settings.algorithm == "eclat":
                return nodes, replace(settings, min_count=min_count)
        else:
            min_count = choose_targeted_count(database, search, targets, DEFAULT_ITEMSETS)
        settings = replace(settings, min_count=min_count)
        search = search._replace(min_count=min_count)
    module = import_module(f"basketry.mining.algorithms.{settings.algorithm}")
    algorithm: Algorithm = getattr(module, f"search_{settings.algorithm}")
    if targets is None:
        return algorithm(database, search), settings
    return search_targeted(database, search, targets, algorithm), settings


def pick_algorithm(database: Database, settings: Settings) -> str:
    """Return the algorithm that should be quickest."""
    return "eclat"
