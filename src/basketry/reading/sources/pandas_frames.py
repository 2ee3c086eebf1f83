"""pandas frames as a source, whether or not PyArrow is there."""

from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from basketry.kernels.arrays import offsets_of
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import with_names
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.matrices import positive_cells
from basketry.reading.sources.python_values import as_series
from basketry.reading.sources.scan import Origin, PooledCells, TableSource, distinct_names
from basketry.reading.vocabulary import is_id_name


def open_pandas(frame: Any, options: ReadOptions, origin: Origin) -> TableSource:
    """Open a frame, with its index as columns if that has a name. A sparse one is one-hot."""
    # `margins=True` gives a pivot table a last row and a last column of totals.
    if frame.size and str(frame.index[-1]) == str(frame.columns[-1]) in ("All", "Total"):
        frame = frame.iloc[:-1, :-1]
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    labels = [_label(label) for label in frame.columns]
    names = distinct_names(list(map(str, labels)))
    origin = origin._replace(labels=dict(zip(names, labels, strict=True)))
    columns = dict(zip(names, (cells for _, cells in frame.items()), strict=True))
    cells = None
    if options.layout in (None, "onehot") and any(map(_is_sparse, columns.values())):
        items = with_names(options, names).columns or [
            name
            for name, cells in columns.items()
            if cells.dtype.kind in "biuf"
            and name not in options.roles
            and (_is_sparse(cells) or not is_id_name(name))
        ]
        labelled = as_series([origin.labels[name] for name in items])
        cells = _pool([columns.pop(name) for name in items], labelled)
        origin = origin._replace(layout="onehot")
    return FrameSource(origin, pl.DataFrame({n: _convert(c) for n, c in columns.items()}), cells)


def _label(label: Any) -> str | int:
    if isinstance(label, tuple):
        label = label[0] if label[-1] == "" else label[-1]
    return int(label) if isinstance(label, Integral) else str(label)


def _is_sparse(cells: Any) -> bool:
    is_sparse = hasattr(cells.dtype, "fill_value") and cells.dtype.kind in "biuf"
    return is_sparse and not cells.dtype.fill_value > 0


def _pool(columns: list[Any], labels: pl.Series) -> PooledCells:
    from scipy.sparse import csc_array

    rows = [
        cells.array.sp_index.indices[cells.array.sp_values > 0]
        if _is_sparse(cells)
        else np.flatnonzero((cells > 0).fillna(False))
        for cells in columns
    ]
    offsets = offsets_of(np.array([len(each) for each in rows]))
    parts = (np.ones(offsets[-1], np.bool_), np.concatenate(rows), offsets)
    return positive_cells(csc_array(parts, shape=(len(columns[0]), len(columns))), labels)


def _convert(cells: Any) -> pl.Series:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biufM":
        values = cells.to_numpy("datetime64[us]" if cells.dtype.kind == "M" else None)
        return pl.Series(values, nan_to_null=True)
    if cells.dtype.name == "category":
        codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
        names = as_series(cells.cat.categories.tolist())
        is_text = names.dtype == pl.String
        return (names.cast(pl.Enum(names.drop_nulls().unique())) if is_text else names).gather(
            codes
        )
    if getattr(cells.dtype, "storage", None) == "pyarrow":
        return pl.Series(cells.array.__arrow_array__())
    return as_series(cells.tolist())
