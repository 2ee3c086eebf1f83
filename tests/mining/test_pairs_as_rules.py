"""Pairs are taken wherever rules are."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import basketry as bk

SIDES = ["antecedent", "consequent"]


@pytest.fixture(scope="module")
def lines():
    return bk.datasets.shop(2_000, n_products=30).lines


def test_pairs_both_ways_are_the_rules_of_two_items(lines):
    pairs, rules = bk.mine_pairs(lines, min_count=9), bk.mine_rules(lines, min_count=9, max_size=2)
    both_ways = pairs.as_rules(both_ways=True)
    assert_frame_equal(both_ways.table.sort(SIDES), rules.table.sort(SIDES))
    assert both_ways.funnel == rules.funnel


@pytest.mark.parametrize("options", [{"top": 20}, {"apart": True}])
def test_pairs_are_saved_recounted_and_compared(lines, options, tmp_path):
    pairs = bk.mine_pairs(lines, **options)
    path = bk.write(pairs, tmp_path / "pairs.parquet")
    assert len(pairs)
    assert bk.read_rules(path) == pairs
    counts = sorted(pairs.table["count"])
    assert sorted(bk.recount(path, lines).table["count"]) == counts
    assert sorted(bk.compare(lines, "store", rules=pairs).table["count"]) == counts


def test_saved_rules_of_a_table_still_speak_of_rows(tmp_path):
    table = pl.DataFrame({"sky": ["sun", "rain"] * 40, "trade": ["busy", "quiet"] * 40})
    rules = bk.mine_rules(bk.read(table, layout="table"))
    saved = bk.read_rules(bk.write(rules, tmp_path / "rules.parquet"))
    assert saved.audit == rules.audit
    assert repr(saved).startswith("80 rows, 4 items")
