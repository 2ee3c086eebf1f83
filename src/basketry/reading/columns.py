"""Columns as codes into their values, so that all cleaning is done once for each value."""

from collections.abc import Callable
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple, TypeVar, cast

import numpy as np
import polars as pl

from basketry.host.memory import allocate
from basketry.jobs import THREAD_CELLS, spread
from basketry.kernels.arrays import Flags, Ids, Longs
from basketry.kernels.entries import count_codes, translate
from basketry.model.labels import take

Values = TypeVar("Values", pl.Series, Ids)

_THREAD_TEXTS = 2**17


class Column(NamedTuple):
    """Cell `i` holds `values[codes[i]]`. A value may be null, repeated or in no cell."""

    codes: Ids
    values: pl.Series

    def counts(self, n_lines: Longs | None = None) -> Longs:
        """Return the number of cells for each of `values`. A cell may stand for several lines."""
        if n_lines is not None:
            return np.bincount(self.codes, n_lines, len(self.values)).astype(np.int64)
        return count_cells(self.codes, len(self.values))

    def cells(self) -> pl.Series:
        """Return the value of each cell."""
        return take(self.values, self.codes)

    def holding(self, values: pl.Series) -> "Column":
        """Return the same cells with each value replaced by the one at its place in `values`."""
        return Column(self.codes, values)

    def flags(self, is_flagged: pl.Series) -> Flags:
        """Turn a flag for each value into a flag for each cell. A null flag counts as false."""
        flags = (is_flagged.fill_null(False) if is_flagged.has_nulls() else is_flagged).to_numpy()
        flagged = np.flatnonzero(flags)[:2].tolist()
        if len(flagged) <= 1:
            return self.codes == flagged[0] if len(flagged) else np.zeros(len(self.codes), np.bool_)
        return flags.take(self.codes)

    def pruned(self) -> "Column":
        """Return the same cells, with null for each value that is in none of them."""
        return self.holding(self.values.set(pl.Series(self.counts() == 0), None))

    def keep(self, cells: Flags) -> "Column":
        """Return the flagged cells."""
        return Column(self.codes[cells], self.values)

    def recode(self, new_codes: Ids, values: pl.Series) -> "Column":
        """Return the cells with code `c` turned into `new_codes[c]`, a place in `values`."""
        codes = allocate(len(self.codes), np.uint32)
        spread(lambda cells: translate(self.codes[cells], new_codes, codes[cells]), len(codes))
        return Column(codes, values)

    def ordered(self, keys: pl.Series | None = None) -> "Column":
        """Return the cells with distinct values in the order of `keys`, or their own. Null is last.

        >>> column = Column(np.array([0, 1, 2], np.uint32), pl.Series(["b", "a", "b"])).ordered()
        >>> column.codes.tolist(), column.values.to_list()
        ([1, 0, 1], ['a', 'b'])
        """
        new_codes = rank_values(self.values if keys is None else keys)
        examples = np.empty(int(new_codes.max()) + 1 if len(new_codes) else 0, np.uint32)
        examples[new_codes] = np.arange(len(new_codes), dtype=np.uint32)
        return self.recode(new_codes, in_parts(partial(take, self.values), examples))


def count_cells(codes: Ids, n_codes: int) -> Longs:
    """Return how many cells hold each code."""

    def count(cells: slice) -> Longs:
        counts = np.zeros(n_codes, np.int64)
        count_codes(codes[cells], counts)
        return counts

    return reduce(iadd, spread(count, len(codes), max(THREAD_CELLS, n_codes)))


def in_parts(convert: Callable[[Values], pl.Series], values: Values) -> pl.Series:
    """Convert many values on threads, where each one's result depends on that value alone."""
    parts = spread(lambda some: convert(values[some]), len(values))
    return parts[0] if len(parts) == 1 else pl.concat(parts, rechunk=True)


def rank_values(keys: pl.Series) -> Ids:
    """Rank the keys from 0 without gaps, and null after them all."""
    if keys.dtype == pl.Int64 and keys.count():
        low, high = cast(int, keys.min()), cast(int, keys.max())
        # Numbers that lie close together, as those of orders do, need no sorting.
        if high - low < 2 * len(keys):
            shifted = keys - low
            places = (shifted.fill_null(high - low + 1) if keys.has_nulls() else shifted).to_numpy()
            is_taken = np.zeros(high - low + 2, np.bool_)
            is_taken[places] = True
            return (np.cumsum(is_taken, dtype=np.uint32) - np.uint32(1)).take(places)
    ranks = keys.rank("dense")
    filled = ranks.fill_null(cast(int, ranks.max() or 0) + 1) if ranks.has_nulls() else ranks
    return filled.to_numpy().astype(np.uint32) - np.uint32(1)


def encode(cells: pl.Series) -> Column:
    """Give codes to the cells of a series.

    >>> encode(pl.Series(["tea", None, "tea"])).cells().to_list()
    ['tea', None, 'tea']
    """
    if cells.dtype == pl.String:
        cells = _categorical(cells)
    dtype, codes = cells.dtype, cells.to_physical()
    if isinstance(dtype, pl.Enum):
        values = dtype.categories
    elif isinstance(dtype, pl.Categorical):
        values = dtype.categories.to_series()
    elif not codes.dtype.is_integer() or dtype.is_decimal() or codes.null_count() == len(codes):
        return Column(np.arange(len(cells), dtype=np.uint32), cells)
    else:
        numbers = _encode_integers(codes)
        return numbers.holding(
            numbers.values.cast(dtype).extend_constant(None, 1).rename(cells.name)
        )
    codes = codes.cast(pl.UInt32).fill_null(len(values))
    values = values.extend_constant(None, 1).rename(cells.name)
    return Column(codes.to_numpy(writable=True), values)


def _categorical(texts: pl.Series) -> pl.Series:
    dtype = pl.Categorical(pl.Categories.random())
    if len(texts) < _THREAD_TEXTS:
        return texts.cast(dtype)
    # A plain cast uses one core, and the streaming engine uses them all.
    return texts.to_frame().lazy().cast(dtype).collect(engine="streaming").to_series()


def _encode_integers(cells: pl.Series) -> Column:
    """Give codes to integers, and the last code to null.

    If the integers lie close together, each code is the distance from the smallest.
    """
    low, high = cast(int, cells.min()), cast(int, cells.max())
    if not 0 <= low <= high < min(low + len(cells), 2**63 - 1):
        distinct = cells.drop_nulls().unique()
        places = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
        coded = cells.replace_strict(
            distinct, places, default=len(distinct), return_dtype=pl.UInt32
        )
        return Column(coded.to_numpy(writable=True), distinct)
    codes, row = allocate(len(cells), np.uint32), 0
    for chunk in cells.cast(pl.Int64).get_chunks():
        numbers = (chunk.fill_null(high + 1) if chunk.has_nulls() else chunk).to_numpy()
        np.subtract(numbers, low, out=codes[row : row + len(chunk)], casting="unsafe")
        row += len(chunk)
    return Column(codes, pl.int_range(low, high + 1, eager=True).cast(cells.dtype))
