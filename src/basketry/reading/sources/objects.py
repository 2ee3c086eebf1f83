"""Python objects as a source: frames of any library, matrices, and iterables of baskets."""

import sys
from collections.abc import Iterable, Mapping, Sized
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import trim
from basketry.reading.sample import MOST_ROWS, Sample, numbered_names, pieces_move
from basketry.reading.sources.frame import FrameSource, blame, split_lists
from basketry.reading.sources.histories import holds_histories, open_histories
from basketry.reading.sources.matrices import is_matrix, open_matrix
from basketry.reading.sources.pandas_frames import open_pandas
from basketry.reading.sources.python_values import as_frame, as_series, frame_of_records, pool_lists
from basketry.reading.sources.scan import Origin, Pool, PooledCells, TableSource, distinct_names
from basketry.reading.vocabulary import is_id_name, role_of

_BY_COLUMN = ("long", "onehot", "table")


def open_object(source: Any, options: ReadOptions, origin: Origin | None = None) -> TableSource:
    """Open anything that is not a file."""
    origin = origin or Origin(f"the {type(source).__name__}")
    with blame(origin.name.capitalize() if not origin.paths else origin.name):
        return _open_object(source, options, origin)


def _open_object(source: Any, options: ReadOptions, origin: Origin) -> TableSource:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return FrameSource(origin, source, item=options.item)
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
        frame = series.struct.unnest() if is_table else series.to_frame("items")
        return FrameSource(origin, frame, item=options.item)
    if isinstance(source, Mapping):
        if (records := wrapped_records(source)) is not None:
            return _open_rows(records, options, origin, [])
        if _is_by_column(source, options):
            return FrameSource(origin, as_frame(source))
        return _open_rows(list(source.values()), options, origin, list(source))
    if (
        not isinstance(source, Iterable)
        or isinstance(source, bytes)
        or getattr(source, "ndim", 1) == 0
    ):
        raise BasketryError(
            f"Baskets cannot be read from a value of the type {type(source).__name__}.",
            "Give a file's name, a DataFrame, a 0/1 matrix or a list of lists.",
        )
    if isinstance(source, np.ndarray) and (fields := source.dtype.names):
        return FrameSource(origin, as_frame({name: source[name].tolist() for name in fields}))
    rows = source.tolist() if isinstance(source, np.ndarray) else list(source)
    return _open_rows(rows, options, origin, [])


def wrapped_records(source: Mapping[Any, Any]) -> list[Any] | None:
    """Return the records of a reply such as `{"orders": [...], "page": 1}`, or of one order."""
    lists = {name: each for name, each in islice(source.items(), 100) if isinstance(each, list)}
    if len(lists) != 1 or not isinstance(next(iter(*lists.values()), None), Mapping):
        return None
    is_one_order = any(role_of(str(name)) == "basket" for name in source.keys() - lists)
    return [source] if is_one_order else next(iter(lists.values()))


def _is_by_column(source: Mapping[Any, Any], options: ReadOptions) -> bool:
    """Tell a dict of columns from a dict of baskets."""
    if options.item or options.layout in _BY_COLUMN or options.derive:
        return True
    return len(source) < 100 and any(role_of(str(name)) in ("item", "list") for name in source)


def _open_rows(
    rows: list[Any], options: ReadOptions, origin: Origin, ids: list[Any]
) -> TableSource:
    kinds = set(map(type, rows))
    beside = pl.DataFrame({"id": as_series(ids)} if ids else {})
    if kinds and all(issubclass(kind, Mapping) for kind in kinds) and not ids:
        return FrameSource(origin, frame_of_records(rows), item=options.item)
    if kinds and all(issubclass(kind, str) for kind in kinds):
        return FrameSource(origin, pl.DataFrame([*beside, pl.Series("items", rows)]))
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
    if holds_histories(rows):
        return open_histories(rows, origin)
    if not ids and (frame := _as_columns(rows, options)) is not None:
        return FrameSource(origin, frame)
    if not options.layout:
        _ask_about_rows(rows[:MOST_ROWS], origin, is_dict=bool(ids))
    cells = pool_lists(rows)
    if options.item_separator:
        cells = _split_items(cells, options.item_separator)
    elif not options.layout:
        _ask_about_joined_items(cells, origin)
    if origin.is_text and cells.pooled.values.dtype == pl.String:
        cells = cells._replace(pooled=cells.pooled.holding(trim(cells.pooled.values)))
    return FrameSource(origin._replace(layout="lists"), beside, cells)


def _ask_about_joined_items(cells: PooledCells, origin: Origin) -> None:
    """Ask about lists that each hold one string, such as "tea,jam", which was never split."""
    names = cells.pooled.values
    if names.dtype == pl.String and np.diff(cells.offsets).max(initial=0) == 1:
        for separator in ",;|":
            is_joined = names.str.contains(separator, literal=True)
            if is_joined.any() and pieces_move(
                [name.split(separator) for name in names.drop_nulls()[:MOST_ROWS]]
            ):
                raise AmbiguousInputError(
                    f"Each list in {origin.name} holds one string, such as "
                    f"{names.filter(is_joined)[0]!r}. It may be several items, or one.",
                    [{"item_separator": separator}, {"layout": "lists"}],
                )


def _split_items(cells: PooledCells, separator: str) -> PooledCells:
    pieces = split_lists(cells.pooled.cells(), Pool((), split=separator))
    return pieces._replace(offsets=pieces.offsets[cells.offsets])


def _as_columns(rows: list[Any], options: ReadOptions) -> pl.DataFrame | None:
    """Make a frame of the rows, if the options, their fields or a header mark them as records."""
    if not rows or options.layout in ("lines", "lists"):
        return None
    names = getattr(rows[0], "_fields", None)
    if len(rows[0]) < 100 and {"basket", "item"} <= {role_of(str(cell)) for cell in rows[0]}:
        is_header = not any(
            set(map(str, rows[0])) & set(map(str, row)) for row in rows[1:MOST_ROWS]
        )
        if is_header and len(rows) > 2 and len(set(map(len, rows))) == 1:
            names, rows = distinct_names(list(map(str, rows[0]))), rows[1:]
    if not (names or options.item or options.layout):
        return None
    if len(set(map(len, rows))) != 1:
        raise BasketryError("Rows that are read by column must all be equally long.")
    columns = zip(names or numbered_names(len(rows[0])), zip(*rows, strict=True), strict=True)
    return as_frame(dict(columns))


def _ask_about_rows(rows: list[Any], origin: Origin, *, is_dict: bool) -> None:
    """Ask about rows of one length that look more like a table than like baskets."""
    if len(rows) < 2 or len(set(map(len, rows))) != 1 or not len(rows[0]):
        return
    cells = list(chain.from_iterable(rows))
    is_numeric = all(isinstance(cell, Real | np.bool_) for cell in cells)
    if is_numeric and set(cells) <= {0, 1} and any(len(set(row)) < len(row) for row in rows):
        layout, reading = "onehot", "flags"
    elif is_dict:
        words = ([cell for cell in row if isinstance(cell, str) and cell] for row in rows)
        if not any(len(row) > 2 and len(set(row)) <= 0.7 * len(row) for row in words):
            return
        layout, reading = "table", "the columns of a table"
    elif _are_order_lines(rows):
        layout, reading = "long", "order lines"
    else:
        return
    raise AmbiguousInputError(
        f"The lists in {origin.name} may be {reading}, or baskets.",
        [{"layout": layout}, {"layout": "lists"}],
    )


def _are_order_lines(rows: list[Any]) -> bool:
    """Say whether each row starts with a serial number, which repeats, and goes on to a name."""
    if len(rows[0]) < 2 or not all(isinstance(row, tuple | list) for row in rows):
        return False
    key, item = Sample(numbered_names(2), rows).profiles
    prefix = key.serial_prefix
    if prefix is None or key.is_unique or len(key.distinct) < 2 or not item.is_words:
        return False
    return not prefix or (item.serial_prefix is None and (len(prefix) == 1 or is_id_name(prefix)))
