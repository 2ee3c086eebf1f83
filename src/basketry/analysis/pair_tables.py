"""The pairs that the network and the heat map draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.analysis.given_rules import is_pair
from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Sets
from basketry.mining.counting import count_sets
from basketry.model.baskets import Baskets
from basketry.model.labels import Labels
from basketry.model.results import Pairs, Rules
from basketry.options.inputs import Label


def pairs_in(result: Rules | Pairs) -> pl.DataFrame:
    """Return the distinct pairs of a result, in its order, as columns `a` and `b`."""
    if isinstance(result, Pairs):
        return result.table
    left, right = pl.col("antecedent").list, pl.col("consequent").list
    pairs = result.table.filter(is_pair(result.table)).select(
        pl.exclude("antecedent", "consequent"), a=left.first(), b=right.first()
    )
    ends = pl.col("a").to_physical(), pl.col("b").to_physical()
    key = pl.struct(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
    return pairs.filter(key.is_first_distinct())


def best_confirmed_pairs(source: Rules | Pairs, n_items: int) -> pl.DataFrame:
    """Return the best confirmed pairs that take up no more than `n_items` items."""
    if "verdict" not in source.table.columns:
        return pairs_in(source.head(0))
    pairs = pairs_in(source.filter(verdict="confirmed")).head(3 * n_items // 2)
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


class PairGrid(NamedTuple):
    """The count and the expected count of each pair of some items. NaN is a pair not counted."""

    items: Sequence[Label]
    counts: Floats
    expected: Floats

    def without_impossible(self, labels: Labels, item_ids: Sequence[int]) -> "PairGrid":
        """Blank the pairs that are two values of one column of a table, given each item's id."""
        columns = labels.attributes.gather(pl.Series(item_ids, dtype=pl.Int64)).to_numpy()
        is_impossible = (columns[:, None] == columns) & (self.counts == 0)
        return self._replace(counts=np.where(is_impossible, np.nan, self.counts))

    def pairs(self) -> pl.DataFrame:
        """Return `a`, `b` and `count` for each pair that was counted."""
        a, b = np.nonzero(np.triu(~np.isnan(self.counts)))
        items = pl.Series(self.items, dtype=None if self.items else pl.Int64)
        return pl.DataFrame({"a": items[a], "b": items[b], "count": self.counts[a, b].astype(int)})


def count_grid(baskets: Baskets, items: Sequence[Label], job: Job) -> PairGrid:
    """Count each pair of `items`."""
    counts = np.full((len(items), len(items)), np.nan)
    item_ids = np.array([baskets.labels.names.index_of(item) for item in items], np.uint32)
    a, b = np.triu_indices(len(items), 1)
    if len(a):
        ends = np.sort(np.column_stack([item_ids[a], item_ids[b]])).ravel()
        sets = Sets(np.arange(0, len(ends) + 1, 2), ends)
        counts[a, b] = counts[b, a] = count_sets(baskets, sets, job)[:, 0]
    totals = baskets.item_counts[item_ids].astype(np.float64)
    return PairGrid(items, counts, np.outer(totals, totals) / len(baskets))


def grid_of(pairs: pl.DataFrame, items: Sequence[Label]) -> PairGrid:
    """Look each pair of `items` up in a table of pairs."""
    counts, expected = np.full((2, len(items), len(items)), np.nan)
    position = {item: n for n, item in enumerate(items)}
    among = pairs.filter(pl.col("a").is_in(items), pl.col("b").is_in(items)) if items else pairs
    for first, second, count, chance in among.select("a", "b", "count", "expected").iter_rows():
        cells = [position[first], position[second]], [position[second], position[first]]
        counts[cells], expected[cells] = count, chance
    return PairGrid(items, counts, expected)
