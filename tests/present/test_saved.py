import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import basketry as bk

# Rules of `bk.datasets.shop(2_000, n_products=30)`. Never write this file again: it stands for
# the files that users already have.
FORMAT_1 = Path(__file__).with_name("rules_format_1.parquet")


@pytest.mark.parametrize(
    ("baskets", "options"),
    [
        ([["a", "b", "c"], ["a", "b"], ["c"]], {"consequent": "b", "measures": ["conviction"]}),
        ([[7, 41], [7, 41], [7]], {"min_support": np.float64(0.5), "evidence": False}),
        ([["a"], ["b"]], {"min_count": np.int64(2)}),
    ],
)
def test_saved_rules_come_back_equal(tmp_path, baskets, options):
    rules = bk.mine_rules(baskets, **options)
    assert bk.read_rules(bk.write(rules, tmp_path / "rules [1].parquet")) == rules


def test_rules_differ_if_their_rows_or_settings_do(shop_baskets, shop_rules):
    assert shop_rules == bk.mine_rules(shop_baskets, min_count=20, threads=1)
    assert shop_rules != shop_rules.head(5)
    assert shop_rules != bk.mine_rules(shop_baskets, min_count=20, max_size=50)
    assert shop_rules != "rules"


def test_a_file_of_format_1_still_reads():
    rules = bk.read_rules(FORMAT_1)
    assert (rules.n_baskets, rules.n_items, rules.settings.min_count) == (2_000, 30, 40)
    assert rules.settings.consequent == ("beer", "salsa")
    assert sum(rules.funnel.values()) == len(rules)
    assert rules.table.row(0, named=True)["verdict"] == "confirmed"
    assert "diapers → beer" in repr(rules)


def test_a_newer_format_is_refused(tmp_path):
    facts = json.loads(pl.read_parquet_metadata(FORMAT_1)["basketry"]) | {"format": 2}
    path = tmp_path / "new.parquet"
    pl.read_parquet(FORMAT_1).write_parquet(path, metadata={"basketry": json.dumps(facts)})
    with pytest.raises(bk.BasketryError, match=r"format 2.*\n.*upgrade"):
        bk.read_rules(path)


def test_foreign_and_damaged_files_are_refused(tmp_path):
    pl.read_parquet(FORMAT_1).write_parquet(tmp_path / "bare")
    (tmp_path / "text").write_text("antecedent,consequent\n")
    (tmp_path / "cut").write_bytes(FORMAT_1.read_bytes()[:-40])
    (tmp_path / "empty").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(bk.BasketryError, match="not a file of saved rules"):
            bk.read_rules(path)
    with pytest.raises(bk.BasketryError, match="Cannot read"):
        bk.read_rules(tmp_path / "missing.parquet")


def test_saved_itemsets_are_not_rules(tmp_path):
    path = bk.write(bk.mine_itemsets([["a"]], min_count=1), tmp_path / "sets.parquet")
    with pytest.raises(bk.BasketryError, match="holds 'itemsets'"):
        bk.read_rules(path)
