"""Many targets are searched at once, with the answer that searching each would give."""

import polars as pl
import pytest

import basketry as bk
from basketry.mining import frequent, targeted


@pytest.fixture(scope="module")
def baskets():
    lines = bk.datasets.shop(1_500, n_products=300).lines.select("order", "product")
    return bk.read(lines)


@pytest.mark.parametrize("pattern", ["value*", "b*", "*"])
@pytest.mark.parametrize("options", [{"min_count": 4}, {"min_count": 2, "max_size": 2}], ids=str)
def test_the_rules_are_those_of_the_whole_search(baskets, pattern, options):
    whole = bk.mine_rules(baskets, evidence=False, **options).table
    name = pl.col("consequent").list.first().cast(pl.String)
    expected = whole.filter(name.str.starts_with(pattern[:-1]))
    found = bk.mine_rules(baskets, consequent=pattern, evidence=False, **options).table
    assert expected.height
    assert found.equals(expected)


@pytest.mark.parametrize("budget", [3, 200, 5_000])
def test_the_count_is_chosen_as_for_a_few_targets(baskets, monkeypatch, budget):
    monkeypatch.setattr(frequent, "DEFAULT_ITEMSETS", budget)
    at_once = bk.mine_rules(baskets, consequent="c*", evidence=False)
    monkeypatch.setattr(targeted, "_FEW", 10**6)
    assert at_once == bk.mine_rules(baskets, consequent="c*", evidence=False)


def test_targets_that_are_all_too_rare_give_nothing(baskets):
    assert not len(bk.mine_rules(baskets, consequent="value*", min_count=900))
