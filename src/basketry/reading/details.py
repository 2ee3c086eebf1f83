"""The price and the category of each item."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.amounts import Payments
from basketry.reading.columns import Column, encode
from basketry.reading.levels import with_levels
from basketry.reading.naming import Naming, commonest_for


def describe_items(
    baskets: Baskets,
    naming: Naming,
    on_lines: dict[str, Column],
    payments: Payments | None,
    options: ReadOptions,
    is_text: bool,
    job: Job,
) -> Baskets:
    """Add prices and categories: from the columns `on_lines`, or else from the catalogue.

    Where several levels are mined, their categories join the baskets as items.
    """
    n_items, listing = len(baskets.labels), naming.listing
    lines = naming.item_ids(baskets.labels)
    prices = None
    if "price" in on_lines:
        unit_prices = on_lines["price"].cells()
        if payments and payments.units_in_price:
            unit_prices /= payments.units_in_price.cells().fill_null(1)
        prices = _median_prices(lines.cells(), unit_prices, n_items)
    elif listing and listing.prices is not None:
        prices = _median_prices(lines.values, listing.prices, n_items)
    categories = find_categories(naming, lines, n_items, on_lines.get("category"), options, is_text)
    baskets = replace(baskets, prices=prices, categories=categories)
    if not naming.groups:
        return baskets
    groups = {level: _of_each_item(each, lines, n_items) for level, each in naming.groups.items()}
    return with_levels(baskets, groups, job, keeps_products=len(groups) < len(options.level))


def find_categories(
    naming: Naming,
    lines: Column,
    n_items: int,
    on_lines: Column | None,
    options: ReadOptions,
    is_text: bool,
) -> pl.Series | None:
    """Return the category of each item id, if any is known. `lines` has each entry's item id."""
    if on_lines is not None:
        found = commonest_for(lines, on_lines, options, is_text, naming.n_lines)
    elif naming.listing and naming.listing.categories is not None:
        listed = lines._replace(codes=np.arange(len(lines.values), dtype=np.uint32))
        found = commonest_for(listed, encode(naming.listing.categories), options, is_text=False)
    else:
        return None
    return _of_each_item(found, lines, n_items)


def _of_each_item(values: pl.Series, lines: Column, n_items: int) -> pl.Series:
    by_value = pl.DataFrame({"id": lines.values, "category": values})
    return _by_id(by_value.unique("id"), "category", n_items)


def _median_prices(item_ids: pl.Series, prices: pl.Series, n_items: int) -> pl.Series:
    lines = pl.LazyFrame({"id": item_ids, "price": prices}).drop_nulls()
    return _by_id(lines.group_by("id").median().collect(), "price", n_items)


def _by_id(table: pl.DataFrame, column: str, n_items: int) -> pl.Series:
    ids = pl.DataFrame({"id": np.arange(n_items, dtype=np.uint32)})
    return ids.join(table, on="id", how="left", maintain_order="left")[column]
