"""Baskets as sparse rows of item ids."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from basketry.kernels.arrays import Floats, Ints, Longs, Sets
from basketry.model.audit import Audit
from basketry.model.categories import Levels
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.options.inputs import Label
from basketry.wording.audit import show_baskets, show_baskets_as_html

#: Counts and row positions are 32-bit inside the search.
MAX_BASKETS = 2**31 - 1
MAX_ENTRIES = 2**31 - 1

#: The code of a customer or a store that is not known.
UNKNOWN = -1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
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
    #: A code from 0 up for the customer of each row, or -1 where that is not known.
    customers: Ints | None = None
    #: A code from 0 up for the store of each row, or -1 where that is not known.
    stores: Ints | None = None
    #: When each row was bought, as a Datetime or as a whole number of steps; null if unknown.
    times: pl.Series | None = None
    #: The money paid for each entry of `rows.item_ids`.
    amounts: Floats | None = None
    #: The unit price of each item id, or null where that is not known.
    prices: pl.Series | None = None
    #: The category of each item id, or null where that is not known.
    categories: pl.Series | None = None
    #: Which items are categories of others, if several levels were read together.
    levels: Levels | None = None
    #: The files that were read. No result is written over them.
    paths: tuple[Path, ...] = ()
    #: What was picked when the input was read, and what became of each of its rows.
    audit: Audit = field(default_factory=Audit)

    def __len__(self) -> int:
        return self.rows.n_sets if self.weights is None else int(self.weights.sum())

    @cached_property
    def items(self) -> list[Label]:
        """The labels of the items, commonest first."""
        return self.labels.names.to_list()

    @property
    def is_table(self) -> bool:
        """Whether the items are the attributes of a table."""
        return self.audit.is_table

    @cached_property
    def provenance(self) -> Provenance:
        """What a result remembers about these baskets."""
        return Provenance(
            n_baskets=len(self),
            labels=self.labels,
            item_counts=self.item_counts,
            categories=self.categories,
            levels=self.levels,
            audit=self.audit,
            paths=self.paths,
        )

    @property
    def copies(self) -> Longs:
        """The number of baskets that each row stands for: its weight, or else 1."""
        return np.ones(self.rows.n_sets, np.int64) if self.weights is None else self.weights

    @property
    def sizes(self) -> Longs:
        """The number of items in each row. Categories that `level` added do not count."""
        return self.rows.sizes if self.levels is None else self.levels.sizes(self.rows)

    @cached_property
    def item_revenue(self) -> Floats | None:
        """All that was paid for each item id, NaN where that is unknown; None without amounts."""
        if self.amounts is None:
            return None
        item_ids, paid, n_items = self.rows.item_ids, self.amounts, len(self.labels)
        if self.weights is not None:
            paid = paid * np.repeat(self.weights, self.rows.sizes)
        if (is_unknown := np.isnan(paid)).any():
            item_ids, paid = item_ids[~is_unknown], paid[~is_unknown]
        totals = np.bincount(item_ids, paid, n_items)
        return np.where(np.bincount(item_ids, None, n_items), totals, np.nan)

    @cached_property
    def period(self) -> tuple[date, date] | None:
        """The first and the last day of the sales, if they have dates."""
        return period_of(self.times)

    @property
    def n_entries(self) -> int:
        """The number of distinct basket-item pairs."""
        return int(self.item_counts.sum())

    def __repr__(self) -> str:
        return show_baskets(self)

    def _repr_html_(self) -> str:
        return show_baskets_as_html(self)


def buyers_of(baskets: Baskets) -> Longs:
    """Return a code for the customer of each row. A row with no customer gets its own code."""
    own = -1 - np.arange(baskets.rows.n_sets)
    if baskets.customers is None:
        return own
    return np.where(baskets.customers == UNKNOWN, own, baskets.customers)


def period_of(times: pl.Series | None) -> tuple[date, date] | None:
    """Return the first and the last day of some times, if they are dates."""
    if times is None or times.dtype.is_integer() or not times.count():
        return None
    days = pl.first().dt.date()
    first, last = times.to_frame().select(first=days.min(), last=days.max()).row(0)
    return first, last
