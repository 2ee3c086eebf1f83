import networkx as nx
import polars as pl
import pytest

import basketry as bk
from basketry.analysis.themes import find_themes
from basketry.jobs import Job


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(n_themes=4, n_bundles=0, n_substitutes=0, totals=True)


@pytest.fixture(scope="module")
def baskets(shop):
    return bk.read(shop.lines, revenue="line_total", category="category")


def groups(themes):
    return sorted(map(sorted, themes.groups["items"].to_list()))


def test_planted_themes_are_recovered_and_no_other_item_is_in_one(shop, baskets):
    assert groups(bk.themes(baskets)) == sorted(map(sorted, shop.themes.values()))


def test_baskets_and_revenue_are_those_of_the_lines(shop, baskets):
    found = bk.themes(baskets).groups
    for theme in found.rows(named=True):
        lines = shop.lines.filter(pl.col("product").cast(pl.String).is_in(theme["items"]))
        held = lines.group_by("order").agg(pl.col("product").n_unique())["product"]
        assert (theme["baskets"], theme["together"]) == (len(held), (held > 1).sum())
        assert theme["revenue"] == pytest.approx(lines["line_total"].sum())
    assert found["together"].is_sorted(descending=True)


def test_the_order_of_the_lines_and_the_threads_change_nothing(shop):
    lines = shop.lines.select("order", "product")
    shuffled = lines.sample(fraction=1, shuffle=True, seed=1)
    assert bk.themes(shuffled, threads=1).table.equals(bk.themes(lines, threads=2).table)


@pytest.mark.parametrize("mine", [bk.mine_pairs, bk.mine_rules])
def test_rules_that_are_mined_already_give_the_same_themes(baskets, mine):
    assert find_themes(baskets, mine(baskets), Job()).table.equals(bk.themes(baskets).table)


def test_two_groups_that_one_link_joins_are_told_apart():
    bridged = [list("abcd")] * 60 + [list("wxyz")] * 50 + [list("dw")] * 60
    sales = bridged + [[f"p{n % 40}", f"q{n % 39}"] for n in range(1560)]
    assert nx.is_connected(
        nx.Graph(bk.mine_pairs(sales, verdict="confirmed").table["a", "b"].rows())
    )
    assert groups(bk.themes(sales)) == [list("abcd"), list("wxyz")]


def test_weights_count_as_baskets():
    rows = pl.DataFrame({"items": [["gin", "tonic"], ["gin"], ["map"]], "n": [40, 5, 90]})
    assert bk.themes(bk.read(rows, weight="n")).groups["baskets", "together"].rows() == [(45, 40)]


def test_with_no_confirmed_pair_there_is_no_theme():
    found = bk.themes([["tea", "jam"], ["tea"], ["oat"]])
    assert (found.table.columns[:2], found.table.height) == (["theme", "item"], 0)
    assert "No pair is confirmed" in repr(found)


def test_the_command_shows_a_line_for_each_theme_and_writes_its_items(cli, shop, tmp_path):
    shop.lines.write_csv(sales := tmp_path / "sales.csv")
    shown = cli("themes", sales, "--revenue", "line_total", "--show", "2").out
    assert "4 themes of 20 items" in shown
    assert "Showing 2 of 4 themes" in shown
    cli("themes", sales, "--top", "3", "-o", tmp_path / "themes.csv")
    assert pl.read_csv(tmp_path / "themes.csv")["theme"].to_list() == sorted([1, 2, 3] * 5)
