"""mlxtend's four miners. All run the engine's quickest search, as the answer is the same."""

from bisect import bisect_left

import numpy as np
import pandas as pd

from basketry.compat.mlxtend.frozensets import by_size, objects, rising, to_frozensets
from basketry.compat.mlxtend.nulls import NullCounter
from basketry.compat.mlxtend.onehot import Matrix, compress, read_onehot
from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Longs, Sets, offsets_of
from basketry.mining.itemsets import mine_itemsets
from basketry.options.checks import whole_number
from basketry.options.mining import Kind, Threshold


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
    return _mine(df, min_support, use_colnames, max_len, null_values=null_values, kind="maximal")


def _mine(
    frame: pd.DataFrame,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    *,
    null_values: bool = False,
    kind: Kind = "all",
) -> pd.DataFrame:
    least = Threshold(min_support=min_support).min_support or 0.5
    max_size = whole_number("max_len", max_len) if max_len else None
    ones, nulls = read_onehot(frame, null_values=null_values)
    n_rows = len(frame)
    # Rounding never reverses an order, so this keeps all that exact fractions would keep.
    min_count = 1 + bisect_left(range(1, n_rows + 1), least, key=lambda count: count / n_rows)
    if nulls is None:
        sets, counts = _search(ones, min_count, max_size, kind)
        supports = counts / n_rows
    else:
        flags = ones.toarray()
        sets, _ = _search(_perhaps_bought(flags, nulls, least), min_count, max_size, kind)
        counter = NullCounter(flags, nulls, Job())
        supports = _share(counter.holding(sets), counter.knowing(sets))
    order = _by_size_and_column(sets)
    order = order[supports[order] >= least]
    labels = objects(frame.columns.tolist() if use_colnames else range(frame.shape[1]))
    itemsets = to_frozensets(sets, labels)[order]
    return pd.DataFrame({"support": supports[order], "itemsets": itemsets}, copy=False)


def _search(cells: Matrix, min_count: int, max_size: int | None, kind: Kind) -> tuple[Sets, Longs]:
    """Return the frequent sets of column numbers, with their counts."""
    if not cells.data.any():
        return Sets(np.zeros(1, np.int64), np.empty(0, np.uint32)), np.empty(0, np.int64)
    try:
        found = mine_itemsets(cells, min_count=min_count, max_size=max_size, kind=kind, sort=None)
    except TooManyResultsError as error:
        fact = str(error).splitlines()[0]
        raise TooManyResultsError(fact, "Try a higher min_support, or max_len=3.") from None
    items = found.table["items"]
    offsets = offsets_of(items.list.len().to_numpy())
    columns = items.explode(empty_as_null=False).to_numpy()
    return rising(offsets, columns), found.table["count"].to_numpy()


def _perhaps_bought(ones: Flags, nulls: Flags, least: float) -> Matrix:
    """Take nulls for purchases, in the frequent columns: mlxtend finds its candidates so."""
    is_frequent = _share(ones.sum(axis=0), (~nulls).sum(axis=0)) >= least
    return compress((ones | nulls) & is_frequent)


def _share(counts: Longs, totals: Longs) -> Floats:
    return counts / np.maximum(totals, 1)


def _by_size_and_column(sets: Sets) -> Longs:
    # NumPy sorts narrow integers by radix.
    narrow = np.min_scalar_type(sets.item_ids.max(initial=0))
    runs = [rows[np.lexsort(columns.T[::-1].astype(narrow))] for rows, columns in by_size(sets)]
    return np.concatenate([np.empty(0, np.int64), *runs])
