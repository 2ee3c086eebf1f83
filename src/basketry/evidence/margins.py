"""The totals of some baskets by size, item, week and store, which the chance model is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import polars as pl

from basketry.host.memory import zeros
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.chance import count_items_by_group
from basketry.model.baskets import Baskets
from basketry.model.categories import Levels

GroupKind = Literal["week", "store"]
Table = TypeVar("Table", Ids, Longs)

STAGE = "Weighing the evidence"
NO_WEIGHTS = np.empty(0, np.int64)
#: Work on fewer entries is not worth sharing among threads.
THREAD_ENTRIES = 1 << 17

_UNKNOWN_WEEK = np.iinfo(np.int64).min


class Partition(NamedTuple):
    """Weeks or stores, joined into groups that are large enough to learn from."""

    kind: GroupKind
    #: Every code that occurs, rising, and its group, from 0 up.
    codes: Longs
    group_of_code: Ints

    @property
    def n_groups(self) -> int:
        """The number of groups."""
        return int(self.group_of_code.max()) + 1


class Margins(Protocol):
    """Counts over all baskets and all items. Those of separate blocks of baskets add up.

    `band_of_size[s]` is the band, from 0 up, of a basket with `s` items.
    """

    @property
    def n_baskets(self) -> int:
        """The number of baskets."""

    @property
    def item_counts(self) -> Longs:
        """The baskets that hold each item id."""

    @property
    def is_table(self) -> bool:
        """Whether the items are the attributes of a table."""

    @property
    def levels(self) -> Levels | None:
        """Which items are categories of others, if several levels were read together."""

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size, from 0 to the largest."""

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item id, by band."""

    def count_codes(self, kind: GroupKind) -> tuple[Longs, Longs]:
        """Return the weeks or stores, as rising codes, and the baskets of each; or none at all."""

    def count_groups(self, partition: Partition, band_of_size: Ints) -> Longs:
        """Return the baskets of each group, by band."""

    def count_items_in(self, partition: Partition, item_ids: Ids) -> Longs:
        """Return the baskets that hold each of these distinct items, by group."""


@dataclass(eq=False)
class LocalMargins:
    """The `Margins` of rows in memory. Each field but `job` is as in `Baskets`."""

    rows: Sets
    item_counts: Longs
    job: Job
    weights: Longs | None = None
    customers: Ints | None = None
    times: pl.Series | None = None
    stores: Ints | None = None
    is_table: bool = False
    levels: Levels | None = None
    _codes: dict[GroupKind, tuple[Longs, Ints]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, baskets: Baskets, job: Job) -> Self:
        """Take in some baskets, and count nothing until asked."""
        columns = baskets.weights, baskets.customers, baskets.times, baskets.stores
        return cls(
            baskets.rows, baskets.item_counts, job, *columns, baskets.is_table, baskets.levels
        )

    @cached_property
    def n_baskets(self) -> int:
        """The number of baskets."""
        return self.rows.n_sets if self.weights is None else int(self.weights.sum())

    def bands_of_rows(self, band_of_size: Ints) -> Ints:
        """Return the band of each row."""
        return band_of_size.take(self._sizes)

    def groups_of_rows(self, partition: Partition) -> Ints:
        """Return the group of each row."""
        codes, positions = self._distinct(partition.kind)
        return partition.group_of_code[np.searchsorted(partition.codes, codes)].take(positions)

    def count_sizes(self) -> Longs:
        """Return the number of baskets of each size."""
        return np.bincount(self._sizes, self.weights).astype(np.int64)

    def count_items(self, band_of_size: Ints) -> Longs:
        """Return the baskets that hold each item id, by band."""
        shape = len(self.item_counts), int(band_of_size[-1]) + 1
        slots, bands = np.arange(shape[0], dtype=np.uint32), self.bands_of_rows(band_of_size)
        return count_items(self.rows, self.weights, bands, slots, shape, self.job)

    def count_codes(self, kind: GroupKind) -> tuple[Longs, Longs]:
        """Return the weeks or stores, as rising codes, and the baskets of each."""
        if (self.times if kind == "week" else self.stores) is None:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        codes, positions = self._distinct(kind)
        return codes, np.bincount(positions, self.weights).astype(np.int64)

    def count_groups(self, partition: Partition, band_of_size: Ints) -> Longs:
        """Return the baskets of each group, by band."""
        n_bands = int(band_of_size[-1]) + 1
        cells = self.groups_of_rows(partition) * n_bands + self.bands_of_rows(band_of_size)
        counts = np.bincount(cells, self.weights, partition.n_groups * n_bands)
        return counts.astype(np.int64).reshape(-1, n_bands)

    def count_items_in(self, partition: Partition, item_ids: Ids) -> Longs:
        """Return the baskets that hold each of these distinct items, by group."""
        # All the other items share a last slot.
        slots = np.full(len(self.item_counts), len(item_ids), np.uint32)
        slots[item_ids] = np.arange(len(item_ids))
        groups, shape = self.groups_of_rows(partition), (len(item_ids) + 1, partition.n_groups)
        return count_items(self.rows, self.weights, groups, slots, shape, self.job)[:-1]

    @cached_property
    def _sizes(self) -> Longs:
        return self.rows.sizes if self.levels is None else self.levels.sizes(self.rows)

    def _distinct(self, kind: GroupKind) -> tuple[Longs, Ints]:
        """Return the rising codes of the weeks or stores, and each row's position among them."""
        if kind not in self._codes:
            if kind == "week" and self.times is not None:
                codes = week_codes(self.times)
            else:
                codes = pl.Series(self.stores).cast(pl.Int64)
            distinct = codes.unique().sort()
            positions = codes.replace_strict(distinct, np.arange(len(distinct), dtype=np.int32))
            self._codes[kind] = distinct.to_numpy(), positions.to_numpy()
        return self._codes[kind]


def week_codes(times: pl.Series) -> pl.Series:
    """Give a number to each calendar week, Monday first. A whole-number time is its own code.

    >>> from datetime import datetime
    >>> week_codes(pl.Series([datetime(1970, 1, 4), datetime(1970, 1, 5)])).to_list()
    [0, 1]
    """
    # Day 0, the first of January 1970, was a Thursday.
    weeks = times if times.dtype.is_integer() else (times.dt.date().cast(pl.Int64) + 3) // 7
    return weeks.cast(pl.Int64).fill_null(_UNKNOWN_WEEK)


def count_items(
    rows: Sets, weights: Longs | None, groups: Ints, slots: Ids, shape: tuple[int, int], job: Job
) -> Longs:
    """Return a table of the baskets that hold each item, by the item's slot and the row's group."""

    def count(some: Sets, their_weights: Longs, part: slice) -> Longs:
        counts = zeros(shape, np.int64)
        count_items_by_group(some, their_weights, groups[part], slots, counts)
        return counts

    return add_up(count, rows, weights, 8 * shape[0] * shape[1], job)


def add_up(
    count: Callable[[Sets, Longs, slice], Table],
    rows: Sets,
    weights: Longs | None,
    table_cost: int,
    job: Job,
) -> Table:
    """Count a run of rows on each thread, and return the sum of their tables.

    A thread is used only if it gets more entries than a table of its own is taken to cost.
    """

    def count_part(part: slice) -> Table:
        some = Sets(rows.offsets[part.start : part.stop + 1], rows.item_ids)
        return count(some, NO_WEIGHTS if weights is None else weights[part], part)

    n_worthwhile = rows.item_ids.size // (THREAD_ENTRIES + table_cost) + 1
    parts = spans(rows.n_sets, rows.n_sets // min(job.threads, n_worthwhile) + 1)
    total, *others = job.map(count_part, parts or [slice(0, 0)], STAGE)
    for counts in others:
        total += counts
    return total
