"""Plain Python values, turned into columns."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import chain, count
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import spans
from basketry.kernels.arrays import Longs, offsets_of
from basketry.kernels.text import PADDING, Spans
from basketry.model.labels import list_column
from basketry.reading.columns import Column, encode
from basketry.reading.sources.dictionary import Dictionary
from basketry.reading.sources.frame import blame
from basketry.reading.sources.scan import PooledCells

_ROWS_AT_ONCE = 2**11
_LISTS = (list, set, frozenset, tuple, np.ndarray)


def pool_lists(rows: list[Collection[Any]]) -> PooledCells:
    """Give codes to the items of some lists, with no Python loop over them."""
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    first = next(chain.from_iterable(rows[:_ROWS_AT_ONCE]), None)
    # The two usual kinds of item have quicker ways, which give up at an item of another kind.
    with suppress(TypeError, ValueError, OverflowError):
        if type(first) is int:
            return PooledCells(offsets, encode(pl.Series(_flatten(rows), dtype=pl.Int64)))
        if type(first) is str:
            return PooledCells(offsets, _encode_text(rows))
    code_of: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(rows)), np.uint32)
    except TypeError as error:
        raise BasketryError(f"An item must be text or a number, got an {error}.") from None
    with blame("An item"):
        names = as_series(list(code_of))
        names = names.cast(pl.String) if names.dtype == pl.Binary else names
    return PooledCells(offsets, Column(codes, names))


def _flatten(rows: list[Collection[Any]]) -> list[Any]:
    items: list[Any] = []
    deque(map(items.extend, rows), maxlen=0)
    return items


def _encode_text(rows: list[Collection[str]]) -> Column:
    dictionary, codes = Dictionary(), []
    for some in spans(len(rows), _ROWS_AT_ONCE):
        items = _flatten(rows[some])
        items.append(" " * PADDING)
        text = np.frombuffer(bytearray("\0".join(items), "utf-8"), np.uint8)
        stops = np.flatnonzero(text == 0).astype(np.uint32)
        if len(stops) != len(items) - 1:
            raise ValueError("An item holds the character that parts them.")
        starts = np.roll(stops + 1, 1)
        starts[:1] = 0
        codes.append(dictionary.encode(text, Spans(starts, stops)))
    return Column(np.concatenate(codes), dictionary.names())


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

    if all_are(Mapping):
        return frame_of_records([value or {} for value in values]).to_struct()
    if all_are(*_LISTS) and isinstance(
        next(chain.from_iterable(v for v in values if v is not None), None), Mapping
    ):
        offsets = offsets_of(np.array([0 if value is None else len(value) for value in values]))
        records = as_series(_flatten([value for value in values if value is not None]))
        return _as_lists(offsets, records)
    if all_are(*_LISTS):
        offsets, items, _ = pool_lists([() if value is None else value for value in values])
        lists = list_column(offsets, items.codes).list.eval(
            # Polars would copy a literal for every row to `gather` from it.
            pl.element().replace_strict(pl.int_range(len(items.values), eager=True), items.values)
        )
        is_given = pl.Series([value is not None for value in values])
        return pl.select(pl.when(is_given).then(lists)).to_series()
    if all_are(bytes):
        return pl.Series(values, dtype=pl.Binary)
    if all_are(bool, np.bool_):
        return pl.Series(converted(bool))
    if all_are(Integral):
        numbers = pl.Series(converted(int), dtype=pl.Int64, strict=False)
        if numbers.null_count() == values.count(None):
            return numbers
    elif all_are(Real):
        return pl.Series(converted(float))
    return pl.Series(converted(str), dtype=pl.String)


def _as_lists(offsets: Longs, values: pl.Series) -> pl.Series:
    rows = pl.DataFrame({"row": np.arange(len(offsets) - 1)})
    owners = np.repeat(np.arange(len(rows)), np.diff(offsets))
    lists = pl.DataFrame({"row": owners, "list": values}).group_by("row").agg("list")
    return rows.join(lists, on="row", how="left", maintain_order="left")["list"]


def frame_of_records(records: list[Any]) -> pl.DataFrame:
    """Make a frame with a column for every key that any of the records has."""
    names = dict.fromkeys(chain.from_iterable(records)) or {"": None}
    return as_frame({name: [record.get(name) for record in records] for name in names})


def as_frame(columns: Mapping[Any, Any]) -> pl.DataFrame:
    """Make a frame of a list of values for each column."""
    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        raise BasketryError("A dict that stands for a table must hold a list for each column.")
    return pl.DataFrame({str(name): as_series(list(cells)) for name, cells in columns.items()})


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value == "" if isinstance(value, str) else type(value).__name__ in ("NAType", "NaTType")
