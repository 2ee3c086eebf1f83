"""The second pass: blocks of codes become whole baskets, as sorted rows of item ids."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs, Sets, offsets_of
from basketry.mining.guard import check_memory
from basketry.reading.building import rank_items
from basketry.reading.grouping import group
from basketry.spark.rows import Packed, concatenate
from basketry.spark.scanning import Block
from basketry.spark.worker import REPORT, Parcel


class BasketCounts(NamedTuple):
    """What the driver knows of some baskets."""

    item_counts: Longs
    #: For each item, the entries of all the baskets that hold it.
    reach: Longs
    #: The number of baskets of each size.
    sizes: Longs

    @classmethod
    def of(cls, rows: Sets, n_items: int) -> "BasketCounts":
        """Count `rows`."""
        sizes, item_ids = rows.sizes, rows.item_ids.astype(np.intp)
        reach = np.bincount(item_ids, np.repeat(sizes.astype(np.float64), sizes), n_items)
        counts = np.bincount(item_ids, minlength=n_items)
        return cls(counts, reach.astype(np.int64), np.bincount(sizes))

    def plus(self, other: "BasketCounts") -> "BasketCounts":
        """Return the tally of both."""
        shorter, longer = sorted([self.sizes, other.sizes], key=len)
        sizes = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
        return BasketCounts(self.item_counts + other.item_counts, self.reach + other.reach, sizes)


class Gatherer(NamedTuple):
    """Turns blocks into baskets. The id `n_items` stands for no item."""

    names: pl.Series
    item_ids: pl.Series
    n_items: int
    keeps_empty: bool

    def from_rows(self, blocks: Iterator[Block], job: Job) -> Iterator[Parcel]:
        """Yield blocks whose every row is a basket, then their tally."""
        return self._finish(((block.rows, self._ids(block)) for block in blocks), job)

    def deal(self, blocks: Iterator[Block], _: Job, *, n_parts: int) -> Iterator[Parcel]:
        """Send all the rows of a basket to one part."""
        for block in blocks:
            assert block.keys is not None
            rows = Sets(block.rows.offsets, self._ids(block)[block.rows.item_ids])
            parts = (_hash(block.keys) % np.uint64(n_parts)).astype(np.min_scalar_type(n_parts))
            order = np.argsort(parts, kind="stable")
            for part, (start, end) in enumerate(pairwise(offsets_of(np.bincount(parts)))):
                if start < end:
                    picks = order[start:end]
                    yield part, (block.keys[picks], Packed.of(rows.take(picks)))

    def from_parts(
        self, dealt: Iterator[tuple[pl.DataFrame, Packed]], job: Job
    ) -> Iterator[Parcel]:
        """Join the rows that `deal` sent here by their keys. Yield the baskets, then the tally."""
        if not (pieces := list(dealt)):
            return
        keys = pl.concat([keys for keys, _ in pieces])
        check_memory(32 * sum(len(rows.item_ids) for _, rows in pieces), "baskets of one task")
        rows, _ = concatenate([rows for _, rows in pieces])
        first_row = pl.first("index").over(keys.columns)
        firsts = keys.with_row_index().select(first_row).to_series().to_numpy()
        number = offsets_of(firsts == np.arange(len(firsts))).astype(np.uint32)
        baskets = group(np.repeat(number[firsts], rows.sizes), int(number[-1]), rows.item_ids, job)
        yield from self._finish(
            iter([(baskets, np.arange(self.n_items + 1, dtype=np.uint32))]), job
        )

    def _ids(self, block: Block) -> Ids:
        ids = block.names.replace_strict(self.names, self.item_ids, default=None)
        return ids.cast(pl.UInt32).fill_null(self.n_items).to_numpy(writable=True)

    def _finish(self, blocks: Iterator[tuple[Sets, Ids]], job: Job) -> Iterator[Parcel]:
        total: BasketCounts | None = None
        for raw, id_of in blocks:
            rows = rank_items(raw, id_of, self.n_items, None, job, is_ranked=True).rows
            if not self.keeps_empty:
                rows = Sets(offsets_of(rows.sizes[rows.sizes > 0]), rows.item_ids)
            tally = BasketCounts.of(rows, self.n_items)
            total = total.plus(tally) if total else tally
            yield 0, Packed.of(rows)
        if total:
            yield REPORT, total


def _hash(keys: pl.DataFrame) -> np.ndarray:
    """Hash each key alike on every machine, which Polars does not promise."""
    from pandas.util import hash_array

    hashes = np.zeros(keys.height, np.uint64)
    for column in keys:
        hashes = hashes * np.uint64(31) + hash_array(column.to_numpy(), categorize=False)
    return hashes
