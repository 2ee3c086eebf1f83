"""One-hot frames as sparse matrices."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from basketry.errors import BasketryError
from basketry.kernels.arrays import Flags, offsets_of

Matrix = csr_array | csc_array


class OneHot(NamedTuple):
    """The cells that hold 1, and those that are null; None if none is."""

    ones: Matrix
    nulls: Flags | None = None


def read_onehot(frame: pd.DataFrame, *, null_values: bool) -> OneHot:
    """Check that every cell is 0 or 1, or else null if that is allowed."""
    if not isinstance(frame, pd.DataFrame):
        raise BasketryError(
            f"df must be a one-hot pandas DataFrame, got a {type(frame).__name__}.",
            "basketry.mine_itemsets takes lists, files and other frames as they are.",
        )
    dtypes = set(frame.dtypes)
    if frame.size and not null_values and all(map(_is_sparse_with_zeros, dtypes)):
        return OneHot(_from_sparse(frame))
    ones, nulls = _classify(frame.to_numpy(), null_values=null_values)
    return OneHot(compress(ones), nulls)


def compress(flags: Flags) -> Matrix:
    """Return the true cells, reading them in the order in which they lie in memory."""
    if flags.flags.f_contiguous and not flags.flags.c_contiguous:
        return compress(flags.T).T
    n_rows, n_columns = flags.shape
    places = np.flatnonzero(flags)
    offsets = np.searchsorted(places, np.arange(n_rows + 1) * n_columns)
    cells = (np.ones(len(places), np.bool_), places % max(1, n_columns), offsets)
    return csr_array(cells, shape=flags.shape)


def _is_sparse_with_zeros(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.fill_value in (0, np.nan)


def _from_sparse(frame: pd.DataFrame) -> Matrix:
    arrays: list[Any] = [column.array for _, column in frame.items()]
    ones, _ = _classify(np.concatenate([array.sp_values for array in arrays]), null_values=False)
    rows = [array.sp_index.indices for array in arrays]
    offsets = offsets_of(np.array([len(each) for each in rows]))
    return csc_array((ones, np.concatenate(rows), offsets), shape=frame.shape)


def _classify(values: np.ndarray, *, null_values: bool) -> tuple[Flags, Flags | None]:
    if values.dtype == np.bool_:
        return values, None
    nulls = pd.isna(values)
    has_nulls = bool(nulls.any())
    if has_nulls and not null_values:
        raise BasketryError(
            "NaN values are not permitted in the DataFrame when null_values=False.",
            "Use df.fillna(False) if they mean not bought, or fpgrowth with null_values=True.",
        )
    if has_nulls:
        values = np.where(nulls, 0, values)
    ones = values == 1
    if (is_odd := ~ones & (values != 0)).any():
        raise BasketryError(
            "The allowed values for a DataFrame are True, False, 0, 1"
            f"{', NaN' * null_values}. Found value {values[is_odd][0]}.",
            "For quantities, pass df > 0.",
        )
    return ones, nulls if has_nulls else None
