"""Faults that users of other miners have met."""

import math

import numpy as np
import polars as pl
import pytest

import basketry as bk
from tests import oracle


def baskets(*groups):
    """Turn 3, "a b", 1, "c" into three baskets of a and b, and one of c."""
    return [
        items.split()
        for times, items in zip(groups[::2], groups[1::2], strict=True)
        for _ in range(times)
    ]


def counted(result):
    return {" ".join(sorted(items)): n for items, n in oracle.itemsets_in(result).items()}


def rule(rules, antecedent, consequent):
    rows = rules.table.rows(named=True)
    (row,) = (r for r in rows if (r["antecedent"], r["consequent"]) == ([antecedent], [consequent]))
    return row


@pytest.mark.parametrize("support", [0.07, np.float32(0.07), np.float64(0.07)])
def test_support_on_the_threshold_counts(support):
    found = bk.mine_itemsets(baskets(7, "kite string", 93, "map"), min_support=support)
    assert counted(found) == {"kite": 7, "string": 7, "kite string": 7, "map": 93}
    assert found.table["support"].to_list() == [0.93, 0.07, 0.07, 0.07]


def test_confidence_and_lift_on_the_threshold_count():
    data = baskets(3, "tent peg", 1, "tent", 1, "map")
    rules = bk.mine_rules(data, min_count=1, min_confidence=0.75, min_lift=1.25)
    assert rules.table["lift"].to_list() == [1.25, 1.25]
    assert len(bk.mine_rules(data, min_count=1, min_lift=1.2500000000000002)) == 0
    assert len(bk.mine_rules(data, min_count=1, min_confidence=0.7500000000000001)) == 1


def test_measures_come_from_counts_not_floats():
    data = baskets(3, "saw blade", 2, "saw", 2, "map")
    row = rule(bk.mine_rules(data, min_count=1, measures=["odds_ratio"]), "saw", "blade")
    assert (row["count"], row["antecedent_count"], row["consequent_count"]) == (3, 5, 3)
    assert row["odds_ratio"] == math.inf


def test_an_undefined_measure_is_null():
    data = baskets(2, "bag egg jam", 1, "bag jam", 1, "bag")
    rules = bk.mine_rules(data, min_count=1, measures="conviction")
    pairs = [("jam", "egg"), ("egg", "jam"), ("egg", "bag")]
    assert [rule(rules, *pair)["conviction"] for pair in pairs] == [1.5, math.inf, None]


def test_a_repeated_item_counts_once():
    row = rule(
        bk.mine_rules(baskets(1, "nail nail nail saw", 1, "saw", 1, "nail glue"), min_count=1),
        "saw",
        "nail",
    )
    assert (row["consequent_count"], row["confidence"], row["lift"]) == (2, 0.5, 0.75)


def test_an_item_in_every_basket_is_kept():
    found = bk.mine_itemsets(baskets(2, "fig oat", 1, "fig"), min_count=1)
    assert counted(found) == {"fig": 3, "oat": 2, "fig oat": 2}


def test_support_is_that_of_both_sides():
    assert len(bk.mine_rules(baskets(2, "rod bait", 2, "rod", 6, "hat"), min_support=0.3)) == 0


def test_there_is_no_hidden_cap_on_length():
    assert len(bk.mine_itemsets([list(range(11))] * 2, min_count=2)) == 2047


def test_consequents_may_have_several_items():
    data, options = baskets(2, "bow arrow quiver", 1, "map"), {"min_count": 2, "min_confidence": 1}
    assert len(bk.mine_rules(data, **options)) == 9
    assert len(bk.mine_rules(data, max_consequent=2, **options)) == 12


def test_nothing_frequent_gives_whole_empty_tables_and_a_hint():
    data, some = baskets(1, "ash", 1, "elm", 1, "oak"), baskets(2, "ash elm", 1, "oak")
    for mine in (bk.mine_itemsets, bk.mine_rules):
        assert mine(data, min_support=0.5).table.schema == mine(some, min_count=1).table.schema
        assert len(mine(data, min_support=0.5)) == 0
    assert "Try min_count=1" in bk.mine_itemsets(data, min_support=0.5).notes[0]
    assert "No basket holds a pair" in bk.mine_rules(data, min_support=0.5).notes[0]
    assert "Try min_count=2" in bk.mine_rules(some, min_count=500).notes[0]
    assert "min_lift=9" in bk.mine_rules(some, min_lift=9).notes[0]


def test_a_wide_catalogue_stays_sparse():
    data = bk.read([["bag", f"sku_{i}"] for i in range(200_000)])
    assert counted(bk.mine_itemsets(data, min_count=2)) == {"bag": 200_000}
    assert len(bk.mine_itemsets(data, min_count=1)) == 400_001


def test_condensed_sets_have_their_true_counts():
    data = baskets(2, "cup lid straw", 2, "cup lid", 1, "cup", 2, "lid tray")
    maximal = {"cup lid straw": 2, "lid tray": 2}
    assert counted(bk.mine_itemsets(data, min_count=2, kind="maximal")) == maximal
    closed = bk.mine_itemsets(data, min_count=2, kind="closed")
    assert counted(closed) == maximal | {"cup": 5, "lid": 6, "cup lid": 4}


def test_a_targeted_rule_is_measured_on_all_baskets():
    data = baskets(2, "wok oil", 2, "wok", 1, "oil", 3, "tea")
    rules = bk.mine_rules(data, consequent="oil")
    assert rules.table["antecedent", "confidence", "lift"].rows() == [(["wok"], 0.5, 4 / 3)]


def test_large_counts_give_the_right_lift():
    rules = bk.mine_rules(baskets(70_000, "a b", 10_000, "a", 80_000, "c"), min_count=1)
    product = pl.col("antecedent_count") * pl.col("consequent_count")
    assert rules.table.select("lift", product).rows() == [(2.0, 5_600_000_000)] * 2


def test_lists_hold_the_labels_given():
    assert bk.mine_itemsets([[7, -2], [7]], min_count=2).table["items"].to_list() == [[7]]
    schema = bk.mine_rules([["b", "a"], ["b"]], min_count=1).table.schema
    assert schema["antecedent"] == schema["consequent"] == pl.List(pl.Enum(["a", "b"]))
