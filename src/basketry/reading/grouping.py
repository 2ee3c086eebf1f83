"""Entries gathered into their baskets, in whatever order they come."""

import numpy as np
import polars as pl

from basketry.jobs import Job, spread
from basketry.kernels.arrays import Ids, Longs, Sets, offsets_of
from basketry.kernels.entries import group_codes
from basketry.kernels.order_lines import NO_VALUE, find_ranges
from basketry.reading.building import split_rows
from basketry.reading.columns import Column, count_cells, encode, in_parts

STAGE = "Gathering baskets"


def group(groups: Ids, n_groups: int, codes: Ids, job: Job) -> Sets:
    """Return the codes of each group, in the order that they came."""
    offsets = offsets_of(count_cells(groups, n_groups))
    earlier, later = groups[:-1], groups[1:]
    if all(spread(lambda some: np.all(earlier[some] <= later[some]), len(later))):
        return Sets(offsets, codes)
    grouped = np.empty_like(codes)

    def gather(part: slice) -> None:
        group_codes(groups, codes, part.start, offsets[part].copy(), grouped)

    # Every task reads all the entries, so more tasks than threads would only cost time.
    job.map(gather, split_rows(offsets, job.threads, most=job.threads), STAGE)
    return Sets(offsets, grouped)


def combine_keys(keys: list[Column]) -> Column:
    """Give the baskets codes in the order of their keys, whatever the order of the input."""
    combined = _ordered(keys[0])
    for key in map(_ordered, keys[1:]):
        size = len(key.values)
        pairs = encode(pl.Series(combined.codes.astype(np.int64) * size + key.codes)).ordered()
        left = combined.values.gather(pairs.values // size).cast(pl.String)
        right = key.values.gather(pairs.values % size).cast(pl.String)
        combined = pairs.holding((left + " / " + right).rename("basket"))
    return combined


def are_often_blank(n_blank: int, n_lines: int) -> bool:
    """Say whether so many lines lack a key that the blanks may be deliberate."""
    return n_blank >= max(2, 0.2 * n_lines)


def filled_down(keys: Column) -> Column | None:
    """Give each line its basket if only the first lines have one, as under merged cells."""
    is_named = ~keys.flags(keys.values.is_null())
    n_blank = len(is_named) - int(np.count_nonzero(is_named))
    if not are_often_blank(n_blank, len(is_named)) or not is_named[0]:
        return None
    firsts = keys.keep(is_named)
    if firsts.cells().is_duplicated().any():
        return None
    return Column(firsts.codes[np.cumsum(is_named) - 1], keys.values)


def basket_ranges(column: Column, values: Longs, keys: Column | None) -> tuple[Longs, Longs]:
    """Return each basket's least and greatest value, where code `c` stands for `values[c]`.

    `keys` says which basket each row is in, and without them each row is one. Rows with
    `NO_VALUE` are passed over, and a basket that has no others gets that twice.
    """
    if keys is None:
        return (found := values[column.codes]), found
    least, most = (np.full(len(keys.values), end, np.int64) for end in (-(NO_VALUE + 1), NO_VALUE))
    find_ranges(keys.codes, column.codes, values, least, most)
    least[most == NO_VALUE] = NO_VALUE
    return least, most


def dense_ranks(keys: pl.Series, values: pl.Series | None = None) -> tuple[Longs, pl.Series]:
    """Rank `keys` from 0 without gaps, and give a null the rank `NO_VALUE`.

    Also return the key that has each rank, or its value if values are given.
    """
    places = Column(np.arange(len(keys), dtype=np.uint32), keys if values is None else values)
    ranks, distinct = places.ordered(keys)
    numbers = np.where(keys.is_null().to_numpy(), NO_VALUE, ranks.astype(np.int64))
    return numbers, distinct[: len(distinct) - keys.has_nulls()]


def as_integers(labels: pl.Series, *, padded: bool = False) -> pl.Series:
    """Convert text to integers if every value is one, and otherwise return it as it is.

    A value such as "007" prevents the conversion, unless `padded` is true.
    """
    if labels.dtype != pl.String:
        return labels
    if labels[:100].cast(pl.Int64, strict=False).null_count() == labels[:100].null_count():
        numbers = in_parts(lambda some: some.cast(pl.Int64, strict=False), labels)
        if numbers.null_count() == labels.null_count() and (padded or _are_plain(labels, numbers)):
            return numbers
    return labels


def _ordered(key: Column) -> Column:
    """Give the keys codes in their natural order, so that order 9 comes before order 10."""
    values = key.values
    # A frame's integers are mostly coded in order already, with any null after them.
    known = values[:-1] if values.has_nulls() else values
    is_typed = values.dtype in (pl.Int32, pl.Int64) and not known.has_nulls()
    if is_typed and (np.diff(known.to_numpy()) == 1).all():
        return key
    return key.ordered(as_integers(key.values))


def _are_plain(texts: pl.Series, numbers: pl.Series) -> bool:
    """Say whether each number is written in the one usual way."""
    # Only a sign or a zero in front makes another way, and those sort before every other digit.
    is_odd = texts < "1"
    return numbers.filter(is_odd).cast(pl.String).equals(texts.filter(is_odd))
