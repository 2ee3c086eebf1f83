"""The steps of building a table of millions of rows: their order, then their lists of items."""

from collections.abc import Callable
from functools import cached_property, partial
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
    n_rows = len(columns[0])
    row_bytes = 8 + labels.n_bytes * sets.item_ids.size // max(1, sets.n_sets)
    check_memory(len(columns) * n_rows * row_bytes, "table")
    # The parts stay as chunks, which show in the bytes of a file, so threads must not decide them.
    n_parts = 1 if n_rows < ROWS_PER_TASK else 2 + 2 * (n_rows // _ROWS_PER_PAIR)
    parts = [part for picks in columns for part in np.array_split(picks, n_parts)]
    lists = _Lists(sets, labels, len(parts[0]))
    # Polars copies whole lists sooner than it labels their items, but only from nearby.
    is_copied = n_rows > max(sets.n_sets, ROWS_PER_TASK) and _stay_near(columns[0])
    # While every set gets its labels, the other threads start on the last column.
    tasks: list[Callable[[], pl.Series]] = [lambda: lists.of_every_set] * is_copied
    tasks += [partial(lists.of, picks, is_copied=is_copied) for picks in reversed(parts)]
    written = job.map(lambda task: task(), tasks, STAGE)[::-1]
    return [pl.concat(written[column]) for column in spans(len(parts), n_parts)]


class _Lists:
    """Makes lists of labels for up to `n_most` of some sets at a time, in the quickest way."""

    def __init__(self, sets: Sets, labels: Labels, n_most: int) -> None:
        self._sets, self._labels, self._n_most = sets, labels, n_most
        # A lattice starts with the empty set and the single items. Most consequents are one.
        sizes = np.diff(sets.offsets[: len(labels) + 2])
        is_single = np.logical_and.accumulate(sizes[1:] == 1)
        self._n_singles = int(is_single.sum()) if 0 in sizes[:1] else 0

    def of(self, picks: Ints, *, is_copied: bool) -> pl.Series:
        (offsets, item_ids), labels, rows = self._sets, self._labels, picks.view(np.uint32)
        if not len(picks):
            return labels.lists(self._sets.take(picks))
        if picks[-1] <= self._n_singles and 0 < picks.min() <= picks.max() <= self._n_singles:
            item_of_set = np.append(item_ids[:1], item_ids[: self._n_singles])
            return labels.lists(Sets(self._one_each[: len(rows) + 1], rows), item_of_set)
        if picks[-1] - picks[0] == len(picks) - 1 and (picks[1:] > picks[:-1]).all():
            run = offsets[picks[0] : picks[-1] + 2]
            return labels.lists(Sets(run - run[0], item_ids[run[0] : run[-1]]))
        return take(self.of_every_set, rows) if is_copied else labels.lists(self._sets.take(picks))

    @cached_property
    def of_every_set(self) -> pl.Series:
        return self._labels.lists(self._sets)

    @cached_property
    def _one_each(self) -> Longs:
        """The offsets of lists of one item, which all such parts share."""
        return np.arange(self._n_most + 1)


def _stay_near(picks: Ints) -> bool:
    """Say whether rows that are close together mostly have sets that are close together."""
    sample = np.sort(picks[len(picks) // 2 :][:1_000])
    return bool(2 * np.count_nonzero(np.diff(sample) <= _NEAR) > len(sample))
