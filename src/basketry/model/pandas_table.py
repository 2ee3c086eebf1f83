"""A result's table as a pandas DataFrame. It needs pandas, and not PyArrow."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from basketry.model.entries import entries_of


def as_pandas(table: pl.DataFrame) -> pd.DataFrame:
    """Return the table with each list as a tuple, which can be grouped by, compared and pickled."""
    return pd.DataFrame({column.name: _values(column) for column in table}, copy=False)


def _values(column: pl.Series) -> Any:
    if isinstance(column.dtype, pl.List):
        return _objects(column)
    if isinstance(column.dtype, pl.Enum):
        codes = column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        kinds = pd.CategoricalDtype(column.dtype.categories.to_list(), ordered=True)
        return pd.Categorical.from_codes(codes, dtype=kinds)
    return column.to_numpy(writable=True)


def _objects(column: pl.Series) -> NDArray[np.object_]:
    """Return the values as Python objects. All the uses of an item share one string."""
    if isinstance(column.dtype, pl.Enum) and not column.has_nulls():
        names: NDArray[np.object_] = np.array(column.dtype.categories.to_list(), object)
        return names.take(column.to_physical().cast(pl.Int64).to_numpy())
    if not isinstance(column.dtype, pl.List):
        return np.fromiter(column.to_list(), object, len(column))
    members = _objects(entries_of(column))
    sizes = column.list.len().cast(pl.Int64).fill_null(0).to_numpy()
    starts, tuples = sizes.cumsum() - sizes, np.empty(len(column), object)
    tuples.fill(())
    for size in np.flatnonzero(np.bincount(sizes)[1:]) + 1:
        rows = np.flatnonzero(sizes == size)
        by_place = members[starts[rows] + np.arange(size)[:, None]].tolist()
        tuples[rows] = np.fromiter(zip(*by_place, strict=True), object, len(rows))
    tuples[column.is_null().to_numpy()] = None
    return tuples
