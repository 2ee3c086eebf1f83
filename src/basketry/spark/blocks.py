"""Baskets in the compact form in which Spark shuffles and caches them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets, offsets_of
from basketry.kernels.shards import Cuts, merge_cuts
from basketry.mining.census import LocalCensus
from basketry.mining.database import Database
from basketry.model.entries import take_amounts

_EACH_ONCE = np.empty(0, np.int64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Packed(NamedTuple):
    """Rows in the narrowest integer types that fit. With no weights, each row is one basket."""

    sizes: np.ndarray
    item_ids: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Sets, weights: Longs | None = None) -> "Packed":
        """Pack `rows`."""
        arrays = (rows.sizes, rows.item_ids, _EACH_ONCE if weights is None else weights)
        return cls(*(each.astype(np.min_scalar_type(each.max(initial=0))) for each in arrays))

    def rows(self) -> Sets:
        """Return the rows as kernels take them."""
        return Sets(offsets_of(self.sizes), self.item_ids.astype(np.uint32))


class Block(NamedTuple):
    """Some baskets, with the fields of `Baskets`. Customer codes are local to the block."""

    packed: Packed
    customers: Ints | None = None
    times: pl.Series | None = None
    stores: Ints | None = None
    amounts: Floats | None = None

    @property
    def weights(self) -> Longs | None:
        """How many baskets each row stands for, or None if each is one basket."""
        return self.packed.weights.astype(np.int64) if self.packed.weights.size else None

    def database(self, n_items: int) -> Database:
        """Return the baskets as a search or a count reads them."""
        return Database.from_rows(self.packed.rows(), self.weights, n_items)

    def census(self, n_items: int, job: Job) -> LocalCensus:
        """Return the baskets as the tests of evidence read them."""
        rows, weights, item_counts, _ = self.database(n_items)
        return LocalCensus(rows, item_counts, job, weights, self.customers, self.times, self.stores)

    def split(self, parts: np.ndarray) -> Iterator[tuple[int, Longs, "Block"]]:
        """Split the rows by their number in `parts`. Yield each number, its positions and rows."""
        rows, weights = self.packed.rows(), self.weights
        order = np.argsort(parts.astype(np.min_scalar_type(parts.max(initial=0))), kind="stable")
        for part, (start, end) in enumerate(pairwise(offsets_of(np.bincount(parts)))):
            if start < end:
                yield part, order[start:end], self._take(rows, weights, order[start:end])

    def take(self, positions: Longs) -> "Block":
        """Return the rows at these positions."""
        return self._take(self.packed.rows(), self.weights, positions)

    def _take(self, rows: Sets, weights: Longs | None, positions: Longs) -> "Block":
        def of_rows(values: Any) -> Any:
            return None if values is None else values[positions]

        taken = rows.take(positions)
        amounts = None if self.amounts is None else take_amounts(rows, self.amounts, positions)
        customers, times, stores = map(of_rows, (self.customers, self.times, self.stores))
        return Block(Packed.of(taken, of_rows(weights)), customers, times, stores, amounts)


class BasketCounts(NamedTuple):
    """The counts that the driver keeps about some baskets."""

    item_counts: Longs
    #: For each item, the total size of the rows that hold it. Shards are balanced by this.
    row_entries: Longs
    #: The number of baskets of each size.
    sizes: Longs

    @classmethod
    def of(cls, block: Block, n_items: int) -> "BasketCounts":
        """Count a block."""
        rows, weights, item_counts, _ = block.database(n_items)
        sizes = rows.sizes
        row_entries = np.bincount(
            rows.item_ids, np.repeat(sizes.astype(np.float64), sizes), n_items
        )
        by_size = np.bincount(sizes, weights)
        return cls(item_counts, row_entries.astype(np.int64), by_size.astype(np.int64))

    def plus(self, other: "BasketCounts") -> "BasketCounts":
        """Add up the counts of two blocks."""
        shorter, longer = sorted([self.sizes, other.sizes], key=len)
        sizes = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
        return BasketCounts(
            self.item_counts + other.item_counts, self.row_entries + other.row_entries, sizes
        )


def join_blocks(blocks: Sequence[Block]) -> Block:
    """Return the rows of all the blocks, which must have the same fields."""

    def join(values: Sequence[Any]) -> Any:
        if values[0] is None:
            return None
        return pl.concat(values) if isinstance(values[0], pl.Series) else np.concatenate(values)

    pieces, *others = zip(*blocks, strict=True)
    return Block(Packed(*map(join, zip(*pieces, strict=True))), *map(join, others))


def parts_for(labels: Sequence[pl.Series], n_parts: int) -> Longs:
    """Hash the labels of each row to a part, with the same result on every machine.

    Polars does not promise that for its own hash. A number and its text get the same part, because
    a column may be read as numbers in one block and as text in another.
    """
    from pandas.util import hash_array

    hashes = np.zeros(len(labels[0]), np.uint64)
    for column in labels:
        numbers = column.cast(pl.Int64, strict=False)
        words = numbers.fill_null(0).to_numpy(writable=True).view(np.uint64)
        if numbers.null_count() > column.null_count():
            is_text = numbers.is_null() & column.is_not_null()
            texts = column.filter(is_text).to_numpy()
            words[is_text.to_numpy()] = hash_array(texts, categorize=False)
        hashes = (hashes ^ words ^ words >> 32) * _MIXER
    return ((hashes >> 32) * np.uint64(n_parts) >> 32).astype(np.int64)


def concatenate(pieces: Sequence[Packed]) -> tuple[Sets, Longs]:
    """Return the rows of all the pieces, and their weights."""
    whole = Packed(*map(np.concatenate, zip(*pieces, strict=True)))
    return whole.rows(), whole.weights.astype(np.int64)


def merge_equal(item_ids: Ids, cuts: Cuts, weights: Longs = _EACH_ONCE) -> Packed:
    """Take each cut (a slice of `item_ids`) as a row, and merge equal rows into a weighted one."""
    n_cuts, n_entries = len(cuts.starts), int((cuts.ends - cuts.starts).sum())
    slots = np.zeros(1 << (2 * n_cuts).bit_length(), np.int32)
    out = Sets(np.empty(n_cuts + 1, np.int64), np.empty(n_entries, np.uint32))
    totals = np.empty(n_cuts, np.int64)
    n_rows = merge_cuts(item_ids, cuts, weights, slots, out, totals)
    rows = Sets(out.offsets[: n_rows + 1], out.item_ids[: out.offsets[n_rows]])
    return Packed.of(rows, totals[:n_rows])
