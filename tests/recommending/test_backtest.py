"""What a backtest holds out, and what it reports."""

from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint

import basketry as bk

MONDAY = date(2024, 1, 1)


def order_lines(orders):
    """Turn (customer, day, items) into order lines."""
    rows = [
        (number, f"c{customer}", MONDAY + timedelta(day), item)
        for number, (customer, day, items) in enumerate(orders)
        for item in items
    ]
    return pl.DataFrame(rows, ["order", "customer", "date", "product"], orient="row")


def figures(result, method):
    return result.table.filter(method=method).row(0, named=True)


def test_the_latest_weeks_are_held_out():
    # In the last two weeks of ten, everything changes.
    days = [(n % 50, n // 10, ["gin", "tonic"] if n < 560 else ["tea", "jam"]) for n in range(700)]
    sales = order_lines(days)
    result = bk.backtest(sales)
    assert (result.held_out_from, result.n_baskets) == (date(2024, 2, 26), 560)
    assert result.hit_rate == 0
    assert "from 2024-02-26 on" in repr(result)
    at_random = bk.backtest(sales, split="random")
    assert (at_random.held_out_from, at_random.hit_rate) == (None, 1)


def test_a_random_split_uses_no_stream_that_numpy_may_change(monkeypatch):
    sales = bk.read(bk.datasets.shop(2_000).lines.select("order", "product"))
    monkeypatch.delattr("numpy.random.default_rng")
    assert [bk.backtest(sales, seed=seed).n_baskets for seed in range(2)] == [1630, 1610]


def test_dates_within_one_week_are_split_at_random_with_a_note():
    sales = order_lines([(n % 50, n % 5, ["gin", "tonic"]) for n in range(100)])
    assert "held out at random" in repr(bk.backtest(sales))
    with pytest.raises(bk.BasketryError, match="cannot be held out"):
        bk.backtest(sales, split="latest")


def test_usual_items_are_each_customers_own():
    habits = [(n % 40, n // 10, [f"a{n % 40}", f"b{n % 40}"]) for n in range(700)]
    result = bk.backtest(order_lines(habits), top=1)
    assert result.table["method"].to_list() == ["fitted", "usual_items", "best_sellers"]
    assert figures(result, "usual_items")["hit_rate"] == 1
    assert result.best_seller_hit_rate < 0.05


def test_the_figures_of_a_known_test():
    sales = [["gin", "tonic"]] * 20 + [["map", "tent"]] * 80 + [["soap"]]
    later = [["gin", "tonic"]] * 30 + [["new", "newer"]] * 10
    row = figures(bk.backtest(sales, later, top=1), "fitted")
    assert (row["hit_count"], row["hit_rate"], row["page_hit_rate"]) == (30, 0.75, 0.75)
    interval = proportion_confint(30, 40, method="wilson")
    assert (row["hit_rate_low"], row["hit_rate_high"]) == pytest.approx(interval)
    # Gin, tonic, and the best-seller for the baskets of new items.
    assert row["coverage"] == 3 / 5


def test_the_interval_widens_when_few_customers_decide_the_rate():
    sales = [["gin", "tonic"]] * 20
    later = [(n % 10, n % 7, ["gin", "tonic"] if n % 2 else ["x", "y"]) for n in range(400)]
    row = figures(bk.backtest(sales, order_lines(later)), "fitted")
    interval = proportion_confint(5, 10, method="wilson")
    assert (row["hit_rate_low"], row["hit_rate_high"]) == pytest.approx(interval)


def test_a_page_shows_one_item_so_it_misses_what_needs_two():
    trios = [["a", "b", "x"], ["a", "c", "y"], ["d", "b", "y"], ["d", "c", "x"]] * 50
    row = figures(bk.backtest(trios, score="confidence", top=1), "confidence")
    assert row["hit_rate"] == 1
    assert row["page_hit_rate"] < 0.6


def test_the_table_for_each_item_is_tested_on_pages():
    sales = [[f"left {n % 20}", f"right {n % 20}"] for n in range(600)]
    result = bk.backtest(sales, each_item=True, score=["fitted", "lift"], top=1)
    assert Counter(result.table["method"]) == Counter(
        ["fitted", "lift", "each_item", "best_sellers"]
    )
    row = figures(result, "each_item")
    assert (row["page_hit_rate"], row["hit_rate"]) == (1, None)


def test_the_fitted_score_beats_the_best_rule_on_real_sales(data):
    sales = bk.read(data / "files/online_retail.csv.gz")
    result = bk.backtest(sales, score=["fitted", "sure_confidence"], evidence=False)
    assert result.table["hit_rate_low"][0] > result.table["hit_rate_high"][1]
