"""mlxtend's four miners. All run the engine's quickest search, as the answer is the same.

They make no use of Polars, so that they work in a forked process, as mlxtend's do.
"""

import math
from bisect import bisect_left

import numpy as np
import pandas as pd

from basketry.compat.mlxtend.frozensets import by_size, objects, to_frozensets
from basketry.compat.mlxtend.nulls import NullCounter
from basketry.compat.mlxtend.onehot import Matrix, compress, read_onehot
from basketry.errors import BasketryError, TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Longs, Sets
from basketry.mining.database import Database, rising
from basketry.mining.guard import Guard
from basketry.mining.search import Search
from basketry.mining.search.condensed import find_closed
from basketry.mining.search.depth_first import search_eclat
from basketry.mining.trees import build_lattice
from basketry.options.checks import number, whole_number


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Return the `support` and the `itemsets` of a one-hot frame, by size and then by column.

    `verbose`, `low_memory` and `n_jobs` have no effect.

    >>> frame = pd.DataFrame({"fig": [True, True], "oat": [True, False]})
    >>> apriori(frame, min_support=0.6, use_colnames=True).to_numpy().tolist()
    [[1.0, frozenset({'fig'})]]
    """
    return _mine(df, min_support, use_colnames, max_len)


def hmine(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """Return what `apriori` does."""
    return _mine(df, min_support, use_colnames, max_len)


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """Return what `apriori` does. With `null_values`, a support is over the rows that are known."""
    return _mine(df, min_support, use_colnames, max_len, null_values=null_values)


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """Return the frequent itemsets that have no frequent superset and at most `max_len` items."""
    return _mine(df, min_support, use_colnames, max_len, null_values=null_values, maximal=True)


def _mine(
    frame: pd.DataFrame,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    *,
    null_values: bool = False,
    maximal: bool = False,
) -> pd.DataFrame:
    least = number("min_support", min_support)
    if not 0 < least <= 1:
        raise BasketryError(
            f"min_support must be above 0 and at most 1, got {min_support}.",
            "It is a share of the rows: divide a number of rows by len(df).",
        )
    ones, nulls = read_onehot(frame, null_values=null_values)
    is_unlimited = not max_len or max_len == math.inf
    max_size = frame.shape[1] + 1 if is_unlimited else whole_number("max_len", max_len)
    n_rows = len(frame)
    # Rounding never reverses an order, so this keeps all that exact fractions would keep.
    min_count = 1 + bisect_left(range(1, n_rows + 1), least, key=lambda count: count / n_rows)
    if nulls is None:
        sets, counts = _search(ones, min_count, max_size, maximal)
        supports = counts / n_rows
    else:
        flags = ones.toarray()
        sets, _ = _search(_perhaps_bought(flags, nulls, least), min_count, max_size, maximal)
        counter = NullCounter(flags, nulls, Job())
        supports = _share(counter.holding(sets), counter.knowing(sets))
    order = _by_size_and_column(sets)
    order = order[supports[order] >= least]
    labels = objects(frame.columns.tolist() if use_colnames else range(frame.shape[1]))
    itemsets = to_frozensets(sets, labels)[order]
    return pd.DataFrame({"support": supports[order], "itemsets": itemsets}, copy=False)


def _search(cells: Matrix, min_count: int, max_size: int, maximal: bool) -> tuple[Sets, Longs]:
    """Return the frequent sets of column numbers, with their counts."""
    database, columns = _frequent_columns(cells, min_count)
    search = Search(min_count, min(max_size, len(columns) + 1), Guard(), Job())
    try:
        if maximal:
            sets, counts = find_closed(database, search, maximal=True)
        else:
            nodes = search_eclat(database, search)
            lattice = build_lattice(nodes, search.guard, search.job, linked=False)
            # The first is the empty set.
            sets, counts = Sets(lattice.offsets[1:], lattice.item_ids), lattice.counts[1:]
    except TooManyResultsError as error:
        fact = f"Stopped: there are too many {error.what} to hold."
        raise TooManyResultsError(fact, "Raise min_support, or limit max_len.") from None
    if maximal:
        fitting = np.flatnonzero(sets.sizes <= max_size)
        sets, counts = sets.take(fitting), counts[fitting]
    return rising(sets.offsets, columns[sets.item_ids]), counts.astype(np.int64)


def _frequent_columns(cells: Matrix, min_count: int) -> tuple[Database, Longs]:
    """Return the rows with the frequent columns as items, commonest first, and those columns."""
    by_column = cells.tocsc()
    by_column.eliminate_zeros()
    counts = np.diff(by_column.indptr).astype(np.int64)
    columns = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    by_row = by_column[:, columns].tocsr()
    by_row.sort_indices()
    rows = Sets(by_row.indptr.astype(np.int64), by_row.indices.astype(np.uint32))
    return Database(rows, None, counts[columns], cells.shape[0]), columns


def _perhaps_bought(ones: Flags, nulls: Flags, least: float) -> Matrix:
    """Count the nulls of the frequent columns as purchases, as mlxtend does to find candidates."""
    is_frequent = _share(ones.sum(axis=0), (~nulls).sum(axis=0)) >= least
    return compress((ones | nulls) & is_frequent)


def _share(counts: Longs, totals: Longs) -> Floats:
    return counts / np.maximum(totals, 1)


def _by_size_and_column(sets: Sets) -> Longs:
    # NumPy sorts narrow integers by radix.
    narrow = np.min_scalar_type(sets.item_ids.max(initial=0))
    runs = [rows[np.lexsort(columns.T[::-1].astype(narrow))] for rows, columns in by_size(sets)]
    return np.concatenate([np.empty(0, np.int64), *runs])
