"""The search cut into shards by root item, as in parallel FP-growth (Li and others, 2008).

An itemset's root is its rarest item. To find the sets of some roots, a shard needs only the baskets
that hold one of them, and of each basket only the items up to the last such root.
"""

import heapq
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.kernels.arrays import Floats, Ints, Longs, Sets, offsets_of
from basketry.kernels.shards import Cuts, list_cuts
from basketry.mining.database import Database
from basketry.mining.guard import check_memory
from basketry.model.baskets import MAX_ENTRIES
from basketry.model.entries import owners_of
from basketry.spark.blocks import Block, Packed, concatenate, merge_equal
from basketry.spark.worker import Parcel

#: A shard is planned to get this many entries at most, before equal rows are merged.
SHARD_ENTRIES = 1 << 27
_RUNS_PER_SHARD = 16
_MERGE_FROM = 1 << 24
# An entry is held as it arrives, unpacked, and twice more in the search's own rows.
_BYTES_PER_ENTRY = 20
_NO_SHARD = -1


def deal_roots(loads: Floats, n_shards: int) -> list[list[range]]:
    """Cut the roots into ranges, and give each, heaviest first, to the least loaded shard.

    >>> deal_roots(np.array([1.0, 5, 2, 2]), 2)
    [[range(1, 2)], [range(0, 1), range(2, 3), range(3, 4)]]
    """
    before = np.append(0, np.cumsum(loads))
    marks = np.searchsorted(before, np.linspace(0, before[-1], _RUNS_PER_SHARD * n_shards + 1))
    heavy = np.flatnonzero(loads * _RUNS_PER_SHARD * n_shards >= before[-1])
    ends = np.unique([0, *marks, *heavy, *heavy + 1, len(loads)]).tolist()
    runs = sorted(pairwise(ends), key=lambda run: before[run[0]] - before[run[1]])
    shards: list[list[range]] = [[] for _ in range(min(n_shards, len(runs)))]
    least = [(0.0, shard) for shard in range(len(shards))]
    for start, end in runs:
        load, shard = least[0]
        shards[shard].append(range(start, end))
        heapq.heapreplace(least, (load + before[end] - before[start], shard))
    return [sorted(runs, key=lambda run: run.start) for runs in shards]


class Sharding(NamedTuple):
    """Which shard searches which roots. Root `r` is the `r`th of the frequent items."""

    runs: list[list[range]]
    #: The count of each item in all the baskets.
    item_counts: Longs
    n_baskets: int
    min_count: int
    #: Whether a shard needs the rarer items too, as it does to tell if a set is closed.
    is_whole: bool

    def cut(self, blocks: Iterable[Block]) -> Iterator[Parcel]:
        """Yield, for each block of baskets, the rows that each shard needs."""
        shard_of, n_shards = self._shard_of(), len(self.runs)
        is_frequent = shard_of != _NO_SHARD
        for turn, block in enumerate(blocks):
            rows, weights = block.packed.rows(), block.weights
            rows = rows if is_frequent.all() else rows.keep(is_frequent[rows.item_ids])

            def walk(places: Longs, out: Cuts, rows: Sets = rows) -> Longs:
                list_cuts(rows, shard_of, self.is_whole, np.full(n_shards, -1), places, out)
                return places

            bounds = offsets_of(walk(np.zeros(n_shards, np.int64), _room_for(0)))
            walk(bounds.copy(), cuts := _room_for(bounds[-1]))
            for shard, (start, end) in enumerate(pairwise(bounds)):
                # A shard with no rows still needs a parcel, so that its task lists its roots.
                if start < end or turn == 0:
                    own = Cuts(cuts.starts[start:end], cuts.ends[start:end])
                    if weights is None:
                        yield shard, (shard, merge_equal(rows.item_ids, own))
                    else:
                        theirs = weights[owners_of(rows, own.starts)]
                        yield shard, (shard, merge_equal(rows.item_ids, own, theirs))

    def receive(self, parcels: Iterator[tuple[int, Packed]]) -> tuple[int, Database]:
        """Return the shard that these parcels are for, and its rows.

        To bound the memory, equal rows are merged each time that the number of entries doubles.
        """
        pieces, n_entries, room, shard = [], 0, _MERGE_FROM, _NO_SHARD
        for shard, piece in parcels:  # noqa: B007
            pieces.append(piece)
            n_entries += len(piece.item_ids) + len(piece.sizes)
            if n_entries > room:
                _check_room(n_entries)
                rows, weights = concatenate(pieces)
                merged = merge_equal(
                    rows.item_ids, Cuts(rows.offsets[:-1], rows.offsets[1:]), weights
                )
                pieces, n_entries = [merged], len(merged.item_ids) + len(merged.sizes)
                room = max(room, 2 * n_entries)
        _check_room(n_entries)
        return shard, Database(*concatenate(pieces), self.item_counts, self.n_baskets)

    def _shard_of(self) -> Ints:
        roots = np.flatnonzero(self.item_counts >= self.min_count)
        shard_of = np.full(len(self.item_counts), _NO_SHARD, np.int32)
        for shard, runs in enumerate(self.runs):
            for run in runs:
                shard_of[roots[run.start : run.stop]] = shard
        return shard_of


def _room_for(n_cuts: int) -> Cuts:
    return Cuts(np.empty(n_cuts, np.int64), np.empty(n_cuts, np.int64))


def _check_room(n_entries: int) -> None:
    if n_entries > MAX_ENTRIES:
        raise TooManyResultsError(f"Stopped: one shard has over {MAX_ENTRIES:,} distinct entries.")
    check_memory(_BYTES_PER_ENTRY * n_entries, "rows of one shard, on its executor,")
