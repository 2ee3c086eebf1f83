"""How items fall into categories."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.kernels.arrays import Flags, Ids, Ints, Longs, Sets, offsets_of
from basketry.model.entries import sets_of_pairs
from basketry.model.labels import Labels

if TYPE_CHECKING:
    from basketry.model.provenance import Provenance

#: The category of an item that has none.
UNCATEGORISED = "(uncategorised)"


def number_categories(categories: pl.Series) -> Ints:
    """Give each item the number of its category. An item with none has a number of its own.

    >>> number_categories(pl.Series(["tea", None, "jam", "tea", None])).tolist()
    [1, 6, 0, 1, 9]
    """
    own = len(categories) + pl.int_range(pl.len(), dtype=pl.Int32)
    ranks = pl.first().rank("dense").cast(pl.Int32) - 1
    return categories.to_frame().select(ranks.fill_null(own)).to_series().to_numpy(writable=True)


def with_categories(table: pl.DataFrame, provenance: "Provenance") -> pl.DataFrame:
    """Add the categories of both sides to a table of rules or pairs, if the items have any."""
    if provenance.categories is None:
        return table
    named = provenance.categories.cast(pl.String).fill_null(UNCATEGORISED)
    categories = Labels(named.unique().sort())
    sides = ("a", "b") if "a" in table.columns else ("antecedent", "consequent")
    labels, dtype = provenance.labels, table[sides[0]].dtype
    kind = dtype.inner if isinstance(dtype, pl.List) else dtype
    # Casting a whole catalogue to an Enum is slow, so use the labels' own codes where they fit.
    is_own = kind == labels.dtype
    stored = (
        pl.Series(labels.stored) if is_own else labels.names.cast(kind, strict=False).to_physical()
    )
    old, new = (
        each.filter(stored.is_not_null())
        for each in (stored, named.cast(categories.dtype).to_physical())
    )

    def look_up(items: pl.Series) -> NDArray[np.integer]:
        return items.replace_strict(old, new, return_dtype=new.dtype).to_numpy()

    def of_side(name: str) -> pl.Series:
        side = table[name].to_physical()
        if not isinstance(side.dtype, pl.List):
            return categories.column(look_up(side)).alias(f"{name}_category")
        offsets = offsets_of(side.list.len().to_numpy())
        sets = Sets(offsets, look_up(side.explode(empty_as_null=False)).astype(np.uint32))
        return categories.lists(sets).alias(f"{name}_category")

    return table.with_columns(map(of_side, sides))


@dataclass(frozen=True, eq=False)
class Levels:
    """How items relate in baskets that hold several levels, such as products and aisles."""

    #: Whether each item id is a category that was added to the finest level.
    is_added: Flags
    #: The pairs of ids that one purchase puts in a basket, such as milk and dairy, as sorted keys.
    overlaps: Longs

    @classmethod
    def of(cls, is_added: Flags, first: NDArray[np.integer], second: NDArray[np.integer]) -> Self:
        """Record that each of `first` overlaps the item beside it in `second`."""
        return cls(is_added, np.unique(_keys(first, second)))

    def overlap(self, first: NDArray[np.integer], second: NDArray[np.integer]) -> Flags:
        """Say for each pair whether one purchase can put both in a basket, as milk does dairy."""
        return np.isin(_keys(first, second), self.overlaps)

    def categories_above(self, item_counts: Longs) -> Sets:
        """Return for each item id the added categories that it belongs to."""
        one, other = np.divmod(self.overlaps, 1 << 32)
        items, above = np.append(one, other), np.append(other, one)
        # Of two categories that overlap, the wider one is in more baskets.
        is_wider = ~self.is_added[items] | (item_counts[above] >= item_counts[items])
        is_above = self.is_added[above] & is_wider
        return sets_of_pairs(items[is_above], above[is_above], len(self.is_added))

    def sizes(self, rows: Sets) -> Longs:
        """Return the size of each row, which the added items do not count toward."""
        return np.diff(offsets_of(~self.is_added.take(rows.item_ids))[rows.offsets])

    def renumbered(self, new_ids: Ids, n_items: int) -> "Levels":
        """Give each item its new id, and drop those whose new id is `n_items`."""
        is_added = np.zeros(n_items + 1, np.bool_)
        is_added[new_ids] = self.is_added
        first, second = (new_ids[ids] for ids in np.divmod(self.overlaps, 1 << 32))
        are_kept = np.maximum(first, second) < n_items
        return self.of(is_added[:-1], first[are_kept], second[are_kept])


def _keys(first: NDArray[np.integer], second: NDArray[np.integer]) -> Longs:
    keys: Longs = np.maximum(first, second).astype(np.int64) << 32 | np.minimum(first, second)
    return keys
