from itertools import chain, combinations

import polars as pl
import pytest

import basketry as bk


def lift(lines, a, b):
    with_a, with_b = (set(lines.filter(product=name)["order"]) for name in (a, b))
    return len(with_a & with_b) * lines["order"].n_unique() / (len(with_a) * len(with_b))


def test_a_seed_fixes_the_shop():
    first, again, other = (bk.datasets.shop(500, seed=seed).lines for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_lines_are_distinct_and_an_order_has_one_store_date_and_customer():
    lines = bk.datasets.shop(2_000).lines
    assert not lines.select("order", "product").is_duplicated().any()
    assert lines.select("order", "store", "date", "customer").n_unique() == 2_000
    assert lines["quantity"].min() >= 1
    assert lines["price"].min() > 0


def test_bundles_are_bought_together_and_substitutes_apart():
    shop = bk.datasets.shop()
    assert (len(shop.bundles), len(shop.substitutes)) == (12, 5)
    for bundle in shop.bundles:
        assert all(lift(shop.lines, *pair) > 2 for pair in combinations(bundle, 2))
    assert all(lift(shop.lines, *pair) < 0.5 for pair in shop.substitutes)


def test_nothing_need_be_planted():
    shop = bk.datasets.shop(n_bundles=0, n_substitutes=0, mean_size=6)
    assert shop.bundles == shop.substitutes == ()
    assert 1 < lift(shop.lines, "tortilla chips", "salsa") < 2
    assert 1 < lift(shop.lines, "whole milk", "oat milk") < 2


def test_a_large_catalogue_has_distinct_names_and_room_for_more_plants():
    shop = bk.datasets.shop(100, n_products=20_000, n_bundles=50, n_substitutes=40)
    assert shop.catalog["product"].n_unique() == 20_000
    assert (len(shop.bundles), len(shop.substitutes)) == (50, 40)
    planted = list(chain(*shop.bundles, *shop.substitutes))
    assert len(set(planted)) == len(planted)
    category = dict(shop.catalog.select("product", "category").iter_rows())
    assert all(category[a] == category[b] for a, b in shop.substitutes)


def test_size_and_skew_shape_the_baskets():
    even = bk.datasets.shop(3_000, n_products=2_000, mean_size=20, skew=0).lines
    steep = bk.datasets.shop(3_000, n_products=2_000, mean_size=20, skew=1.5).lines
    assert even.height / 3_000 == pytest.approx(20, rel=0.1)
    best_seller = pl.col("product").unique_counts().max()
    assert steep.select(best_seller).item() > 10 * even.select(best_seller).item()


def test_the_smallest_shop_is_one_line():
    assert bk.datasets.shop(1, n_products=1).lines.height == 1


@pytest.mark.parametrize(
    "options", [{"n_baskets": 0}, {"strength": 40}, {"n_products": 10, "n_bundles": 9}]
)
def test_impossible_shops_are_refused(options):
    with pytest.raises(bk.BasketryError, match=next(iter(options))):
        bk.datasets.shop(**options)


def test_without_noise_a_table_has_one_row_for_each_class_at_most():
    table = bk.datasets.attribute_table(500, n_columns=30, n_classes=3, noise=0)
    assert table.shape == (500, 30)
    assert table.n_unique() == 3
    assert bk.datasets.attribute_table(500, n_columns=30, noise=1).n_unique() > 490
