"""The columns that are kept for the analyses: one value for each basket, or for each item."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Longs
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import commonest
from basketry.reading.columns import Column, encode
from basketry.reading.naming import Naming, clean_names
from basketry.reading.values import as_labels


def basket_values(column: Column, baskets: Column | None) -> tuple[pl.Series, int]:
    """Return each basket's value, and the number of baskets whose rows disagree on it.

    Of several values the least is taken, so that the order of the rows does not matter.
    """
    if baskets is None:
        return column.cells(), 0
    column = column.ordered()
    values = column.values.extend_constant(None, 1)
    least = np.full(len(baskets.values), len(values) - 1, np.uint32)
    np.minimum.at(least, baskets.codes, column.codes)
    differs = (column.codes != least[baskets.codes]) & ~column.flags(column.values.is_null())
    return values.gather(least), len(np.unique(baskets.codes[differs]))


def basket_weights(column: Column, baskets: Column | None) -> Longs:
    """Return how many baskets each row of the result stands for."""
    weights, n_mixed = basket_values(column, baskets)
    if n_mixed:
        raise BasketryError(
            f"The weight must be the same on all lines of a basket, and column "
            f"{column.values.name!r} differs within {n_mixed:,} of them.",
            "A weight says how many such baskets there were. For pieces sold, use quantity=COLUMN.",
        )
    return weights.fill_null(1).to_numpy(writable=True)


def describe_items(
    baskets: Baskets,
    naming: Naming,
    on_lines: dict[str, Column],
    options: ReadOptions,
    is_text: bool,
) -> Baskets:
    """Add prices and categories: from the columns `on_lines`, or else from the catalogue."""
    n_items, listing = len(baskets.labels), naming.listing
    every_id = pl.int_range(n_items, dtype=pl.UInt32, eager=True)
    item_ids = naming.items.values.replace_strict(
        baskets.labels.names, every_id, default=None, return_dtype=pl.UInt32
    )
    line_ids = naming.items.holding(item_ids)
    prices = categories = None
    if "price" in on_lines:
        prices = _median_prices(line_ids.cells(), on_lines["price"].cells(), n_items)
    elif listing and listing.prices is not None:
        prices = _median_prices(item_ids, listing.prices, n_items)
    if "category" in on_lines:
        column = as_labels(on_lines["category"])
        column = column.holding(clean_names(column.values, column.counts(), options, is_text))
        categories = _commonest_categories(line_ids.cells(), column, n_items)
    elif listing and listing.categories is not None:
        categories = _commonest_categories(item_ids, encode(listing.categories), n_items)
    return replace(baskets, prices=prices, categories=categories)


def _median_prices(item_ids: pl.Series, prices: pl.Series, n_items: int) -> pl.Series:
    lines = pl.LazyFrame({"id": item_ids, "price": prices}).drop_nulls()
    return _by_id(lines.group_by("id").median().collect(), "price", n_items)


def _commonest_categories(item_ids: pl.Series, categories: Column, n_items: int) -> pl.Series:
    lines = pl.DataFrame({"id": item_ids, "code": categories.codes})
    pairs = lines.group_by("id", "code").len("count")
    named = pairs.with_columns(category=categories.values.cast(pl.String).gather(pairs["code"]))
    return _by_id(commonest(named, "id", "category"), "category", n_items)


def _by_id(table: pl.DataFrame, column: str, n_items: int) -> pl.Series:
    ids = pl.DataFrame({"id": np.arange(n_items, dtype=np.uint32)})
    return ids.join(table, on="id", how="left", maintain_order="left")[column]
