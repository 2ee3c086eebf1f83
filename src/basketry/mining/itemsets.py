"""Frequent itemsets as a table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job, spans, start_job
from basketry.kernels.arrays import Ints, Sets
from basketry.mining.condensed import flag_generators
from basketry.mining.guard import MAX_RESULTS, Guard
from basketry.mining.hints import why_no_itemsets
from basketry.mining.item_lists import ROWS_PER_TASK, STAGE, item_lists
from basketry.mining.lattice import sets_of, spell_out
from basketry.mining.options import check_guard, check_search, one_of, with_count
from basketry.mining.ranking import best_first
from basketry.mining.search import search_for
from basketry.mining.sources import Source, as_source
from basketry.model.results import Itemsets
from basketry.model.settings import Settings
from basketry.progress import Progress


class _Found(NamedTuple):
    """Sets with their counts, and those of them that belong in the table."""

    sets: Sets
    counts: Ints
    picks: Ints


def mine_itemsets(
    baskets: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
    top: int | None = None,
    sort: str | None = "count",
    max_results: int = MAX_RESULTS,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Itemsets:
    """Find the sets of items that share at least `min_count` baskets, or `min_support` of them.

    With no threshold, the count is the lowest that yields at most 100,000 itemsets. `kind` is
    "all", "closed", "maximal" or "generators". `sort` is "count", "size", or None for the order of
    the search, and `top` keeps that many of the first rows. A job with more than `max_results`
    itemsets is refused.

    >>> found = mine_itemsets([["fig", "oat"], ["fig", "oat"], ["fig"]], min_count=2)
    >>> found.table.select("items", "count").rows()
    [(['fig'], 3), (['oat'], 2), (['fig', 'oat'], 2)]
    """
    settings = check_search(
        min_support=min_support,
        min_count=min_count,
        min_size=min_size,
        max_size=max_size,
        kind=kind,
        algorithm=algorithm,
        top=top,
    )
    sort = one_of("sort", sort, ("count", "support", "size", "none"))
    settings = replace(settings, max_consequent=None, sort=None if sort == "none" else sort)
    guard = check_guard(max_results)
    with start_job(threads, progress) as job:
        source = as_source(baskets, job)
        settings = with_count(settings, n_baskets=source.n_baskets)
        with source.explaining_refusals(settings, job, for_rules=False):
            found, settings = _find(source, settings, guard, job)
            picks = job.run(lambda: _rank(found, settings), STAGE)
            (items,) = item_lists(found.sets, [picks], source.labels, job)
            counts, supports = np.empty(len(picks), np.int64), np.empty(len(picks))

            def fill(rows: slice) -> None:
                counts[rows] = found.counts.take(picks[rows])
                np.divide(counts[rows], source.n_baskets, out=supports[rows])

            job.map(fill, spans(len(picks), ROWS_PER_TASK), STAGE)
    table = pl.DataFrame({"items": items, "count": counts, "support": supports})
    notes = () if len(picks) else (why_no_itemsets(source.item_counts, settings),)
    return Itemsets(table=table, notes=notes, **source.facts(settings))


def _find(source: Source, settings: Settings, guard: Guard, job: Job) -> tuple[_Found, Settings]:
    if settings.kind in ("closed", "maximal"):
        if settings.threshold_chosen:
            _, settings = source.search(replace(settings, algorithm="eclat"), guard, job)
        search = search_for(settings, guard, job)
        sets, counts = source.rows.closed(search, maximal=settings.kind == "maximal")
        return _Found(sets, counts, _fitting(sets, settings)), replace(settings, algorithm="lcm")
    min_count = _count_for_top(source, settings, guard, job)
    nodes, used = source.search(replace(settings, min_count=min_count), guard, job)
    settings = used if settings.threshold_chosen else replace(settings, algorithm=used.algorithm)
    return _in_tree(nodes, settings, guard, job), settings


def _count_for_top(source: Source, settings: Settings, guard: Guard, job: Job) -> int:
    """Return the count to search at: for the `top` by count, just low enough to find them."""
    is_by_count = settings.sort in ("count", "support") and settings.kind == "all"
    if settings.top and is_by_count and not settings.threshold_chosen:
        search, budget = search_for(settings, guard, job), 2 * settings.top + 1000
        while budget < guard.max_results // 16:
            nodes, min_count = source.rows.commonest(search, budget)
            n_found = len(_in_tree(nodes, settings, guard, job).picks)
            if n_found >= settings.top or min_count == search.min_count:
                return min_count
            budget *= 8
    return settings.min_count


def _in_tree(nodes: Ints, settings: Settings, guard: Guard, job: Job) -> _Found:
    lattice = spell_out(nodes, guard, job, linked=settings.kind == "generators")
    picks = _fitting(sets_of(lattice), settings)
    if settings.kind == "generators":
        picks = picks[job.run(lambda: flag_generators(lattice), STAGE)[picks]]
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
        picks = picks[best_first(found.counts[picks].astype(np.float64))]
    if settings.sort == "size":
        picks = picks[best_first(found.sets.sizes[picks].astype(np.float64))]
    return picks[: settings.top]
