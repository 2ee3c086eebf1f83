"""Baskets as sparse rows of item ids."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Longs, Sets
from basketry.model.audit import Audit
from basketry.model.grid import Grid, html_block
from basketry.model.labels import Label, Labels
from basketry.model.ranking import rank_items
from basketry.model.text import escape_controls, format_count

#: Counts and row positions are 32-bit inside the search.
MAX_BASKETS = 2**31 - 1
MAX_ENTRIES = 2**31 - 1

_ITEMS_SHOWN = 5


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
    #: The unit price and the category of each item id, null where unknown.
    prices: pl.Series | None = None
    categories: pl.Series | None = None
    #: Whether the items are the attributes of a table, where a basket's size means nothing.
    is_table: bool = False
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
    def n_entries(self) -> int:
        """The number of distinct basket-item pairs."""
        return int(self.item_counts.sum())

    def take(
        self, rows: NDArray[np.integer] | NDArray[np.bool_], job: Job | None = None
    ) -> "Baskets":
        """Return the rows at these positions, or with a true flag, with their items ranked anew."""
        positions = np.arange(self.rows.n_sets)[rows]
        subset = build_baskets(
            *self.rows.take(positions),
            self.labels.names,
            None if self.weights is None else self.weights[positions],
            prices=self.prices,
            categories=self.categories,
            job=job,
        )
        return replace(
            subset,
            ids=None if self.ids is None else self.ids.gather(positions),
            context=None if self.context is None else self.context[positions],
            is_table=self.is_table,
            paths=self.paths,
        )

    def __repr__(self) -> str:
        commonest = ", ".join(f"{item} ({count:,})" for item, count in self._commonest())
        lines = [self.headline(), self.audit.statement, commonest and f"Commonest: {commonest}"]
        return "\n".join(map(escape_controls, filter(None, lines)))

    def _repr_html_(self) -> str:
        commonest = pl.DataFrame({"item": self.labels.names, "count": self.item_counts})
        shares = commonest.head(_ITEMS_SHOWN).with_columns(support=pl.col("count") / len(self))
        return html_block(self.headline(), self.audit.statement, Grid.of(shares))

    def headline(self) -> str:
        """Give the numbers of baskets, items and entries."""
        sizes = [format_count(len(self), "basket"), format_count(len(self.labels), "item")]
        return ", ".join(
            [*sizes, f"{self.n_entries:,} {'entry' if self.n_entries == 1 else 'entries'}"]
        )

    def _commonest(self) -> list[tuple[Label, int]]:
        return list(zip(self.labels.names[:_ITEMS_SHOWN], self.item_counts.tolist(), strict=False))


def build_baskets(
    offsets: NDArray[np.integer],
    codes: NDArray[np.integer],
    labels: pl.Series,
    weights: NDArray[np.integer] | None = None,
    *,
    prices: pl.Series | None = None,
    categories: pl.Series | None = None,
    job: Job | None = None,
) -> Baskets:
    """Build baskets from raw rows: row `i` holds `labels[codes[offsets[i]:offsets[i + 1]]]`.

    A row may be in any order and may repeat an item. Equal labels are one item, a null label is no
    item, and a label in no row is dropped. `prices` and `categories` run parallel to `labels`.

    >>> tea_and_jam = pl.Series(["tea", "jam"])
    >>> build_baskets(np.array([0, 3, 4]), np.array([0, 1, 0, 1]), tea_and_jam).items
    ['jam', 'tea']
    """
    n_baskets = len(offsets) - 1 if weights is None else weights.sum(dtype=np.float64)
    if n_baskets > MAX_BASKETS or len(codes) > MAX_ENTRIES:
        raise BasketryError(
            f"The limit is {MAX_BASKETS:,} baskets and as many entries, "
            f"got {n_baskets:,.0f} and {len(codes):,}.",
            "Mine a part of the data, or use basketry.spark.",
        )
    labels = labels.cast(pl.Int64 if labels.dtype.is_integer() else pl.String).rename("item")
    n_labels = len(labels)
    ranks = labels.to_frame().select((pl.first().rank("dense") - 1).fill_null(n_labels))
    item_of = ranks.to_series().to_numpy(writable=True)
    raw = Sets(np.require(offsets, np.int64, ["C", "W"]), np.require(codes, np.uint32, ["C", "W"]))
    row_weights = None if weights is None else np.require(weights, np.int64, ["C", "W"])
    ranked = rank_items(raw, item_of, n_labels, row_weights, job or Job())
    code_of = np.empty(n_labels + 1, np.uint32)
    code_of[item_of] = np.arange(n_labels)
    shown = code_of[ranked.items]
    return Baskets(
        rows=ranked.rows,
        labels=Labels(labels[shown]),
        item_counts=ranked.counts,
        weights=row_weights,
        prices=None if prices is None else prices.gather(shown),
        categories=None if categories is None else categories.gather(shown),
    )
