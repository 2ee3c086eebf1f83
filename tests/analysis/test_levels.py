import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.reading.building import take_baskets

CATALOG = pl.DataFrame(
    [
        ("milk", "milk", "fresh"),
        ("oat milk", "milk", "fresh"),
        ("brie", "cheese", "fresh"),
        ("gin", "spirits", "drinks"),
        ("map", None, None),
    ],
    ["product", "shelf", "aisle"],
    orient="row",
)
LINES = pl.DataFrame(
    [(1, "milk", 1.0), (1, "oat milk", 2.0), (1, "gin", 20.0), (2, "brie", 4.0), (2, "map", 8.0)],
    ["order", "product", "paid"],
    orient="row",
)


def read(source, **options):
    if source == "lines":
        return bk.read(LINES.join(CATALOG, "product"), basket="order", item="product", **options)
    return bk.read(LINES, basket="order", item="product", catalog=CATALOG, **options)


def paid_by_basket(baskets):
    items, ends = np.array(baskets.items)[baskets.rows.item_ids], baskets.rows.offsets[1:-1]
    parts = zip(np.split(items, ends), np.split(baskets.amounts, ends), strict=True)
    return [dict(zip(*part, strict=True)) for part in parts]


@pytest.mark.parametrize("source", ["lines", "catalog"])
@pytest.mark.parametrize("level", [["item", "shelf"], ["shelf", "item"]])
def test_categories_join_their_products_with_what_was_paid(source, level):
    baskets = read(source, level=level, revenue="paid")
    assert paid_by_basket(baskets) == [
        {"milk": 1, "oat milk": 2, "gin": 20, "milk (shelf)": 3, "spirits (shelf)": 20},
        {"brie": 4, "map": 8, "cheese (shelf)": 4},
    ]
    assert baskets.sizes.tolist() == [3, 2]
    assert take_baskets(baskets, np.array([1])).sizes.tolist() == [2]


@pytest.mark.parametrize("source", ["lines", "catalog"])
def test_without_the_items_the_finest_level_gives_the_size(source):
    baskets = read(source, level=["aisle", "shelf"], revenue="paid")
    assert paid_by_basket(baskets) == [
        {"milk": 3, "spirits": 20, "fresh (aisle)": 3, "drinks (aisle)": 20},
        {"cheese": 4, "(uncategorised)": 8, "fresh (aisle)": 4},
    ]
    assert baskets.sizes.tolist() == [2, 2]


@pytest.mark.parametrize("source", ["lines", "catalog"])
def test_item_alone_is_no_level_and_a_category_can_be_excluded(source):
    assert read(source, level="item").items == read(source).items
    kept = read(source, level=["item", "aisle"], exclude="fresh").items
    assert sorted(kept) == ["drinks (aisle)", "gin", "map"]
    named = read(source, level=["item", "category"], category="aisle").items
    assert "fresh (category)" in named
