"""Frequent itemsets as a table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.host.memory import allocate
from basketry.jobs import Job, spans, start_job
from basketry.kernels.arrays import Ints, Sets
from basketry.mining.backend import Backend, LocalBackend
from basketry.mining.categories import flag_overlapping
from basketry.mining.frequent import (
    choose_tree,
    plan_search,
)
from basketry.mining.refusals import explaining_refusals
from basketry.mining.search import Search
from basketry.mining.search.condensed import flag_generators
from basketry.mining.tables import ROWS_PER_TASK, STAGE, item_lists, sort_by_count
from basketry.mining.thresholds import budgets_for_top
from basketry.mining.trees import build_lattice, sets_of
from basketry.model.categories import Levels
from basketry.model.results import Itemsets
from basketry.model.settings import Settings
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import ItemsetOptions
from basketry.reading import as_baskets
from basketry.wording.search import why_no_itemsets


class _Found(NamedTuple):
    """Sets with their counts, and those of them that belong in the table."""

    sets: Sets
    counts: Ints
    picks: Ints
    notes: tuple[str, ...] = ()


@takes(ItemsetOptions)
def mine_itemsets(baskets: BasketsLike, options: ItemsetOptions) -> Itemsets:
    """Find the sets of items that share at least `min_count` baskets, or `min_support` of them.

    With no threshold, the count is the lowest that yields at most 100,000 itemsets.

    >>> found = mine_itemsets([["fig", "oat"], ["fig", "oat"], ["fig"]], min_count=2)
    >>> found.table.select("items", "count").rows()
    [(['fig'], 3), (['oat'], 2), (['fig', 'oat'], 2)]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job, "items"))
        return job.run(lambda: find_itemsets(backend, options, job), "Mining")


def find_itemsets(backend: Backend, options: ItemsetOptions, job: Job) -> Itemsets:
    """Do what `mine_itemsets` does, on any backend."""
    search, settings = plan_search(backend, options, job)
    search = search._replace(generators=options.kind == "generators")
    with explaining_refusals(backend, options, settings, job):
        found, settings = _find(backend, search, replace(settings, max_consequent=None))
        table = _itemset_table(found, job.run(lambda: _rank(found, settings), STAGE), backend, job)
    commonest = int(backend.item_counts.max(initial=0))
    notes = found.notes
    if not table.height and not notes:
        notes = (why_no_itemsets(backend.terms, settings, commonest),)
    return Itemsets(table=table, settings=settings, provenance=backend.provenance, notes=notes)


def _find(backend: Backend, search: Search, settings: Settings) -> tuple[_Found, Settings]:
    if settings.kind in ("closed", "maximal"):
        if settings.threshold_chosen:
            min_count = choose_tree(backend, search._replace(algorithm="eclat")).min_count
            search = search._replace(min_count=min_count)
            settings = replace(settings, min_count=min_count)
        sets, counts = backend.closed(search, maximal=settings.kind == "maximal")
        return _Found(sets, counts, _fitting(sets, settings)), replace(settings, algorithm="lcm")
    if settings.threshold_chosen:
        nodes, min_count, notes = choose_tree(backend, search)
        found = _in_tree(nodes, search, settings, backend.levels)._replace(notes=notes)
        return found, replace(settings, min_count=min_count)
    nodes = backend.frequent(search._replace(min_count=_count_for_top(backend, search, settings)))
    return _in_tree(nodes, search, settings, backend.levels), settings


def _count_for_top(backend: Backend, search: Search, settings: Settings) -> int:
    """Return the count to search at: for the `top` by count, just low enough to find them."""
    if settings.top and settings.sort in ("count", "support") and settings.kind == "all":
        for budget in budgets_for_top(settings.top, search.guard.max_results):
            nodes, min_count = backend.commonest(search, budget)
            n_found = len(_in_tree(nodes, search, settings, backend.levels).picks)
            if n_found >= settings.top or min_count == search.min_count:
                return min_count
    return search.min_count


def _in_tree(nodes: Ints, search: Search, settings: Settings, levels: Levels | None) -> _Found:
    linked = search.generators or levels is not None
    lattice = build_lattice(nodes, search.guard, search.job, linked=linked)
    picks = _fitting(sets_of(lattice), settings)
    if levels is not None:
        picks = picks[~flag_overlapping(lattice, levels)[picks]]
    if search.generators:
        picks = picks[search.job.run(lambda: flag_generators(lattice), STAGE)[picks]]
    return _Found(sets_of(lattice), lattice.counts, picks)


def _fitting(sets: Sets, settings: Settings) -> Ints:
    if settings.min_size == 1 and not settings.max_size:
        # Only a tree has the empty set, as its first.
        return np.arange(int(0 in sets.offsets[1:2]), sets.n_sets, dtype=np.int32)
    sizes = sets.sizes
    fits = sizes >= settings.min_size
    if settings.max_size:
        fits &= sizes <= settings.max_size
    return np.flatnonzero(fits).astype(np.int32)


def _rank(found: _Found, settings: Settings) -> Ints:
    picks = found.picks
    if settings.sort is not None:
        sizes = found.sets.sizes if settings.sort == "size" else None
        picks = sort_by_count(picks, found.counts, sizes)
    return picks[: settings.top]


def _itemset_table(found: _Found, picks: Ints, backend: Backend, job: Job) -> pl.DataFrame:
    (items,) = item_lists(found.sets, [picks], backend.provenance.labels, job)
    counts, supports = allocate(len(picks), np.int64), allocate(len(picks), np.float64)

    def fill(rows: slice) -> None:
        counts[rows] = found.counts.take(picks[rows])
        np.divide(counts[rows], backend.provenance.n_baskets, out=supports[rows])

    job.map(fill, spans(len(picks), ROWS_PER_TASK), STAGE)
    return pl.DataFrame({"items": items, "count": counts, "support": supports})
