"""Python objects as a source: frames of any library, matrices, and iterables of baskets."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.arrays import offsets_of
from basketry.reading.cleaning import trim
from basketry.reading.columns import Column
from basketry.reading.options import Options
from basketry.reading.sample import numbered_names
from basketry.reading.sources.frame import FrameGrid
from basketry.reading.sources.grid import Cells, Grid, Origin, distinct_names
from basketry.reading.vocabulary import role_of


def open_object(source: Any, options: Options, origin: Origin | None = None) -> Grid:
    """Open anything that is not a file."""
    origin = origin or Origin(f"a {type(source).__name__}".replace("a nd", "an "))
    # A library that the user has not imported cannot have made the source.
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return FrameGrid(origin, source)
    if pandas and isinstance(source, pandas.DataFrame):
        return _open_pandas(source, options, origin)
    if pandas and isinstance(source, pandas.Series):
        return _open_pandas(source.to_frame("items"), options, origin)
    if (sparse and sparse.issparse(source)) or _is_matrix(source, options):
        return _open_matrix(source, options, origin)
    if (
        isinstance(source, pl.Series)
        or hasattr(source, "__arrow_c_array__")
        or hasattr(source, "__arrow_c_stream__")
    ):
        series = pl.Series(source)
        is_table = isinstance(series.dtype, pl.Struct)
        return FrameGrid(origin, series.struct.unnest() if is_table else series.to_frame("items"))
    if isinstance(source, Mapping):
        if (
            options.item
            or options.layout in ("long", "onehot", "table")
            or options.derive
            or {role_of(str(name)) for name in source} & {"item", "list", "basket"}
        ):
            return FrameGrid(origin, _from_columns(source))
        return _open_lists(
            list(source.values()), origin, pl.DataFrame({"id": _series(list(source))})
        )
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise BasketryError(
            f"Baskets cannot be read from {origin.name}.",
            "Give a file's name, a DataFrame, a 0/1 matrix or a list of lists.",
        )
    return _open_rows(
        source.tolist() if isinstance(source, np.ndarray) else list(source), options, origin
    )


def _open_rows(rows: list[Any], options: Options, origin: Origin) -> Grid:
    kinds = set(map(type, rows))
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
        names = dict.fromkeys(chain.from_iterable(rows))
        return FrameGrid(origin, _from_columns({n: [row.get(n) for row in rows] for n in names}))
    if kinds and all(issubclass(kind, str) for kind in kinds):
        return FrameGrid(origin, pl.DataFrame({"items": rows}))
    if odd := [k for k in kinds if issubclass(k, str | bytes) or not issubclass(k, Iterable)]:
        place = next(place for place, row in enumerate(rows) if type(row) in odd)
        raise BasketryError(
            f"Each basket must be a list of items, got {rows[place]!r} at position {place}.",
            'Write baskets like [["fig", "oat"], ["fig"]].',
        )
    if not all(hasattr(kind, "__len__") for kind in kinds):
        rows = [list(row) for row in rows]
    if options.layout in ("long", "onehot", "table"):
        if len(set(map(len, rows))) != 1:
            raise BasketryError(f"For the layout {options.layout}, all rows must be equally long.")
        columns = zip(numbered_names(len(rows[0])), zip(*rows, strict=True), strict=True)
        return FrameGrid(origin, _from_columns(dict(columns)))
    return _open_lists(rows, origin, pl.DataFrame())


def _open_lists(rows: list[Any], origin: Origin, beside: pl.DataFrame) -> Grid:
    if any(issubclass(kind, str) or not hasattr(kind, "__len__") for kind in set(map(type, rows))):
        raise BasketryError("Each basket must be a list of items.", 'Write it like ["fig", "oat"].')
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    code_of: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(
            map(code_of.__getitem__, chain.from_iterable(rows)), np.uint32, offsets[-1]
        )
    except TypeError as error:
        raise BasketryError(f"An item must be text or a number, got an {error}.") from None
    names = _series(list(code_of))
    items = Column(codes, trim(names) if origin.is_text and names.dtype == pl.String else names)
    return FrameGrid(origin._replace(layout="lists"), beside, Cells(offsets, items))


def _series(values: list[Any]) -> pl.Series:
    """Make a series of numbers if all the values are, of lists if they are, or else of text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}, {float}):
        return pl.Series(values)
    values = (
        [None if _is_missing(value) else value for value in values] if kinds != {int} else values
    )
    kinds = set(map(type, values)) - {type(None)}
    if kinds and all(
        issubclass(kind, list | set | frozenset | np.ndarray | tuple) for kind in kinds
    ):
        lists: list[Any] = [[] if value is None else value for value in values]
        flat = _series(list(chain.from_iterable(lists))).implode()
        bounds = offsets_of(np.fromiter(map(len, lists), np.int64, len(lists)))
        nested = pl.lit(flat).first().list.slice(pl.lit(bounds[:-1]), pl.lit(np.diff(bounds)))
        return pl.select(
            pl.when(pl.Series([v is not None for v in values])).then(nested)
        ).to_series()
    if kinds and all(issubclass(kind, bool | np.bool_) for kind in kinds):
        return pl.Series([None if value is None else bool(value) for value in values])
    if all(issubclass(kind, Integral) for kind in kinds):
        numbers = pl.Series(
            [None if v is None else int(v) for v in values], dtype=pl.Int64, strict=False
        )
        if numbers.null_count() == values.count(None):
            return numbers
    elif all(issubclass(kind, Real) for kind in kinds):
        return pl.Series([None if value is None else float(value) for value in values])
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value == "" if isinstance(value, str) else type(value).__name__ in ("NAType", "NaTType")


def _from_columns(columns: Mapping[Any, Any]) -> pl.DataFrame:
    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        raise BasketryError("A dict that stands for a table must hold a list for each column.")
    return pl.DataFrame({str(name): _series(list(cells)) for name, cells in columns.items()})


def _is_matrix(source: Any, options: Options) -> bool:
    if not (isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf"):
        return False
    if options.layout is None and source.dtype != bool and ((source > 1) | (source < 0)).any():
        raise AmbiguousInputError(
            "The array holds more than 0 and 1: quantities, or the items of a basket in each row.",
            [{"layout": "onehot"}, {"layout": "lines"}],
        )
    return options.layout in (None, "onehot")


def _open_matrix(matrix: Any, options: Options, origin: Origin) -> Grid:
    n_columns = matrix.shape[1]
    if options.columns and len(options.columns) != n_columns:
        raise BasketryError(
            f"columns must name all {n_columns:,} columns, got {len(options.columns):,}."
        )
    labels = pl.Series(options.columns or np.arange(n_columns))
    return FrameGrid(
        origin._replace(layout="onehot"), pl.DataFrame(), _positive_cells(matrix, labels)
    )


def _positive_cells(matrix: Any, labels: pl.Series) -> Cells:
    if isinstance(matrix, np.ndarray):
        places = np.flatnonzero(np.asarray(matrix if matrix.dtype == bool else matrix > 0))
        offsets = np.searchsorted(places, np.arange(len(matrix) + 1) * len(labels))
        return Cells(offsets, Column((places % max(1, len(labels))).astype(np.uint32), labels))
    rows = matrix.tocsr(copy=True) > 0
    return Cells(rows.indptr.astype(np.int64), Column(rows.indices.astype(np.uint32), labels))


def _open_pandas(frame: Any, options: Options, origin: Origin) -> Grid:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    labels = [
        label[-1] or label[0] if isinstance(label, tuple) else label for label in frame.columns
    ]
    names = distinct_names([str(label) for label in labels])
    own = {
        n: int(label) if isinstance(label, Integral) else str(label)
        for n, label in zip(names, labels, strict=True)
    }
    origin, columns = (
        origin._replace(labels=own),
        dict(zip(names, (c for _, c in frame.items()), strict=True)),
    )
    sparse = {
        name: cells.array
        for name, cells in columns.items()
        if str(cells.dtype).startswith("Sparse")
        and cells.dtype.kind in "biuf"
        and not cells.array.fill_value > 0
    }
    if options.layout not in (None, "onehot") or options.columns:
        sparse = {}
    beside = pl.DataFrame(
        {name: _from_pandas(cells) for name, cells in columns.items() if name not in sparse}
    )
    others = [name for name in beside.columns if name not in options.roles]
    if not sparse:
        return FrameGrid(origin, beside)
    from scipy.sparse import csc_array

    sparse |= {
        name: sys.modules["pandas"].arrays.SparseArray(columns[name] > 0)
        for name in others
        if columns[name].dtype.kind in "biuf" and role_of(name) not in ("id", "basket", "customer")
    }
    rows = [array.sp_index.indices for array in sparse.values()]
    is_bought = np.concatenate([array.sp_values > 0 for array in sparse.values()])
    parts = (is_bought, np.concatenate(rows), offsets_of(np.array([len(each) for each in rows])))
    matrix = csc_array(parts, shape=(len(frame), len(sparse)))
    cells = _positive_cells(matrix, _series([own[name] for name in sparse]))
    return FrameGrid(origin._replace(layout="onehot"), beside.drop(sparse, strict=False), cells)


def _from_pandas(cells: Any) -> pl.Series:
    """Convert a column, whether or not PyArrow is there."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM":
        values = cells.to_numpy()
        return pl.Series(
            values.astype("datetime64[us]") if cells.dtype.kind == "M" else values, nan_to_null=True
        )
    if str(cells.dtype) == "category":
        codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
        names = _series(cells.cat.categories.tolist())
        return (names.cast(pl.Enum(names.unique())) if names.dtype == pl.String else names).gather(
            codes
        )
    if getattr(cells.dtype, "storage", None) == "pyarrow":
        return pl.Series(cells.array.__arrow_array__())
    return _series(cells.tolist())
