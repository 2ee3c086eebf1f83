import polars as pl
import pytest
from polars.testing import assert_frame_equal

import basketry as bk
from basketry.analysis.impact_tables import weigh_items
from basketry.jobs import Job

CATALOG = pl.DataFrame(
    {
        "item": ["gin", "vodka", "tonic", "bread"],
        "category": ["spirits", "spirits", "mixers", "bakery"],
        "price": [20.0, 15.0, 2.0, None],
    }
)
SALES = [["gin", "tonic"]] * 80 + [["gin"], ["tonic"]] * 20 + [["vodka"], ["bread"]] * 140


@pytest.fixture(scope="module")
def baskets():
    return bk.read(SALES, catalog=CATALOG, category="category", price="price")


def test_each_role_has_its_counts_and_its_value(baskets):
    table = bk.impact(baskets, of="GIN").table
    assert table.select(
        "role", "antecedent", "consequent", "count", "excess", "baseline", "excess_value"
    ).rows() == [
        ("sells_it", ["tonic"], ["gin"], 80, 55, 0.25, 1100),
        ("it_sells", ["gin"], ["tonic"], 80, 55, 0.25, 110),
        ("likely_substitute", ["gin"], ["vodka"], 0, -35, 0.35, -525),
        ("bought_apart", ["gin"], ["bread"], 0, -35, 0.35, None),
    ]


def test_the_words_name_what_is_exposed_and_claim_no_cause(baskets):
    shown = repr(bk.impact(baskets, "gin"))
    assert "tonic (55 baskets, 55.0% of that item's baskets). In all that is worth 110" in shown
    assert "within its category: vodka." in shown
    assert "These are associations" in shown


def test_its_own_sales_come_first_and_its_flavours_are_not_exposed():
    sales = [["gin", "vodka", "tonic"]] * 80 + [["bread"]] * 300
    found = bk.impact(bk.read(sales, catalog=CATALOG, category="category", price="price"), "gin")
    assert repr(found).startswith("gin is in 80 baskets (21.1%), and took 1,600.00 over all 380")
    assert sorted(found.it_sells["consequent"].to_list()) == [["tonic"], ["vodka"]]
    assert found.exposed["consequent"].to_list() == [["tonic"]]
    assert found.exposed_value == pytest.approx(2 * (80 - 80 * 80 / 380))
    assert "not counted as exposed: vodka." in repr(found)


def test_the_pairs_apart_of_one_item_are_those_of_the_whole_search():
    baskets = bk.read(bk.datasets.shop().lines)
    apart = bk.mine_pairs(baskets, apart=True).table["a", "b"].rows()
    assert apart
    for item in {*apart[0], *apart[-1], baskets.items[0], baskets.items[-1]}:
        others = {b if a == item else a for a, b in apart if item in (a, b)}
        assert set(bk.impact(baskets, item).apart["consequent"].list.first()) == others


def test_believed_links_below_the_chosen_threshold_are_kept(monkeypatch):
    baskets = bk.read(bk.datasets.shop().lines)
    expected = bk.impact(baskets, "spaghetti").exposed
    monkeypatch.setattr("basketry.mining.frequent.DEFAULT_ITEMSETS", 1)
    found = bk.impact(baskets, "spaghetti")
    assert found.settings.min_count > expected["count"].max()
    assert_frame_equal(found.exposed, expected)


def test_without_categories_nothing_is_called_a_substitute():
    result = bk.impact(SALES, "gin")
    assert result.apart.height == 2
    assert "substitute" not in repr(result).lower()
    assert "category=COLUMN" in repr(result)


def test_planted_links_are_found_and_no_others():
    shop = bk.datasets.shop()
    baskets = bk.read(shop.lines, basket="order", item="product", category="category")
    exposed = bk.impact(baskets, "tortilla chips").it_sells.filter(verdict="confirmed")
    assert exposed["consequent"].to_list() == [["salsa"]]
    assert bk.impact(baskets, "whole milk").substitutes["consequent"].to_list() == [["oat milk"]]


@pytest.mark.parametrize("mine", [bk.mine_rules, bk.mine_pairs])
def test_a_batch_from_mined_rules_agrees_with_asking_one_by_one(baskets, mine):
    batch = weigh_items(baskets, mine(baskets), Job(), items=baskets.items)
    for item in baskets.items:
        # Only `impact` itself searches for the pairs that are bought apart.
        one = bk.impact(baskets, item).filter(pl.col("verdict") != "apart")
        assert_frame_equal(batch.of(item).table, one.table, check_column_order=False)
        assert batch.of(item).sentences == one.sentences


@pytest.mark.parametrize("sort", ["value", "lift", "conviction", None])
def test_top_keeps_that_many_of_each_role(baskets, sort):
    result = bk.impact(baskets, "bread", top=1, sort=sort)
    assert result.table["role"].to_list() == ["bought_apart"]
    assert "bread → " in repr(result)


def test_integer_items_and_an_item_with_no_links():
    assert bk.impact([[1, 2]] * 3 + [[3]], "1").it_sells["consequent"].to_list() == [[2]]
    assert "no link is confirmed" in repr(bk.impact([[1, 2]] * 3 + [[3]], 3))


@pytest.mark.parametrize(("of", "said"), [("gim", "nearest names are 'gin'"), ([], "one item")])
def test_an_unknown_item_is_refused(baskets, of, said):
    with pytest.raises(bk.BasketryError, match=said):
        bk.impact(baskets, of)


def test_nothing_is_bought_or_sold_in_a_table_of_attributes():
    rows = (
        [("sun", "busy")] * 90 + [("sun", "quiet"), ("rain", "busy")] * 9 + [("rain", "quiet")] * 90
    )
    days = bk.read(pl.DataFrame(rows, ["sky", "day"], orient="row"), layout="table")
    said = repr(bk.impact(days, "day=busy")) + repr(bk.mine_pairs(days, apart=True))
    assert "What points to it: day=busy" in said
    assert "seldom together" in said
    assert not any(word in said for word in ("sell", "bought", "expose", "basket ", "delisting"))


def test_the_command_prints_the_findings_and_writes_the_table(cli, tmp_path):
    (tmp_path / "sales.csv").write_text("\n".join(map(",".join, SALES)))
    assert "gin is in 100 baskets" in cli("impact", tmp_path / "sales.csv", "--of", "gin").out
    cli("impact", tmp_path / "sales.csv", "--of", "gin", "-o", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["consequent"].to_list()[:2] == ["gin", "tonic"]
