from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.mining import frequent
from basketry.mining.thresholds import ratio_of_counts
from tests import oracle
from tests.mining.samples import ALGORITHMS, skewed_baskets

SHOP = [["Whole Milk", "rye bread", "tea [green]"], ["Whole Milk", "white bread"], ["tea*"]] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 2}, "For 2% use min_support=0.02; for 2 baskets use min_count=2"),
        ({"min_support": 500}, "min_count=500"),
        ({"min_support": 0}, "min_count"),
        ({"min_support": float("nan")}, "min_count"),
        ({"min_support": "lots"}, "must be a number"),
        ({"min_count": 0.1}, "min_support=0.1"),
        ({"min_count": 0}, "1 or more"),
        ({"min_count": 2, "min_support": 0.1}, "one threshold"),
        ({"min_confidence": 80}, "min_confidence=0.8"),
        ({"min_lift": -1}, "0 or more"),
        ({"min_size": 4, "max_size": 3}, "nothing fits"),
        ({"max_size": 1}, "both sides"),
        ({"max_consequent": 0}, "1 or more"),
        ({"top": -1}, "1 or more"),
        ({"threads": 0}, "1 or more"),
        ({"alpha": 5}, "0.05"),
        ({"algorithm": "magic"}, "eclat, fpgrowth"),
        ({"sort": "interest"}, "ambiguous"),
        ({"measures": ["convition"]}, "conviction"),
        ({"verdict": "true"}, "confirmed"),
        ({"verdict": "confirmed", "evidence": False}, "evidence=False"),
        ({"consequent": "whole mlik"}, "'Whole Milk'"),
        ({"antecedent": "cake*"}, "No item matches"),
    ],
)
def test_a_bad_option_is_refused_with_the_way_out(options, message):
    with pytest.raises(bk.BasketryError) as refusal:
        bk.mine_rules(SHOP, **options)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (" whole  milk", {"Whole Milk"}),
        ("*BREAD", {"rye bread", "white bread"}),
        ("tea [green]", {"tea [green]"}),
        ("tea*", set()),
    ],
)
def test_a_side_is_named_by_label_or_pattern(name, expected):
    assert set(bk.mine_rules(SHOP, consequent=name).table["consequent"].list.first()) == expected


@given(st.fractions(0, 1, max_denominator=10**17), st.integers(1, 60))
def test_a_confidence_is_rounded_up_to_a_ratio_of_counts(least, n):
    ratios = (Fraction(c, a) for a in range(1, n + 1) for c in range(a + 1))
    assert ratio_of_counts(least, n_baskets=n) == min(r for r in ratios if r >= least)


@pytest.mark.parametrize(("n_baskets", "expected"), [(199, 2), (200, 5)])
def test_the_default_count_has_a_floor(n_baskets, expected):
    settings = bk.mine_rules([["a", "b"]] * n_baskets).settings
    assert (settings.min_count, settings.threshold_chosen) == (expected, True)


@pytest.mark.parametrize("budget", [5, 40, 700])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_default_count_is_the_lowest_within_the_budget(monkeypatch, budget, algorithm):
    monkeypatch.setattr(frequent, "DEFAULT_ITEMSETS", budget)
    lists = skewed_baskets(7, 2000, 14, 8)
    everything = oracle.itemsets(lists, 5)
    expected = sorted(everything.values())[-budget - 1] + 1
    found = bk.mine_itemsets(lists, algorithm=algorithm)
    assert found.settings.min_count == expected
    assert oracle.itemsets_in(found) == oracle.itemsets(lists, expected)
    assert bk.mine_itemsets(lists, kind="closed").settings.min_count == expected

    targeted = sorted(count for items, count in everything.items() if items & {2, 6})
    rules = bk.mine_rules(lists, consequent=[2, 6], algorithm=algorithm)
    assert rules.settings.min_count == targeted[-budget - 1] + 1


def test_the_default_count_suits_the_most_crowded_of_several_targets():
    groups = [(6, "rare", "a", 16), (200, "common", "b", 16), (50, "common", "c", 19)]
    lists = [
        [target, *(f"{prefix}{i}" for i in range(size))]
        for times, target, prefix, size in groups
        for _ in range(times)
    ]
    assert bk.mine_rules(lists, consequent=["rare", "common"], top=1).settings.min_count == 51


def test_the_default_count_steps_over_giant_baskets():
    found = bk.mine_itemsets([list(range(60))] * 2 + [[0, 1]])
    assert (found.settings.min_count, len(found)) == (3, 3)


def test_the_result_records_the_algorithm_that_ran():
    assert bk.mine_rules(SHOP).settings.algorithm == "eclat"
    assert bk.mine_rules(SHOP, algorithm="FP-Growth").settings.algorithm == "fpgrowth"
    assert bk.mine_itemsets(SHOP, kind="closed").settings.algorithm == "lcm"
