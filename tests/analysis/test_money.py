import polars as pl
import pytest

import basketry as bk

PRICES = {"gin": 20.0, "tonic": 2.0, "fig": 1.0, "oat": 1.0, "map": None, "tent": 100.0}


def priced(baskets, prices=PRICES):
    lines = [(n, item, prices[item]) for n, basket in enumerate(baskets) for item in basket]
    frame = pl.DataFrame(lines, ["order", "item", "price"], orient="row")
    return bk.read(frame, basket="order", item="item", price="price")


@pytest.fixture(scope="module")
def baskets():
    together = [["gin", "tonic"]] * 30 + [["fig", "oat"]] * 2 + [["map", "tent"]] * 10
    return priced(together + [["gin"]] * 10 + [["tonic"]] * 20 + [["tent"]] * 28)


def test_a_rule_is_worth_its_excess_baskets_times_the_price_on_its_right(baskets):
    table = bk.mine_rules(baskets, min_count=2).table
    values = {
        (x[0], y[0]): v for x, y, v in table["antecedent", "consequent", "excess_value"].rows()
    }
    assert values["tonic", "gin"] == pytest.approx((30 - 40 * 50 / 100) * 20)
    assert values["gin", "tonic"] == pytest.approx((30 - 40 * 50 / 100) * 2)
    assert values["map", "tent"] == pytest.approx((10 - 10 * 38 / 100) * 100)
    assert values["tent", "map"] is None


@pytest.mark.parametrize("name", ["value", "excess_value", "Excess-Value"])
def test_sorting_by_value_puts_a_high_lift_on_few_baskets_low_and_unknowns_last(baskets, name):
    rules = bk.mine_rules(baskets, min_count=2, sort=name)
    assert rules.table["excess_value"].to_list() == pytest.approx([620, 200, 20, 1.96, 1.96, None])
    assert bk.mine_rules(baskets, min_count=2, sort=name, top=2).table.equals(rules.table.head(2))


def test_several_items_on_the_right_add_their_prices():
    baskets = priced([["gin", "tonic", "fig"]] * 2 + [["oat"]] * 2)
    rules = bk.mine_rules(baskets, antecedent="fig", max_consequent=2, evidence=False)
    assert rules.filter(pl.col("consequent").list.len() == 2).table["excess_value"].item() == 22


def test_a_pair_is_worth_both_its_items(baskets):
    table = bk.mine_pairs(baskets, min_count=2, sort="value").table
    assert table["excess_value"].to_list() == pytest.approx([220, 3.92, None])


def test_pairs_apart_sort_from_the_greatest_shortfall_with_unknowns_last():
    baskets = priced([["gin"], ["tonic"], ["map"], ["tent"]] * 100)
    table = bk.mine_pairs(baskets, apart=True, sort="value").table
    assert table["excess_value"].to_list() == [-3000, -2550, -550, None, None, None]


def test_the_output_calls_it_association_and_counts_the_missing_prices(baskets):
    assert "It measures association" in repr(bk.mine_rules(baskets))
    assert "a price is missing (1 pair)" in repr(bk.mine_pairs(baskets))


@pytest.mark.parametrize("mine", [bk.mine_rules, bk.mine_pairs])
def test_without_prices_there_is_no_column_and_no_sort(mine):
    baskets = [["gin", "tonic"]] * 3
    assert "excess_value" not in mine(baskets).table.columns
    with pytest.raises(bk.BasketryError, match="price=COLUMN"):
        mine(baskets, sort="value")


def test_a_charge_that_fills_the_ranking_by_value_is_pointed_out():
    rows = [(n, item) for n in range(60) for item in (["post", f"p{n % 6}"] if n < 36 else ["x"])]
    lines = pl.DataFrame(rows, ["order", "item"], orient="row").with_columns(price=2.0)
    baskets = bk.read(lines, price="price")
    for mine in (bk.mine_pairs, bk.mine_rules):
        assert "exclude='post'" in repr(mine(baskets, sort="value"))
        assert "exclude" not in repr(mine(baskets))
    assert "exclude" not in repr(bk.mine_rules(baskets, sort="value", consequent="post"))
