"""Closed itemsets, maximal itemsets and generators."""

from collections.abc import Sequence

import numpy as np

from basketry.host.memory import allocate
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ints, Sets, offsets_of
from basketry.kernels.condensed import lcm, split_written
from basketry.kernels.tree import MISSING, Lattice
from basketry.mining.database import Database
from basketry.mining.guard import check_memory
from basketry.mining.search import STAGE, Search
from basketry.mining.search.twins import merge_twins
from basketry.mining.search.walker import TopLevel, Walker, batch_roots, indexed_rows
from basketry.model.labels import list_column

#: The items of some sets end to end, the size of each set, and its count.
Closed = tuple[Ints, Ints, Ints]


def search_closed(database: Database, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
    """Return the closed or the maximal sets, with their counts. Some may pass `max_size`."""
    sets, counts = find_closed(database, search, maximal=maximal)
    return _in_fixed_order(sets, counts, search.job) if maximal else (sets, counts)


def find_closed(database: Database, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
    """Return what `search_closed` does, but maximal sets in any order. It needs no Polars."""
    job = search.job
    merged = job.run(lambda: merge_twins(database, search.min_count), STAGE)
    rows = merged.database if merged else database
    top = indexed_rows(rows, search.min_count, job)
    sets, counts = _joined(walk_closed(top, search, batch_roots(top, search), maximal=maximal))
    return job.run(lambda: merged.expand(sets), STAGE) if merged else sets, counts


def walk_closed(
    top: TopLevel, search: Search, runs: Sequence[range], *, maximal: bool
) -> list[Closed]:
    """Return the sets of each run of roots."""
    walker = Walker(lcm, top, np.empty(0, np.int32), search.guard, search.job)

    def search_batch(roots: range) -> Closed:
        written, _ = walker.run(roots, search.min_count, search.max_size, maximal)
        check_memory(4 * written.nbytes, "itemsets")
        n_sets = int(np.count_nonzero(written < 0))
        item_ids = allocate(len(written) - n_sets + 1, np.int32)
        sizes, counts = np.empty((2, n_sets + 1), np.int32)
        split_written(written, item_ids, sizes, counts)
        return item_ids[:-1], sizes[:-1], counts[:-1]

    return search.job.map(search_batch, runs[::-1], STAGE)[::-1]


def join_closed(parts: Sequence[Closed], job: Job, *, maximal: bool) -> tuple[Sets, Ints]:
    """Join the sets of all the runs, given by rising root."""
    sets, counts = _joined(parts)
    return _in_fixed_order(sets, counts, job) if maximal else (sets, counts)


def _joined(parts: Sequence[Closed]) -> tuple[Sets, Ints]:
    item_ids, sizes, counts = (
        np.concatenate(pieces, out=allocate(sum(map(len, pieces)), np.int32))
        for pieces in zip([np.empty(0, np.int32)] * 3, *parts, strict=True)
    )
    return Sets(offsets_of(sizes), item_ids.view(np.uint32)), counts


def _in_fixed_order(sets: Sets, counts: Ints, job: Job) -> tuple[Sets, Ints]:
    # The pivots, and so the order of finding, depend on which rows happened to be merged.
    order = job.run(lambda: list_column(*sets).arg_sort().to_numpy(), STAGE)
    return sets.take(order), counts[order]


def flag_generators(lattice: Lattice) -> Flags:
    """Flag the nodes whose every subset is commoner, in a tree that holds all the generators."""
    own_counts = np.repeat(lattice.counts, np.diff(lattice.offsets))
    spoils = (lattice.without == MISSING) | (lattice.counts[lattice.without] == own_counts)
    flags = np.ones(len(lattice.nodes), np.bool_)
    if spoils.size:
        flags[1:] = ~np.logical_or.reduceat(spoils, lattice.offsets[1:-1])
    return flags
