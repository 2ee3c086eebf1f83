"""`compare`, `recount`, pairs apart and `explain`, where a customer's baskets are alike."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import basketry as bk
from benchmarks.calibration import deal_customers, differences, loyalty_shop, read_loyalty
from tests.evidence.samples import loyalty_lines


def as_strangers(baskets):
    return replace(baskets, customers=None)


def lines_of(holds, customers, **columns):
    rows, items = np.nonzero(holds)
    per_basket = {name: values[rows] for name, values in {"customer": customers, **columns}.items()}
    return pl.DataFrame({"order": rows, "item": [f"i{item:02}" for item in items], **per_basket})


@pytest.mark.parametrize("n_groups", [2, 12])
def test_random_groups_of_households_differ_only_if_baskets_are_the_unit(n_groups):
    baskets = read_loyalty(loyalty_shop(0, 8000, n_products=100, n_customers=200, tastes=10))
    dealt = [deal_customers(baskets, n_groups, seed) for seed in range(6)]
    assert all(differences(as_strangers(baskets), groups, max_size=2) for groups in dealt)
    assert not any(differences(baskets, groups, max_size=2) for groups in dealt)


def test_a_real_difference_is_found_by_a_table_of_customers_and_by_a_derived_column():
    random = np.random.default_rng(0)
    customers = random.integers(600, size=6000)
    holds = random.random((6000, 12)) < 0.15 * random.gamma(4, 1 / 4, (600, 12))[customers]
    holds[:, 1] |= holds[:, 0] & (customers % 2 == 0) & (random.random(6000) < 0.6)
    lines = lines_of(holds, customers)
    people = pl.DataFrame({"customer": range(600), "kind": ["even", "odd"] * 300})
    for options in ({"customers": people}, {"derive": "kind: customer % 2 = 0"}):
        found = bk.compare(bk.read(lines, **options), "kind", max_size=2, alpha=1e-4).filter(
            differs=True
        )
        assert sorted(found.table["antecedent"].list.first()) == ["i00", "i01"]


def test_a_morning_bundle_is_found_by_the_hour_of_baskets_read_with_no_context():
    shop = bk.datasets.shop(60_000, n_products=100, times=True, strength=0.9)
    found = bk.compare(read_loyalty(shop), "hour", max_size=2).filter(differs=True).table
    assert {*found["antecedent"].list.first()} == {*shop.morning_bundles[0]}


def test_one_households_habit_is_no_link_within_months_and_does_not_hold_later():
    lines = loyalty_lines(0)
    is_early = pl.col("date") < pl.date(2024, 1, 29)
    early, late = bk.read(lines.filter(is_early)), bk.read(lines.filter(~is_early))
    rules = bk.mine_rules(early, antecedent=["i00", "i05"], consequent=["i01", "i06"], max_size=2)
    rules = rules.filter(pl.col("verdict").is_in(["confirmed", "few_customers"]))
    assert rules.table["verdict"].to_list() == ["confirmed", "few_customers"]
    assert bk.recount(rules, late).table["outcome"].to_list() == ["held", "unclear"]
    assert bk.recount(rules, as_strangers(late)).table["outcome"].to_list() == ["held", "held"]
    real, habit = bk.compare(bk.read(lines), "week", rules=rules).table["mh_p"]
    assert real < 1e-9
    assert habit > 0.05


def test_two_households_that_never_buy_each_others_favourite_do_not_make_a_pair_apart():
    random = np.random.default_rng(0)
    customers = np.append(random.integers(2, 500, 3000), np.repeat([0, 1], 300))
    holds = random.random((3600, 14)) < 0.3
    holds[:, :2] = customers[:, None] == [0, 1]
    holds[:, 3] &= ~holds[:, 2]
    baskets = bk.read([np.flatnonzero(row).tolist() for row in holds])
    known = replace(baskets, customers=customers.astype(np.int32))
    assert bk.mine_pairs(known, apart=True).table.select("a", "b").rows() == [(2, 3)]
    assert bk.mine_pairs(baskets, apart=True).table.select("a", "b").rows() == [(2, 3), (0, 1)]
    assert (bk.explain(known, 2, 3).apart, bk.explain(known, 0, 1).apart) == (True, False)


def test_explain_tells_the_same_trip_from_the_same_people():
    random = np.random.default_rng(0)
    customers = random.integers(800, size=12_000)
    chances = np.full((12_000, 14), 0.2)
    chances[:, :2] = np.where(customers % 5 == 0, 0.4, 0.01)[:, None]
    holds = random.random(chances.shape) < chances
    holds[:, 3] |= holds[:, 2] & (random.random(12_000) < 0.4)
    baskets = bk.read(lines_of(holds, customers))
    people, trip = bk.explain(baskets, "i00", "i01"), bk.explain(baskets, "i02", "i03")
    assert (people.verdict, people.together) == ("confirmed", "same_people")
    assert (trip.verdict, trip.together) == ("confirmed", "same_trip")
    assert "just bought by the same people" in " ".join(people.sentences)
    by_customer = np.bincount(customers[holds[:, 2] & holds[:, 3]])
    assert trip.customers == np.count_nonzero(by_customer)
    assert trip.top_customer_share == pytest.approx(by_customer.max() / by_customer.sum())


def test_a_shared_season_or_store_is_not_taken_for_the_same_trip():
    baskets = bk.read(loyalty_lines(0, 6000))
    for pair, verdict in (("i07", "i08"), "season"), (("i09", "i10"), "store"):
        rule = bk.explain(baskets, *pair)
        assert (rule.verdict, rule.together) == (verdict, None)


def test_no_customer_is_named_where_a_basket_is_a_customers_day():
    lines = loyalty_lines(0).drop_nulls().with_columns(customer="secret-" + pl.col("customer"))
    rule = bk.explain(bk.read(lines.drop("order"), basket=["customer", "date"]), "i00", "i01")
    assert rule.examples
    assert "secret" not in repr(rule) + str(rule.to_dict())


def test_order_lines_say_which_tests_they_have_no_column_for():
    lines = loyalty_lines(0)
    assert not any("Not tested" in note for note in bk.mine_pairs(lines).notes)
    [note] = bk.mine_pairs(lines.drop("customer", "date")).notes
    assert "a few customers or the season" in note
    assert not bk.mine_pairs(lines.drop("customer"), evidence=False).notes


def test_a_note_says_that_baskets_without_a_customer_count_as_customers():
    lines = loyalty_lines(0)
    n_unknown = lines.filter(pl.col("customer").is_null())["order"].n_unique()
    said = f"No customer is known for {n_unknown:,} baskets"
    assert any(said in note for note in bk.mine_pairs(lines).notes)
    assert any(said in note for note in bk.explain(lines, "i00", "i01").notes)
    assert not bk.mine_pairs(lines.drop_nulls()).notes
