import hashlib
from collections import Counter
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


def digest(frame):
    return hashlib.sha256(frame.write_csv(float_precision=2).encode()).hexdigest()[:12]


def test_a_seed_gives_the_same_data_with_every_numpy():
    assert digest(bk.datasets.shop(300, n_products=400).lines) == "f5fbc2d8bd49"
    assert digest(bk.datasets.shop(300, **bk.datasets.EVERYTHING).lines) == "bb067409264b"
    assert digest(bk.datasets.attribute_table(300)) == "e908247d7e11"


@pytest.fixture(scope="module")
def full():
    return bk.datasets.shop(**bk.datasets.EVERYTHING)


def test_no_product_plays_two_parts(full):
    groups = [*full.bundles, *full.substitutes, *full.themes.values(), *full.follow_ups]
    groups += full.faint
    planted = [*chain(*groups, *full.habits.values()), *full.seasons, *full.local, *full.launches]
    assert len(set(planted)) == len(planted) == 28 + 10 + 20 + 6 + 2 + 6 + 8 + 2 + 10
    assert full.lines["order"].n_unique() == 20_000


@pytest.mark.parametrize("option", bk.datasets.EVERYTHING)
def test_each_addition_works_alone_and_can_be_left_out_alone(option):
    everything = bk.datasets.EVERYTHING
    plain, whole = bk.datasets.shop(500), bk.datasets.shop(500, **everything)
    alone = bk.datasets.shop(500, **{option: everything[option]})
    without = bk.datasets.shop(500, **{**everything, option: 0})
    assert not alone.lines.equals(plain.lines)
    assert not without.lines.equals(whole.lines)


@pytest.mark.parametrize("n_baskets", [1, 2, 9])
def test_everything_fits_in_a_few_baskets(n_baskets):
    lines = bk.datasets.shop(n_baskets, **bk.datasets.EVERYTHING).lines
    assert lines["order"].n_unique() == n_baskets


def test_customers_with_tastes_keep_buying_their_favourite():
    shop = bk.datasets.shop(3_000, n_products=600, tastes=20, n_bundles=0, n_substitutes=0)
    theirs = shop.lines.join(shop.customers, on="customer")
    assert theirs.filter(pl.col("product").cast(str) == pl.col("favourite")).height > 0.6 * 3_000
    assert shop.lines.height / 3_000 == pytest.approx(6, rel=0.1)


def test_seasons_ranges_and_launches_are_as_stated(full):
    for product, peak in full.seasons.items():
        weeks = full.lines.filter(product=product)["date"].dt.week()
        assert ((weeks - peak + 13) % 52 < 26).mean() > 0.9
    for product, store in full.local.items():
        assert set(full.lines.filter(product=product)["store"]) == {store}
    for product, day in full.launches.items():
        assert 0 <= (full.lines.filter(product=product)["date"].min().date() - day).days < 14


def test_a_habit_is_one_households(full):
    ((customer, pair),) = full.habits.items()
    theirs = full.lines.filter(customer=customer)
    assert theirs.filter(product=pair[0]).height == theirs["order"].n_unique() > 30
    assert (
        lift(full.lines, *pair) > 5 > lift(full.lines.filter(pl.col("customer") != customer), *pair)
    )


def test_a_themes_products_all_go_together(full):
    for theme in full.themes.values():
        assert all(lift(full.lines, *pair) > 3 for pair in combinations(theme, 2))


def test_a_follow_up_comes_on_the_next_visit():
    shop = bk.datasets.shop(3_000, n_follow_ups=1, strength=1)
    ((first, later),) = shop.follow_ups
    visits = shop.lines.group_by("customer", "date").agg("product").sort("date")
    followed = []
    for theirs in visits.partition_by("customer"):
        rows = theirs.select("date", "product").rows()
        start = next((n for n, row in enumerate(rows[:-1]) if first in row[1]), None)
        if start is not None and (rows[start + 1][0] - rows[start][0]).days <= 30:
            followed.append(later in rows[start + 1][1])
    assert len(followed) > 20
    assert all(followed)


def test_switching_shares_are_those_of_the_buyers_other_brands(full):
    ((product, shares),) = full.switches.items()
    would_go = Counter()
    for theirs in full.lines.filter(category="coffee pods").partition_by("customer"):
        bought = Counter(theirs["product"])
        if n_baskets := bought.pop(product, 0):
            (second,) = bought or [None]
            would_go[second] += n_baskets
    assert shares == pytest.approx({name: would_go[name] / would_go.total() for name in shares})
    assert [*shares.values(), 1 - sum(shares.values())] == pytest.approx([0.55, 0.25, 0.2], abs=0.1)


def test_the_demos_shop_shows_every_verdict_on_a_pair_and_believes_only_what_is_planted(full):
    pairs = bk.mine_pairs(full.lines).table

    def called(*verdicts):
        rows = pairs.filter(pl.col("verdict").cast(str).is_in(verdicts)).select("a", "b").rows()
        return set(map(frozenset, rows))

    assert called("likely") & set(map(frozenset, full.faint))
    assert called("few_customers") >= set(map(frozenset, full.habits.values()))
    assert set().union(*called("season")) == {*full.seasons, *full.launches}
    assert set().union(*called("store")) >= set(full.local)
    real = [*full.bundles, *full.themes.values(), *full.faint]
    assert called("confirmed") <= {frozenset(p) for group in real for p in combinations(group, 2)}


def test_line_totals_hold_discounts(full):
    paid = full.lines.select(pl.col("line_total") / pl.col("price") / pl.col("quantity"))
    assert set(paid.to_series().round(1)) == {0.8, 1}


def test_one_bundle_holds_in_the_mornings_alone(full):
    (bundle,) = full.morning_bundles
    is_morning = pl.col("date").dt.hour() < 12
    assert full.lines["date"].is_sorted()
    assert lift(full.lines.filter(is_morning), *bundle) > 10
    assert lift(full.lines.filter(~is_morning), *bundle) < 4
