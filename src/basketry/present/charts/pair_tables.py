"""The pairs that the network and the heat map draw."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Sets
from basketry.mining.counting import count_sets
from basketry.model.baskets import Baskets
from basketry.model.results import Pairs, Rules
from basketry.options.inputs import Label


def pairs_in(result: Rules | Pairs) -> pl.DataFrame:
    """Return the distinct pairs of a result, in its order, as columns `a` and `b`."""
    if isinstance(result, Pairs):
        return result.table
    left, right = pl.col("antecedent").list, pl.col("consequent").list
    pairs = result.table.filter(left.len() == 1, right.len() == 1).select(
        pl.exclude("antecedent", "consequent"), a=left.first(), b=right.first()
    )
    ends = pl.col("a").to_physical(), pl.col("b").to_physical()
    key = pl.struct(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
    return pairs.filter(key.is_first_distinct())


def best_confirmed_pairs(source: Rules | Pairs, n_items: int) -> pl.DataFrame:
    """Return the best confirmed pairs that take up no more than `n_items` items."""
    pairs = pairs_in(source)
    if "verdict" not in pairs.columns:
        return pairs.clear()
    pairs = pairs.filter(verdict="confirmed").head(3 * n_items // 2)
    seen: set[Label] = set()
    fits = []
    for pair in pairs.select("a", "b").iter_rows():
        fits.append(len(seen.union(pair)) <= n_items)
        seen.update(pair if fits[-1] else ())
    return pairs.filter(pl.Series(fits, dtype=pl.Boolean))


def items_of(pairs: pl.DataFrame, limit: int) -> list[Label]:
    """Return the first `limit` items that the pairs name."""
    ends = pairs.select("a", "b").head(limit * limit).iter_rows()
    return list(dict.fromkeys(item for pair in ends for item in pair))[:limit]


def square_tables(
    source: Baskets | pl.DataFrame, items: Sequence[Label], job: Job
) -> tuple[Floats, Floats]:
    """Return the count and the expected count of each pair of `items`; NaN where it is unknown."""
    counts = np.full((len(items), len(items)), np.nan)
    if isinstance(source, Baskets):
        item_ids = np.array([source.labels.names.index_of(item) for item in items], np.uint32)
        a, b = np.triu_indices(len(items), 1)
        if len(a):
            ends = np.sort(np.column_stack([item_ids[a], item_ids[b]])).ravel()
            sets = Sets(np.arange(0, len(ends) + 1, 2), ends)
            counts[a, b] = counts[b, a] = count_sets(source, sets, job)[:, 0]
        totals = source.item_counts[item_ids].astype(np.float64)
        return counts, np.outer(totals, totals) / len(source)
    expected = counts.copy()
    position = {item: n for n, item in enumerate(items)}
    among = source.filter(pl.col("a").is_in(items), pl.col("b").is_in(items)) if items else source
    for first, second, count, chance in among.select("a", "b", "count", "expected").iter_rows():
        cells = [position[first], position[second]], [position[second], position[first]]
        counts[cells], expected[cells] = count, chance
    return counts, expected
