"""List columns made from NumPy buffers, without a copy."""

import nanoarrow as na
import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.kernels.arrays import Longs


def list_column(offsets: Longs, values: NDArray[np.integer]) -> pl.Series:
    """Return the lists that `offsets` cuts `values` into.

    >>> list_column(np.array([0, 2, 3]), np.array([7, 8, 9])).to_list()
    [[7, 8], [9]]
    """
    child = na.c_array_from_buffers(
        getattr(na, values.dtype.name)(), len(values), [None, values], 0
    )
    lists = na.c_array_from_buffers(
        na.large_list(child.schema), len(offsets) - 1, [None, offsets], 0, children=[child]
    )
    return pl.Series(lists)
