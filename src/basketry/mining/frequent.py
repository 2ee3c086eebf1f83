"""The search that a user's options call for, on any backend."""

import math
from typing import NamedTuple

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints
from basketry.kernels.tree import COUNT, N_CHILDREN
from basketry.mining.backend import Backend
from basketry.mining.guard import Guard
from basketry.mining.search import Search
from basketry.mining.targeted import choose_targeted, search_targeted
from basketry.mining.thresholds import DEFAULT_ITEMSETS, least_count
from basketry.model.settings import Settings
from basketry.options.mining import RuleOptions, SearchOptions
from basketry.wording.verdicts import describe_constant_items

UNLIMITED = 2**31
# In the search for any frequent pair, each try divides the count by this.
_STEP_DOWN = 4
_PLENTY_OF_PAIRS = 1_000_000
# A set of this size has more subsets than the default threshold allows.
_DEEPEST = DEFAULT_ITEMSETS.bit_length()


def plan_search(backend: Backend, options: SearchOptions, job: Job) -> tuple[Search, Settings]:
    """Return the search, and the record of it. A count that is to be chosen is at its lowest."""
    min_count = least_count(options, n_baskets=backend.provenance.n_baskets)
    # Eclat picks row lists or bitsets for each branch, and no other search measures quicker.
    algorithm = "eclat" if options.algorithm == "auto" else options.algorithm
    least, max_size = min(min_count, UNLIMITED), min(options.max_size or UNLIMITED, UNLIMITED)
    if isinstance(options, RuleOptions):
        sides = (options.max_antecedent or UNLIMITED) + (options.max_consequent or UNLIMITED)
        max_size = min(max_size, sides)
    decided = {"algorithm": algorithm, "threshold_chosen": not options.has_threshold}
    return (
        Search(least, max_size, Guard.of(options), job, algorithm=algorithm),
        Settings.applying(options, min_count=min_count, **decided),
    )


def search_tree(backend: Backend, search: Search, targets: Ids | None = None) -> Ints:
    """Return the tree of frequent itemsets.

    With `targets`, the tree has only the sets that hold one of them, and the subsets of those.
    """
    if targets is None:
        return backend.frequent(search)
    return search_targeted(backend, search, targets)


class DefaultTree(NamedTuple):
    """The itemsets at the default threshold."""

    nodes: Ints
    min_count: int
    #: Names the items that are in every basket, if they were left out.
    notes: tuple[str, ...] = ()


def choose_tree(backend: Backend, search: Search, targets: Ids | None = None) -> DefaultTree:
    """Return what `search_tree` does at the default threshold.

    An item that is in every basket doubles the number of itemsets and adds no information. It is
    ignored when the count is chosen, and is put back only if the itemsets still fit the budget.
    """
    is_constant = backend.item_counts == backend.provenance.n_baskets
    if targets is not None:
        is_constant[targets] = False
    constant = np.flatnonzero(is_constant).astype(np.uint32)
    narrowed = backend.without(constant)
    if targets is None:
        nodes, min_count = narrowed.commonest(search, DEFAULT_ITEMSETS)
    else:
        nodes, min_count = choose_targeted(narrowed, search, targets, DEFAULT_ITEMSETS)
    search = search._replace(min_count=min_count)
    if targets is None and search.algorithm != "eclat":
        nodes = narrowed.frequent(search)
    if not constant.size or backend.provenance.n_baskets < min_count:
        return DefaultTree(nodes, min_count)
    n_copies = sum(math.comb(len(constant), n) for n in range(min(search.max_size, _DEEPEST) + 1))
    if len(nodes) * n_copies - 1 <= DEFAULT_ITEMSETS:
        return DefaultTree(search_tree(backend, search, targets), min_count)
    names = backend.provenance.labels.names.gather(constant)
    return DefaultTree(nodes, min_count, (describe_constant_items(backend.terms, names),))


def count_that_pairs_reach(backend: Backend, search: Search, targets: Ids | None) -> int:
    """Return the count of the commonest pair, or else one that many pairs reach, or else 0."""
    min_count = min(search.min_count, int(backend.item_counts.max(initial=0)) + 1)
    guard = Guard(len(backend.item_counts) + _PLENTY_OF_PAIRS)
    while min_count > 1:
        min_count = max(1, min_count // _STEP_DOWN)
        try:
            nodes = search_tree(backend, Search(min_count, 2, guard, search.job), targets)
        except TooManyResultsError:
            return min_count
        if (counts := nodes[1 + nodes[0, N_CHILDREN] :, COUNT]).size:
            return int(counts.max())
    return 0
