"""The search that a user's options call for, on any backend."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Sets
from basketry.kernels.tree import COUNT, N_CHILDREN
from basketry.messages import Message
from basketry.mining.backend import Backend
from basketry.mining.counting import with_item
from basketry.mining.guard import Guard
from basketry.mining.search import STAGE, Search
from basketry.mining.thresholds import DEFAULT_ITEMSETS, RisingThreshold, least_count
from basketry.mining.trees import build_lattice, in_standard_order, sets_of, tree_holding
from basketry.model.settings import Settings
from basketry.options.mining import SearchOptions
from basketry.wording.search import ways_out
from basketry.wording.verdicts import describe_constant_items

UNLIMITED = 2**31
# Looking for any pair, each try searches again at this fraction of the count before.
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
    return _search_targeted(backend, search, targets)


class DefaultTree(NamedTuple):
    """The itemsets at the default threshold."""

    nodes: Ints
    min_count: int
    #: Names the items that are in every basket, if they were left out.
    notes: tuple[str, ...] = ()


def choose_tree(backend: Backend, search: Search, targets: Ids | None = None) -> DefaultTree:
    """Return what `search_tree` does at the default threshold.

    An item that is in every basket doubles the itemsets and tells nothing. So it has no say in the
    count, and is left out unless there is room to spare.
    """
    is_constant = backend.item_counts == backend.provenance.n_baskets
    if targets is not None:
        is_constant[targets] = False
    constant = np.flatnonzero(is_constant).astype(np.uint32)
    narrowed = backend.without(constant)
    if targets is None:
        nodes, min_count = narrowed.commonest(search, DEFAULT_ITEMSETS)
    else:
        min_count = _choose_targeted_count(narrowed, search, targets, DEFAULT_ITEMSETS)
    search = search._replace(min_count=min_count)
    if targets is not None or search.algorithm != "eclat":
        nodes = search_tree(narrowed, search, targets)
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


@contextmanager
def explaining_refusals(backend: Backend, settings: Settings, job: Job) -> Iterator[None]:
    """Add the cause and the ways out to a refusal that has none yet."""
    try:
        yield
    except TooManyResultsError as error:
        if error.hint:
            raise
        refusal = TooManyResultsError(error.fact, what=error.what, limit=error.limit)
    else:
        return
    # Outside the handler, the memory of the abandoned search is free again.
    cause, bounds = "", (settings.min_count, settings.max_size or UNLIMITED)
    if settings.kind == "all":
        cause = job.run(lambda: backend.describe_flood(*bounds), "Finding the cause")
    hint = Message(cause, cause and "\n", ways_out(refusal, settings))
    raise TooManyResultsError(refusal.fact, hint, what=refusal.what, limit=refusal.limit)


def _search_targeted(backend: Backend, search: Search, targets: Ids) -> Ints:
    """Return the tree of the frequent sets that hold a target, and of all their subsets.

    The sets are found among each target's own baskets, then counted in all the baskets.
    """
    if len(targets) == 1 and search.max_size >= len(backend.item_counts):
        # The target is in all its baskets, so their tree has every set both with and without it.
        (part,) = backend.holding_each(targets, search.job)
        part.item_counts[backend.item_counts == 0] = 0
        nodes = part.frequent(search)
    else:
        nodes = _unite_trees(backend, search, targets)
    backend.count_tree(nodes, search.job)
    return nodes


def _unite_trees(backend: Backend, search: Search, targets: Ids) -> Ints:
    job, inner = search.job, search._replace(max_size=search.max_size - 1)
    families: list[Sets] = []
    n_sets = n_entries = 0
    for target, part in _parts(backend, targets, search):
        companions = sets_of(build_lattice(part.frequent(inner), search.guard, job, linked=False))
        families += [companions, job.run(lambda: with_item(companions, target), STAGE)]  # noqa: B023
        n_sets, n_entries = n_sets + companions.n_sets, n_entries + companions.item_ids.size
        search.guard.check(n_sets, "itemsets", n_bytes=200 * n_sets + 24 * n_entries)
    return job.run(lambda: in_standard_order(tree_holding(families)[0]), STAGE)


def _choose_targeted_count(backend: Backend, search: Search, targets: Ids, budget: int) -> int:
    """Return the lowest count at which no more than `budget` itemsets hold a target."""
    threshold = RisingThreshold(search.min_count, budget)
    for _, part in _parts(backend, targets, search):
        inner = search._replace(min_count=threshold.min_count, max_size=search.max_size - 1)
        nodes, min_count = part.commonest(inner, budget)
        threshold.raise_to(min_count)
        # The empty set stands for the target alone.
        threshold.see(nodes[:, COUNT])
    return threshold.min_count


def _parts(backend: Backend, targets: Ids, search: Search) -> Iterator[tuple[int, Backend]]:
    """Yield each frequent target's baskets, less that target and those before it."""
    targets = targets[backend.item_counts[targets] >= search.min_count][::-1]
    left_out = np.flatnonzero(backend.item_counts == 0)
    for turn, part in enumerate(backend.holding_each(targets, search.job)):
        part.item_counts[targets[: turn + 1]] = part.item_counts[left_out] = 0
        yield int(targets[turn]), part
