"""An item is named in the same ways in every call that takes one."""

import polars as pl
import pytest

import basketry as bk
from basketry.model.items import ItemIndex

SALES = [["A1", "B2"]] * 30 + [["A1"], ["B2"]] * 5 + [["C3"]] * 60
CATALOG = {"A1": "Dry Gin", "B2": "tonic water", "C3": "map"}


@pytest.fixture(scope="module")
def baskets():
    return bk.read(SALES, catalog=CATALOG)


@pytest.mark.parametrize("name", ["Dry Gin", " dry  GIN\u00a0", "A1", "a1"])
def test_a_label_a_loose_spelling_and_a_code_mean_one_item_everywhere(name, baskets, tmp_path):
    rules = bk.mine_rules(baskets)
    saved = bk.read_rules(bk.write(rules, tmp_path / "rules.parquet"))
    from_gin = [
        bk.mine_rules(baskets, antecedent=name),
        rules.filter(antecedent=name),
        saved.filter(antecedent=name),
    ]
    for found in from_gin:
        assert found.table["antecedent"].to_list() == [["Dry Gin"]]
    assert bk.explain(baskets, name, "b2").antecedent == ["Dry Gin"]
    assert bk.impact(baskets, name).item == "Dry Gin"
    assert bk.recommend(saved, have=name, top=1).table["item"].to_list() == ["tonic water"]
    assert bk.mine_pairs(baskets).filter(a=name).table["a"].to_list() == ["Dry Gin"]
    assert "Dry Gin" not in bk.read(SALES, catalog=CATALOG, exclude=name).items


def test_a_wildcard_means_the_same_items_everywhere(baskets):
    assert bk.read(SALES, catalog=CATALOG, exclude="*GIN").items == ["map", "tonic water"]
    searched = bk.mine_rules(baskets, antecedent="*GIN").table
    assert searched.equals(bk.mine_rules(baskets).filter(antecedent="*GIN").table)
    assert searched["antecedent"].to_list() == [["Dry Gin"]]


def test_rules_found_by_code_are_recounted_on_named_baskets(baskets):
    assert bk.recount(bk.mine_rules(SALES), baskets).table["count"].to_list() == [30, 30]


def test_an_exact_label_wins_and_a_loose_one_must_be_clear():
    index = ItemIndex(pl.Series(["Tea", "tea", "7"]), pl.Series(["7", "8", "9"]))
    assert index.find(["tea"]).tolist() == [1]
    assert index.find([7]).tolist() == [2]
    assert index.match(pl.Series(["TEA", "9"])).tolist() == [3, 2]
    with pytest.raises(bk.BasketryError, match="could be 'Tea' or 'tea'"):
        index.find(["TEA"])
