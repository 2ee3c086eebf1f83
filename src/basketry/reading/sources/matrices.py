"""NumPy and SciPy matrices, with a column for each item."""

import sys
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import Message, mention
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.scan import Origin, PooledCells, TableSource


def is_matrix(source: Any, options: ReadOptions) -> bool:
    """Say whether `source` is a one-hot matrix, or ask if its numbers could also be items."""
    # A library that the user has not imported cannot have made the source.
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(source):
        return bool(source.ndim == 2)
    if not (isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind in "biuf"):
        return False
    if options.layout is None and source.dtype != bool and ((source > 1) | (source < 0)).any():
        raise AmbiguousInputError(
            "The array holds more than 0 and 1: quantities, or the items of a basket in each row.",
            [{"layout": "onehot"}, {"layout": "lines"}],
        )
    return options.layout in (None, "onehot")


def open_matrix(matrix: Any, options: ReadOptions, origin: Origin) -> TableSource:
    """Open a matrix, whose items are the numbers of its columns unless `options` name them."""
    n_columns = matrix.shape[1]
    if options.columns and len(options.columns) != n_columns:
        raise BasketryError(
            Message(
                mention("columns"), f" must name all {n_columns:,}, got {len(options.columns):,}."
            )
        )
    cells = positive_cells(matrix, pl.Series(options.columns or np.arange(n_columns)))
    return FrameSource(origin._replace(layout="onehot"), pl.DataFrame(), cells)


def positive_cells(matrix: Any, labels: pl.Series) -> PooledCells:
    """Return, for each row, the labels of the columns where it is above 0."""
    if isinstance(matrix, np.ndarray):
        places = np.flatnonzero(np.ma.filled(matrix if matrix.dtype == bool else matrix > 0, False))
        offsets = np.searchsorted(places, np.arange(len(matrix) + 1) * len(labels))
        return PooledCells(
            offsets, Column((places % max(1, len(labels))).astype(np.uint32), labels)
        )
    rows = matrix.tocsr(copy=True) > 0
    return PooledCells(rows.indptr.astype(np.int64), Column(rows.indices.astype(np.uint32), labels))
