import random
from datetime import date

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.analysis.findings import choose_findings
from basketry.jobs import Job
from basketry.kernels.arrays import Sets
from basketry.mining.database import Database
from basketry.mining.revenue import add_revenue, sum_revenue
from basketry.mining.rules import value
from tests.present.pages import words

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


@pytest.fixture(scope="module")
def lines():
    """Order lines with returns, repeated lines, weights and discounts."""
    draw, rows = random.Random(3), []
    for order in range(500):
        weight, day = draw.choice([1, 1, 2, 5]), date(2025, 3, 1 + order % 28)
        items = draw.choices("abcdefghijkl", range(12, 0, -1), k=draw.randint(1, 7))
        for item in items + ["b"] * ("k" in items):
            units, price = draw.choice([1, 1, 2, 6, -1]), draw.uniform(1, 9)
            rows.append((order, day, item, units, price, units * price * 0.9, weight))
    names = ["order", "date", "item", "quantity", "price", "total", "n"]
    return pl.DataFrame(rows, names, orient="row")


def read_lines(lines, **money):
    return bk.read(lines, basket="order", item="item", weight="n", **money)


def paid_in_orders(lines, paid, whole, priced):
    """Return what each order with all of `whole` paid for the items `priced`, and its weight."""
    item = pl.col("item")
    orders = lines.filter(pl.col("quantity") > 0).group_by("order")
    held = item.filter(item.is_in(whole)).n_unique()
    sums = orders.agg(pl.first("n"), held=held, paid=paid.filter(item.is_in(priced)).sum())
    return sums.filter(held=len(whole))


@pytest.mark.parametrize(
    ("money", "paid"),
    [
        ({"revenue": "total"}, pl.col("total")),
        ({"price": "price"}, pl.col("quantity") * pl.col("price")),
        ({"price": "total"}, pl.col("total")),
    ],
)
def test_money_is_what_polars_adds_up_from_the_lines(lines, money, paid):
    baskets = read_lines(lines, **money)
    rules = bk.mine_rules(baskets, min_count=40, max_consequent=2).table.sample(40, seed=1)
    pairs = bk.mine_pairs(baskets).table.with_columns(consequent=pl.concat_list("a", "b"))
    for row in [*rules.rows(named=True), *pairs.rows(named=True)]:
        priced = row["consequent"]
        orders = paid_in_orders(lines, paid, [*row.get("antecedent", []), *priced], priced)
        revenue = orders["paid"].dot(orders["n"])
        assert row["revenue"] == pytest.approx(revenue)
        assert row["largest_share"] == pytest.approx(orders["paid"].max() / revenue)
        if row["adjusted_lift"] is not None:
            assert row["excess_value"] == pytest.approx(revenue * (1 - 1 / row["adjusted_lift"]))
    own = paid_in_orders(lines, paid, ["k"], ["k"])
    assert bk.impact(baskets, "k").revenue == pytest.approx(own["paid"].dot(own["n"]))


def test_a_value_depends_on_neither_the_verdicts_nor_the_batches(lines, monkeypatch):
    baskets, search = read_lines(lines, revenue="total"), {"max_consequent": 2, "sort": None}
    judged = bk.mine_rules(baskets, min_count=40, **search).table["excess_value"]
    monkeypatch.setattr(value, "_BATCH", 100)
    plain = bk.mine_rules(baskets, min_count=40, evidence=False, **search).table["excess_value"]
    assert plain.to_list() == pytest.approx(judged.to_list())
    assert judged.null_count() == 0


def test_a_long_rule_with_no_verdict_has_the_expectation_of_explain(lines):
    baskets = read_lines(lines, revenue="total")
    rules = bk.mine_rules(baskets, min_count=40, min_size=3, evidence=False)
    for row in rules.table.head(3).rows(named=True):
        lift = bk.explain(baskets, row["antecedent"], row["consequent"]).adjusted_lift
        assert row["excess_value"] == pytest.approx(row["revenue"] * (1 - 1 / lift))


def test_one_link_has_one_excess_and_one_value_everywhere(lines):
    baskets = read_lines(lines, revenue="total")
    rules = bk.mine_rules(baskets, antecedent="k", consequent="b", max_size=2)
    rule = rules.table.row(0, named=True)
    figures = rule["count"] * (1 - 1 / rule["adjusted_lift"]), rule["excess_value"]
    assert figures[0] < 0.9 * (rule["count"] - rule["expected"])
    exposed = bk.impact(baskets, "k").filter(consequent="b", role="it_sells")
    for result in (exposed, bk.recount(rules, baskets)):
        assert result.table["excess", "excess_value"].row(0) == pytest.approx(figures)


def test_the_report_shows_the_excess_that_impact_and_recount_give(tmp_path):
    baskets = bk.read(bk.datasets.shop(5_000).lines, price="price")
    rules = bk.mine_rules(baskets, max_size=2)
    page = words(bk.report(baskets, tmp_path / "report.html", rules=rules))
    recounted, links = bk.recount(rules, baskets), choose_findings(rules).links
    assert len(links) > 3
    for link in links:
        [left], [right] = link.facts.antecedent, link.facts.consequent
        assert link.excess == pytest.approx(link.facts.count * (1 - 1 / link.facts.adjusted_lift))
        assert f"{link.excess:+,.0f} baskets" in page
        for result in (bk.impact(baskets, left), recounted):
            table = result.filter(antecedent=left, consequent=right).table
            assert table["excess", "excess_value"].row(0) == pytest.approx(
                (link.excess, link.value)
            )


def test_recount_holds_a_rule_against_what_basket_sizes_predict():
    sales, is_odd = (
        bk.datasets.shop(n_bundles=0, n_substitutes=0).lines,
        pl.col("order").rank("dense") % 2 == 1,
    )
    rules = bk.mine_pairs(sales.filter(is_odd), verdict="basket_size")
    outcomes = bk.recount(rules, sales.filter(~is_odd)).table["outcome"]
    assert len(outcomes) > 100
    assert (outcomes == "held").mean() < 0.02


def test_the_sums_of_blocks_of_baskets_add_up(lines):
    baskets = read_lines(lines, revenue="total")
    whole, offsets = Database.of(baskets), baskets.rows.offsets
    sets = Sets(np.array([0, 2, 5, 6]), np.array([0, 1, 1, 2, 4, 11], np.uint32))

    def add_up(start, end):
        amounts = baskets.amounts[offsets[start] : offsets[end]]
        return sum_revenue(whole.take(np.arange(start, end)), amounts, sets, sets, Job())

    joined = add_revenue(add_up(0, 3), add_up(3, len(offsets) - 1))
    np.testing.assert_allclose(joined, add_up(0, len(offsets) - 1))


def test_the_period_of_a_sum_is_stated(lines, baskets):
    dated = read_lines(lines, revenue="total")
    for result in (bk.mine_pairs(dated), bk.impact(dated, "k")):
        assert "from 2025-03-01 to 2025-03-28 (28 days)" in repr(result)
    assert "over all 100 baskets" in repr(bk.mine_rules(baskets))


def with_totals(totals):
    orders = [(n, item, total) for n, total in enumerate(totals) for item in ("gin", "tonic")]
    frame = pl.DataFrame([*orders, (-1, "map", 1.0)], ["order", "item", "total"], orient="row")
    return bk.mine_pairs(bk.read(frame, basket="order", item="item", revenue="total"))


def test_one_order_that_makes_up_most_of_a_value_is_pointed_out():
    assert "most of the value of 1 pair: gin ↔ tonic (90.0%)" in repr(with_totals([2.0] * 5 + [90]))
    assert "largest" not in repr(with_totals([2.0] * 6))


def test_a_line_with_no_amount_adds_nothing_and_is_mentioned():
    pairs = with_totals([2.0] * 5 + [None])
    assert pairs.table["revenue"].item() == 20
    assert "too low for 1 pair" in repr(pairs)


def test_the_teacups_of_online_retail(data):
    baskets = bk.read(data / "files" / "online_retail.csv.gz", price="UnitPrice")
    row = bk.mine_pairs(baskets, min_count=700).filter(a="22697", b="22699").table
    assert row["revenue", "excess_value"].row(0) == pytest.approx((38_860.25, 29_541.86), abs=0.01)
