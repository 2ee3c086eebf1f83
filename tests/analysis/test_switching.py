import random
from collections import Counter, defaultdict
from fractions import Fraction

import polars as pl
import pytest

import basketry as bk
from basketry.analysis import switching
from basketry.analysis.impact_tables import weigh_items
from basketry.jobs import Job

CATEGORY = {"a": "tea", "b": "tea", "c": "tea", "d": "tea", "e": "jam", "f": "jam", "g": None}


def read(trips, **options):
    """Each trip is a customer, some items and a weight."""
    lines = [
        (order, customer, item, CATEGORY[item], weight)
        for order, (customer, items, weight) in enumerate(trips)
        for item in items
    ]
    frame = pl.DataFrame(lines, ["order", "who", "item", "shelf", "n"], orient="row")
    named = {"customer": "who", "category": "shelf", "weight": "n"}
    return bk.read(frame, basket="order", item="item", **named | options)


def by_the_book(trips, x):
    """Return the share of each other item with its customers, and the share at risk."""
    own, others = Counter(), defaultdict(Counter)
    for customer, items, weight in trips:
        if customer is not None and x in items:
            own[customer] += weight
        elif customer is not None:
            others[customer].update({y: weight for y in items if CATEGORY[y] == CATEGORY[x]})
    shares, customers = Counter(), Counter()
    for customer, n in own.items():
        for y, bought in others[customer].items():
            shares[y] += Fraction(n * bought, others[customer].total() * own.total())
            customers[y] += 1
    return shares, customers, 1 - sum(shares.values())


@pytest.mark.parametrize("seed", range(5))
def test_the_shares_are_those_of_the_definition_with_weights_and_unknown_buyers(seed, monkeypatch):
    monkeypatch.setattr(switching, "_SWITCHES_AT_ONCE", 1)
    draw = random.Random(seed)
    people = [None, *(f"c{n}" for n in range(25))]
    trips = [
        (draw.choice(people), draw.sample(list(CATEGORY), draw.randint(1, 3)), draw.randint(1, 3))
        for _ in range(90)
    ]
    baskets = read(trips)
    batch = weigh_items(baskets, bk.mine_pairs(baskets), Job(1), items=baskets.items)
    for x in "abcdef":
        shares, customers, at_risk = by_the_book(trips, x)
        for found in (bk.impact(baskets, x), batch.of(x)):
            assert dict(found.switches["item", "share"].rows()) == pytest.approx(shares)
            assert dict(found.switches["item", "customers"].rows()) == customers
            assert found.switches["share"].round(9).is_sorted(descending=True)
            assert found.at_risk == pytest.approx(at_risk)
            assert found.customers == len({c for c, items, _ in trips if c and x in items})
            assert found.anonymous == sum(n for c, items, n in trips if not c and x in items)


def test_planted_switching_is_recovered_and_the_decoy_gets_nothing():
    shop = bk.datasets.shop(6_000, switching=True)
    found = bk.impact(bk.read(shop.lines, category="category"), "house pods")
    planted = shop.switches["house pods"]
    assert dict(found.switches["item", "share"].rows()) == pytest.approx(planted)
    assert found.at_risk == pytest.approx(1 - sum(planted.values()))


SLOW = [("ann", "a", 1), ("ann", "b", 1), ("bob", "ab", 1), ("cy", "g", 1), (None, "af", 1)]


def test_a_slow_seller_says_how_few_customers_it_rests_on():
    found = bk.impact(read(SLOW), "a")
    assert (found.switches.rows(), found.at_risk) == ([("b", 0.5, 1)], 0.5)
    assert found.sentences[0] == (
        "a is in 3 baskets (60.0%), bought by 2 customers (1 basket had no known customer)."
    )
    assert "rest on only 2 customers" in found.sentences[2]


@pytest.mark.parametrize(
    ("options", "item", "said"),
    [
        ({"customer": False}, "a", "Without customers, nothing says where"),
        ({"category": None}, "a", "Without categories, nothing says which"),
        ({}, "g", "cannot be told, because it has no category"),
        ({}, "f", "cannot be told, because none of its buyers is known"),
    ],
)
def test_what_the_data_cannot_tell_is_said_and_not_guessed(options, item, said):
    found = bk.impact(read(SLOW, **options), item)
    assert (found.at_risk, found.switches.height) == (None, 0)
    assert found.switches.columns == ["item", "share", "customers"]
    assert said in repr(found)


def test_an_added_category_is_no_item_to_switch_to():
    found = bk.impact(read(SLOW, level=["item", "shelf"]), "a")
    assert (found.switches.rows(), found.at_risk) == ([("b", 0.5, 1)], 0.5)


def test_top_cuts_the_switches_and_not_the_share_at_risk():
    trips = [("ann", "a", 1), ("ann", "b", 3), ("ann", "c", 1), ("bob", "a", 1)]
    found = bk.impact(read(trips), "a", top=1)
    assert (found.switches.rows(), found.at_risk) == ([("b", 0.375, 1)], 0.5)


def test_the_milk_of_the_complete_journey(data):
    files = data / "files"
    baskets = bk.read(
        files / "journey.parquet",
        catalog=files / "journey_products.parquet",
        category="product_type",
        revenue="sales_value",
    )
    milk = bk.impact(baskets, 1029743)
    assert (milk.customers, round(milk.revenue, 2), round(milk.at_risk, 3)) == (562, 11080.9, 0.065)
    leading = milk.switches.head(2).select("item", pl.col("share").round(3))
    assert leading.rows() == [(995242, 0.557), (1106523, 0.102)]


def test_a_whole_share_is_exactly_one():
    for n_own in range(1, 60):
        trips = [("ann", "a", n_own), ("ann", "b", 49)]
        assert bk.impact(read(trips), of="a").switches["share"].to_list() == [1]


def test_nothing_is_said_to_be_at_risk_for_a_category_that_is_mined_beside_its_items():
    baskets = read([("ann", "a", 1), ("ann", "b", 1), ("bob", "e", 1)], level=["item", "shelf"])
    assert bk.impact(baskets, of="a").at_risk == 0
    assert bk.impact(baskets, of="tea (shelf)").at_risk is None
