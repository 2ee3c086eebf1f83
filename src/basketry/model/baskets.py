"""Baskets as sparse rows of item ids."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from basketry.kernels.arrays import Longs, Sets
from basketry.model.labels import Label, Labels

#: Counts and row positions are 32-bit inside the search.
MAX_BASKETS = 2**31 - 1
MAX_ENTRIES = 2**31 - 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Baskets:
    """What `read` gives: the baskets, ready to mine.

    Item id 0 is the commonest item, and equal counts are in the order of their labels, so ids do
    not depend on the order of the input. Every item is in at least one basket.
    """

    #: One set of item ids for each row.
    rows: Sets
    labels: Labels
    #: The number of baskets that hold each item.
    item_counts: Longs
    #: How many baskets each row stands for, 1 or more; None if each is one basket.
    weights: Longs | None = None
    #: The user's name for each row, such as its order number.
    ids: pl.Series | None = None
    #: The `context` columns, with one row for each of `rows`.
    context: pl.DataFrame | None = None
    #: The unit price and the category of each item id, null where unknown.
    prices: pl.Series | None = None
    categories: pl.Series | None = None
    #: Whether the items are the attributes of a table, where a basket's size means nothing.
    is_table: bool = False
    #: The files that were read. No result is written over them.
    paths: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return self.rows.n_sets if self.weights is None else int(self.weights.sum())

    @cached_property
    def items(self) -> list[Label]:
        """The labels of the items, commonest first."""
        return self.labels.names.to_list()
