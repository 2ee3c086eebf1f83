"""Baskets that hold several levels at once, such as products and their categories."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Sets
from basketry.model.baskets import Baskets
from basketry.model.categories import UNCATEGORISED, Levels
from basketry.model.labels import Labels
from basketry.reading.building import build_baskets, move_amounts


def with_levels(
    products: Baskets, groups: Mapping[str, pl.Series], job: Job, *, keeps_products: bool
) -> Baskets:
    """Give each basket the categories of its products. `groups` has each product's, by level.

    The finest level keeps its labels, and the others are labelled as in `dairy (aisle)`.
    """
    n_products = len(products.labels)
    names = sorted(groups, key=lambda name: -groups[name].n_unique())
    finest = products.labels.names.cast(pl.String)
    if not keeps_products:
        finest = groups[names.pop(0)].fill_null(UNCATEGORISED)
    by_level = [finest, *(groups[name] + f" ({name})" for name in names)]
    labels, n_levels = pl.concat(by_level), len(by_level)

    def on_finest(values: pl.Series | None) -> pl.Series | None:
        if values is None or not keeps_products:
            return None
        return values.extend_constant(None, len(labels) - n_products)

    starts = np.arange(n_levels, dtype=np.uint32) * np.uint32(n_products)
    raw = Sets(products.rows.offsets * n_levels, (products.rows.item_ids[:, None] + starts).ravel())
    mixed = build_baskets(
        *raw,
        labels,
        products.weights,
        item_codes=on_finest(products.labels.codes),
        prices=on_finest(products.prices),
        job=job,
    )
    item_ids = _ids_of(labels, mixed.labels)
    amounts = None
    if products.amounts is not None:
        entries = Sets(raw.offsets, item_ids[raw.item_ids])
        amounts = move_amounts(np.repeat(products.amounts, n_levels), entries, mixed.rows)
    levels = _find_overlaps(item_ids.reshape(n_levels, -1), len(mixed.labels))
    categories = groups[names[0]] if products.categories is None else products.categories
    return replace(
        products,
        rows=mixed.rows,
        labels=mixed.labels,
        item_counts=mixed.item_counts,
        prices=mixed.prices,
        amounts=amounts,
        categories=_categories_of(
            item_ids, pl.concat([categories] * n_levels), levels, mixed.labels
        ),
        levels=levels,
    )


def _ids_of(names: pl.Series, labels: Labels) -> Ids:
    """Return the id of each name, or one past the last for a null."""
    ids = np.arange(len(labels), dtype=np.uint32)
    return names.replace_strict(labels.names, ids, default=len(ids)).cast(pl.UInt32).to_numpy()


def _find_overlaps(ids_by_level: Ids, n_items: int) -> Levels:
    is_added = np.ones(n_items, np.bool_)
    is_added[ids_by_level[0]] = False
    first, second = np.hstack([np.stack(pair) for pair in combinations(ids_by_level, 2)])
    are_known = np.maximum(first, second) < n_items
    return Levels.of(is_added, first[are_known], second[are_known])


def _categories_of(
    item_ids: Ids, of_products: pl.Series, levels: Levels, labels: Labels
) -> pl.Series:
    """Give each item the category that most of its products have.

    An added item whose products are in several categories becomes a category of its own.
    """
    category = pl.col("category")
    found = (
        pl.DataFrame({"id": item_ids, "category": of_products})
        .group_by("id")
        .agg(category.drop_nulls().mode().min(), spans=category.drop_nulls().n_unique() > 1)
        .sort("id")
        .head(len(labels))
    )
    return labels.names.zip_with(found["spans"] & pl.Series(levels.is_added), found["category"])
