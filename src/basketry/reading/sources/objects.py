"""Python objects as a source: frames of any library, matrices, and iterables of baskets."""

import sys
from collections.abc import Iterable, Mapping, Sized
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.reading.cleaning import trim
from basketry.reading.options import Options
from basketry.reading.sample import MOST_ROWS, numbered_names
from basketry.reading.sources.frame import FrameGrid
from basketry.reading.sources.grid import Grid, Origin
from basketry.reading.sources.matrices import is_matrix, open_matrix
from basketry.reading.sources.pandas_frames import open_pandas
from basketry.reading.sources.python_values import as_frame, as_series, pool_lists
from basketry.reading.vocabulary import role_of

_BY_COLUMN = ("long", "onehot", "table")


def open_object(source: Any, options: Options, origin: Origin | None = None) -> Grid:
    """Open anything that is not a file."""
    origin = origin or Origin(f"the {type(source).__name__}")
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return FrameGrid(origin, source)
    if (pandas := sys.modules.get("pandas")) and isinstance(
        source, pandas.DataFrame | pandas.Series
    ):
        return open_pandas(
            source if source.ndim == 2 else source.to_frame("items"), options, origin
        )
    if is_matrix(source, options):
        return open_matrix(source, options, origin)
    if hasattr(source, "__arrow_c_array__") or hasattr(source, "__arrow_c_stream__"):
        series = pl.Series(source)
        is_table = isinstance(series.dtype, pl.Struct)
        return FrameGrid(origin, series.struct.unnest() if is_table else series.to_frame("items"))
    if isinstance(source, Mapping):
        if _is_by_column(source, options):
            return FrameGrid(origin, as_frame(source))
        return _open_rows(list(source.values()), options, origin, list(source))
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise BasketryError(
            f"Baskets cannot be read from a value of the type {type(source).__name__}.",
            "Give a file's name, a DataFrame, a 0/1 matrix or a list of lists.",
        )
    rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
    return _open_rows(rows, options, origin, [])


def _is_by_column(source: Mapping[Any, Any], options: Options) -> bool:
    """Tell a dict of columns from a dict of baskets."""
    if options.item or options.layout in _BY_COLUMN or options.derive:
        return True
    return len(source) < 100 and any(role_of(str(name)) in ("item", "list") for name in source)


def _open_rows(rows: list[Any], options: Options, origin: Origin, ids: list[Any]) -> Grid:
    kinds = set(map(type, rows))
    beside = pl.DataFrame({"id": as_series(ids)} if ids else {})
    if kinds and all(issubclass(kind, Mapping) for kind in kinds) and not ids:
        names = dict.fromkeys(chain.from_iterable(rows))
        return FrameGrid(origin, as_frame({n: [row.get(n) for row in rows] for n in names}))
    if kinds and all(issubclass(kind, str) for kind in kinds):
        return FrameGrid(origin, pl.DataFrame([*beside, pl.Series("items", rows)]))
    if odd := [
        k for k in kinds if issubclass(k, str | bytes | Mapping) or not issubclass(k, Iterable)
    ]:
        place = next(place for place, row in enumerate(rows) if type(row) in odd)
        raise BasketryError(
            f"Each basket must be a list of items, got {rows[place]!r} at position {place}.",
            'Write baskets like [["fig", "oat"], ["fig"]].',
        )
    if not all(issubclass(kind, Sized) for kind in kinds):
        rows = [list(row) for row in rows]
    if options.layout in _BY_COLUMN:
        if len(set(map(len, rows))) != 1:
            raise BasketryError(f"For the layout {options.layout}, all rows must be equally long.")
        columns = zip(numbered_names(len(rows[0])), zip(*rows, strict=True), strict=True)
        return FrameGrid(origin, as_frame(dict(columns)))
    if not options.layout and _are_order_lines(rows[:MOST_ROWS]):
        raise AmbiguousInputError(
            f"The pairs in {origin.name} may be a basket and an item, or baskets of two items.",
            [{"layout": "long"}, {"layout": "lists"}],
        )
    cells = pool_lists(rows)
    if origin.is_text and cells.pooled.values.dtype == pl.String:
        cells = cells._replace(pooled=cells.pooled.holding(trim(cells.pooled.values)))
    return FrameGrid(origin._replace(layout="lists"), beside, cells)


def _are_order_lines(rows: list[Any]) -> bool:
    """Say whether the rows are pairs of a number, which repeats, and a name."""
    if not all(
        isinstance(row, tuple | list) and list(map(type, row)) == [int, str] for row in rows
    ):
        return False
    return 1 < len({number for number, _ in rows}) < len(rows)
