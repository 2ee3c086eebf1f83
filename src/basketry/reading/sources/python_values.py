"""Plain Python values, turned into columns."""

import struct
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from numbers import Integral, Real
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import offsets_of
from basketry.model.columns import list_column
from basketry.reading.columns import Column, encode
from basketry.reading.sources.grid import Cells

_LISTS = (list, set, frozenset, tuple, np.ndarray)


def pool_lists(rows: list[Collection[Any]]) -> Cells:
    """Give codes to the items of some lists, with no Python loop over them."""
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    items: list[Any] = []
    deque(map(items.extend, rows), maxlen=0)
    if items and type(items[0]) is int:
        with suppress(TypeError, OverflowError):
            return Cells(offsets, encode(pl.Series(items, dtype=pl.Int64)))
    code_of: dict[Any, int] = defaultdict(count().__next__)
    try:
        # With two more keys, the getter gives a tuple however few items there are.
        packed = struct.pack(f"{len(items) + 2}I", *itemgetter(*items, None, None)(code_of))
    except TypeError as error:
        raise BasketryError(f"An item must be text or a number, got an {error}.") from None
    codes = np.frombuffer(packed, np.uint32, len(items)).copy()
    return Cells(offsets, Column(codes, as_series(list(code_of))))


def as_series(values: list[Any]) -> pl.Series:
    """Make a series of numbers if all the values are, of lists if they are, or else of text.

    >>> as_series([41, "41B", float("nan")]).to_list()
    ['41', '41B', None]
    """
    if set(map(type, values)) - {type(None)} in ({str}, {bool}, {float}):
        return pl.Series(values)
    values = [None if _is_missing(value) else value for value in values]
    kinds = set(map(type, values)) - {type(None)}

    def all_are(*wanted: Any) -> bool:
        return bool(kinds) and all(issubclass(kind, wanted) for kind in kinds)

    def converted(kind: type) -> list[Any]:
        return [None if value is None else kind(value) for value in values]

    if all_are(*_LISTS):
        offsets, items, _ = pool_lists([() if value is None else value for value in values])
        lists = list_column(offsets, items.codes).list.eval(
            pl.lit(items.values).gather(pl.element())
        )
        is_given = pl.Series([value is not None for value in values])
        return pl.select(pl.when(is_given).then(lists)).to_series()
    if all_are(bool, np.bool_):
        return pl.Series(converted(bool))
    if all_are(Integral):
        numbers = pl.Series(converted(int), dtype=pl.Int64, strict=False)
        if numbers.null_count() == values.count(None):
            return numbers
    elif all_are(Real):
        return pl.Series(converted(float))
    return pl.Series(converted(str), dtype=pl.String)


def as_frame(columns: Mapping[Any, Any]) -> pl.DataFrame:
    """Make a frame of a list of values for each column."""
    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        raise BasketryError("A dict that stands for a table must hold a list for each column.")
    return pl.DataFrame({str(name): as_series(list(cells)) for name, cells in columns.items()})


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value == "" if isinstance(value, str) else type(value).__name__ in ("NAType", "NaTType")
