"""The steps of building a table of millions of rows: their order, then their lists of items."""

from functools import cache
from itertools import chain
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes, Floats, Ints, Longs, Sets, Words, offsets_of
from basketry.kernels.ranking import pack_ranks, unpack_ranks
from basketry.mining.guard import check_memory
from basketry.model.labels import Labels, take

Row = TypeVar("Row", bound=np.integer)

STAGE = "Building the table"
_RANKING = "Ranking"
ROWS_PER_TASK = 1 << 16
_ROWS_PER_PAIR = 1 << 19
_NEAR = 4


def best_first(scores: Floats, tiers: Bytes | None = None, job: Job | None = None) -> Longs:
    """Return the rows by falling score, NaN last and ties as they came, within rising `tiers`.

    >>> best_first(np.array([1.0, np.nan, 3.0, 1.0, -np.inf])).tolist()
    [2, 0, 3, 4, 1]
    """
    job, scores, n_rows = job or Job(1), np.require(scores, np.float64, ["C", "W"]), len(scores)
    levels = np.empty(0, np.uint8) if tiers is None else np.require(tiers, np.uint8, ["C", "W"])
    row_mask, tasks = (1 << n_rows.bit_length()) - 1, spans(n_rows, 2 * ROWS_PER_TASK)
    packed, order = allocate(n_rows, np.uint64), allocate(n_rows, np.int64)
    is_late = allocate(n_rows, np.bool_)

    def pack(rows: slice) -> bool:
        return pack_ranks(
            scores[rows].view(np.uint64), levels[rows], rows.start, row_mask, packed[rows]
        )

    def unpack(rows: slice) -> None:
        words = packed[max(0, rows.start - 1) : rows.stop]
        unpack_ranks(words, scores, row_mask, order[rows], is_late[rows])

    def mend_near_ties() -> None:
        keys = np.unique(packed[is_late] & ~np.uint64(row_mask))
        starts, ends = (
            packed.searchsorted(keys),
            packed.searchsorted(keys | np.uint64(row_mask), "right"),
        )
        runs = np.repeat(np.arange(len(keys)), ends - starts)
        places = np.arange(len(runs)) + (starts - offsets_of(ends - starts)[:-1])[runs]
        rows = order[places]
        order[places] = rows[np.lexsort((-scores[rows], runs))]

    is_inexact = any(job.map(pack, tasks, _RANKING))
    _sort_on_threads(packed, job)
    if not is_inexact:
        job.map(
            lambda rows: np.bitwise_and(packed[rows].view(np.int64), row_mask, out=order[rows]),
            tasks,
            _RANKING,
        )
        return order
    job.map(unpack, tasks, _RANKING)
    if is_late.any():
        job.run(mend_near_ties, _RANKING)
    return order


def sort_by_count(
    picks: NDArray[Row], counts: NDArray[np.integer], sizes: NDArray[np.integer] | None = None
) -> NDArray[Row]:
    """Return `picks` with the commonest first or, given `sizes`, the largest and then those."""
    for keys in (counts, sizes):
        if keys is not None:
            picks = picks[best_first(keys[picks].astype(np.float64))]
    return picks


def _sort_on_threads(words: Words, job: Job) -> None:
    """Halve the words at their median until there is a part for each thread, and sort those."""

    def halve(part: Words) -> list[Words]:
        part.partition(middle := len(part) // 2)
        return [part[:middle], part[middle:]]

    parts = [words]
    while len(parts) < job.threads and len(parts[0]) > 2 * ROWS_PER_TASK:
        parts = list(chain.from_iterable(job.map(halve, parts, _RANKING)))
    job.map(np.ndarray.sort, parts, _RANKING)


def item_lists(sets: Sets, columns: list[Ints], labels: Labels, job: Job) -> list[pl.Series]:
    """Return, for each column of set numbers, those sets as lists of labels."""
    n_rows = sum(map(len, columns))
    row_bytes = 8 + labels.stored.itemsize * sets.item_ids.size // max(1, sets.n_sets)
    check_memory(n_rows * row_bytes, "table")

    # The parts stay as chunks, which show in the bytes of a file, so threads must not decide them.
    n_parts = 1 if len(columns[0]) < ROWS_PER_TASK else 2 + 2 * (len(columns[0]) // _ROWS_PER_PAIR)
    tasks = [part for picks in columns for part in np.array_split(picks, n_parts)]
    # A lattice starts with the empty set and the single items, of which most consequents are one.
    n_singles = _count_singles(sets.offsets[: len(labels) + 2])
    counting = cache(lambda: np.arange(len(tasks[0]) + 1))

    # Polars copies whole lists sooner than it labels their items, but only from nearby.
    is_copied = len(columns[0]) > max(sets.n_sets, ROWS_PER_TASK) and _stay_near(columns[0])
    labelled = job.run(lambda: labels.lists(sets), STAGE) if is_copied else None

    def write(picks: Ints) -> pl.Series:
        if len(picks) and picks[-1] <= n_singles and 0 < picks.min() <= picks.max() <= n_singles:
            item_ids = sets.item_ids.take(picks - 1, mode="wrap")
            return labels.lists(Sets(counting()[: len(picks) + 1], item_ids))
        if len(picks) and picks[-1] - picks[0] == len(picks) - 1 and (picks[1:] > picks[:-1]).all():
            offsets = sets.offsets[picks[0] : picks[-1] + 2]
            return labels.lists(Sets(offsets - offsets[0], sets.item_ids[offsets[0] : offsets[-1]]))
        return (
            labels.lists(sets.take(picks))
            if labelled is None
            else take(labelled, picks.view(np.uint32))
        )

    parts = job.map(write, tasks, STAGE)
    return [pl.concat(parts[column]) for column in spans(len(parts), n_parts)]


def _stay_near(picks: Ints) -> bool:
    """Say whether most rows have a set close to one that a row just before them has."""
    sample = np.sort(picks[len(picks) // 2 :][:1_000])
    return bool(np.median(np.diff(sample)) <= _NEAR)


def _count_singles(offsets: Longs) -> int:
    """Return how many sets of one item follow an empty one at the start."""
    sizes = np.diff(offsets)
    return int(np.logical_and.accumulate(sizes[1:] == 1).sum()) if 0 in sizes[:1] else 0
