import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.model import saved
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


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(3_000, n_products=40)


def category_of(shop):
    return dict(shop.lines.select(pl.col("product", "category").cast(pl.String)).unique().rows())


def test_the_rules_of_mixed_levels_are_all_but_those_with_an_item_and_its_category(shop):
    group = {item: f"{category} (category)" for item, category in category_of(shop).items()}
    orders = shop.lines.group_by("order").agg(pl.col("product").cast(pl.String))["product"]
    by_hand = [[*items, *map(group.get, items)] for items in orders.to_list()]
    mixed = bk.read(shop.lines, level=["item", "category"])

    def found(result, *sides):
        rows = result.table.select(*sides, "count").rows()
        return {(*map(frozenset, row[:-1]), row[-1]) for row in rows}

    def apart_from_overlaps(rows):
        wholes = {row: frozenset().union(*row[:-1]) for row in rows}
        return {row for row, whole in wholes.items() if not whole & set(map(group.get, whole))}

    for mine, sides in (bk.mine_rules, ["antecedent", "consequent"]), (bk.mine_itemsets, ["items"]):
        expected = apart_from_overlaps(found(mine(by_hand, min_count=60), *sides))
        assert found(mine(mixed, min_count=60), *sides) == expected
        assert max(len(frozenset().union(*row[:-1])) for row in expected) > 3


def test_added_categories_leave_the_adjusted_lift_of_two_products_as_it_was(shop):
    def lifts(**options):
        pairs = bk.mine_pairs(bk.read(shop.lines, **options), min_count=20).table
        return {(a, b): lift for a, b, lift in pairs["a", "b", "adjusted_lift"].rows()}

    plain, mixed = lifts(), lifts(level=["item", "category"])
    assert {pair: mixed[pair] for pair in plain} == pytest.approx(plain)


def test_mixed_levels_confirm_nothing_in_a_shop_with_no_link():
    lines = bk.datasets.shop(n_bundles=0, n_substitutes=0).lines
    funnel = bk.mine_rules(bk.read(lines, level=["item", "category"]), max_size=3).funnel
    assert funnel["confirmed"] == 0
    assert funnel["basket_size"] > 100


def test_groceries_with_its_categories_has_the_rules_of_arules(data):
    files = data / "files"
    levels = {"catalog": files / "groceries_categories.csv", "level": ["item", "level2"]}
    baskets = bk.read(files / "groceries.csv", **levels)
    assert len(bk.mine_rules(baskets, min_support=0.01, min_confidence=0.1)) == 5_806


def test_results_carry_each_sides_category_and_across_keeps_those_that_differ(shop):
    category, baskets = category_of(shop), bk.read(shop.lines, category="category")
    search = {"min_count": 15, "max_consequent": 2}
    rules = bk.mine_rules(baskets, **search).table
    for side in ("antecedent", "consequent"):
        expected = [[category[item] for item in items] for items in rules[side].to_list()]
        assert rules[f"{side}_category"].to_list() == expected
    sides = rules["antecedent_category", "consequent_category"].rows()
    across = bk.mine_rules(baskets, across="category", **search)
    assert across.table.equals(rules.filter([set(x).isdisjoint(y) for x, y in sides]))
    assert 0 < sum(across.funnel.values()) == len(across) < len(rules)


@pytest.mark.parametrize("apart", [False, True])
def test_pairs_carry_their_categories_and_can_be_kept_across_them(apart):
    baskets = bk.read(bk.datasets.shop().lines, category="category")
    pairs = bk.mine_pairs(baskets, apart=apart)
    kept = pairs.table.filter(pl.col("a_category") != pl.col("b_category"))
    assert bk.mine_pairs(baskets, apart=apart, across="category").table.equals(kept)
    assert kept.height < len(pairs)
    turned = pairs.as_rules(both_ways=True).table["antecedent_category"][1].to_list()
    assert turned == [pairs.table["b_category"][0]]


def test_items_with_no_category_are_not_taken_to_share_one():
    baskets = bk.read([["map", "pen", "milk", "oat milk"]], catalog=CATALOG, category="shelf")
    pairs = bk.mine_pairs(baskets, across="category", min_count=1).table
    assert ("map", "pen", "(uncategorised)") in pairs["a", "b", "a_category"].rows()
    assert pairs.height == 5


@pytest.mark.parametrize("kept_as", ["sales", "rules", "file", "cut file", "recommender"])
def test_an_item_is_never_offered_its_own_categories(kept_as, tmp_path, monkeypatch):
    sales = [["milk", "gin"]] * 3 + [["brie", "gin"], ["oat milk"], ["milk"], ["map"], ["map"]]
    source = bk.read(sales, catalog=CATALOG, level=["item", "shelf", "aisle"])
    if kept_as != "sales":
        source = bk.mine_rules(source, min_count=2)
    if kept_as == "cut file":
        monkeypatch.setattr(saved, "_WHOLE_CATALOGUE", 3)
        monkeypatch.setattr(saved, "_BEST_SELLERS", 3)
    if "file" in kept_as or kept_as == "recommender":
        bk.write(
            bk.Recommender(source) if kept_as == "recommender" else source, tmp_path / "r.parquet"
        )
        source = tmp_path / "r.parquet"

    def offered(*have):
        one, many = (bk.recommend(source, each, top=20).table for each in (have, [have, ["gin"]]))
        assert many.filter(basket=1).drop("basket").equals(one)
        return set(one["item"])

    own = {"milk (shelf)", "fresh (aisle)"}
    assert "gin" in offered("milk")
    assert own < offered("gin")
    assert not own & (offered("milk") | offered("milk (shelf)"))
    assert "milk (shelf)" in offered("fresh (aisle)")
    if kept_as != "recommender":
        pages = bk.recommend(source, each_item=True, fallback=True, top=20).table
        assert not own & set(pages.filter(for_item="milk")["item"])


def test_the_rules_of_a_category_apply_to_a_basket_with_one_of_its_items():
    sales = [["milk", "gin"]] * 3 + [["oat milk"]] + [["map"]] * 4
    rules = bk.mine_rules(bk.read(sales, catalog=CATALOG, level=["item", "shelf"]), min_count=2)
    offers = bk.recommend(rules, "oat milk", fallback=False).table
    assert offers.filter(item="gin")["antecedent"].to_list() == [["milk (shelf)"]]


def test_across_needs_categories():
    with pytest.raises(bk.BasketryError, match="category=COLUMN"):
        bk.mine_rules([["tea", "jam"]], across="category")


def test_a_level_takes_the_category_of_most_of_its_products_unless_it_is_coarser():
    def categories(**options):
        return dict(read("lines", **options).provenance.items["item", "category"].rows())

    found = categories(level=["item", "shelf", "aisle"])
    assert found["oat milk"] == found["milk (shelf)"] == "milk"
    assert (found["fresh (aisle)"], found["map"]) == ("fresh (aisle)", None)
    assert categories(level=["shelf", "aisle"])["cheese"] == "fresh"
