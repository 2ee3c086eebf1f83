import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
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
    facts = json.loads(pl.read_parquet_metadata(FORMAT_1)["basketry"]) | {"format": 3}
    path = tmp_path / "new.parquet"
    pl.read_parquet(FORMAT_1).write_parquet(path, metadata={"basketry": json.dumps(facts)})
    with pytest.raises(bk.BasketryError, match=r"format 3.*\n.*upgrade"):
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


def test_a_file_of_format_1_opens_whole_and_can_be_saved_again(tmp_path):
    rules, stored = bk.read_rules(FORMAT_1), pl.read_parquet(FORMAT_1)
    facts = json.loads(pl.read_parquet_metadata(FORMAT_1)["basketry"])
    assert rules.table.to_dicts() == stored.to_dicts()
    assert rules.item_counts.to_dict(as_series=False) == facts["item_counts"]
    assert bk.read_rules(bk.write(rules, tmp_path / "again.parquet")) == rules


def test_any_flipped_bit_is_refused_as_damage(tmp_path):
    path = bk.write(bk.mine_rules([["tea", "jam"]] * 3), tmp_path / "rules.parquet")
    sound = path.read_bytes()
    seal = sound.rindex(b"basketry-crc32")
    for place in [*range(0, len(sound), 7), *range(seal, seal + 23), *range(-8, 0)]:
        damaged = bytearray(sound)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        with pytest.raises(bk.BasketryError, match="damaged"):
            bk.read_rules(path)


def test_damaged_rules_are_not_taken_for_sales(tmp_path, cli):
    path = bk.write(bk.mine_rules([["tea", "jam"]] * 3), tmp_path / "rules.parquet")
    path.write_bytes(path.read_bytes().replace(b'"format"', b'"formaT"'))
    assert "is damaged" in cli("recommend", path, "--have", "tea").err


@pytest.mark.parametrize("name", [int, "item {}".format])
def test_a_few_rules_from_a_huge_catalogue_make_a_small_file(tmp_path, name):
    # The pair is rarer than 110,000 other items.
    lines = pl.DataFrame({"item": [*map(name, range(110_000))] * 3 + [name(-1), name(-2)] * 2})
    lines = lines.with_columns(order=pl.Series([*range(330_000), -1, -1, -2, -2]))
    rules = bk.mine_rules(bk.read(lines, basket="order", item="item"), min_count=2)
    path = bk.write(rules, tmp_path / "rules.parquet")
    again = bk.read_rules(path)
    assert path.stat().st_size < 100_000
    assert (len(again), again.n_items, again) == (2, 110_002, rules)
    assert again.item_counts.head(10_000).equals(rules.item_counts.head(10_000))
    assert again.item_counts["count"].to_list()[10_000:] == [2, 2]
    assert bk.read_rules(bk.write(again, tmp_path / "again.parquet")).n_items == 110_002


def test_the_types_and_every_item_come_back(tmp_path, shop_rules):
    again = bk.read_rules(bk.write(shop_rules, tmp_path / "rules.parquet"))
    assert again.table.schema == shop_rules.table.schema
    assert again.item_counts.equals(shop_rules.item_counts)


def test_pandas_reads_plain_text_with_any_pyarrow(tmp_path, shop_rules):
    path = bk.write(shop_rules, tmp_path / "rules.parquet")
    assert "dictionary" not in str(pq.read_schema(path).types)
    frame = pd.read_parquet(path)
    assert frame["verdict"].tolist() == shop_rules.table["verdict"].to_list()
    assert list(map(list, frame["antecedent"])) == shop_rules.table["antecedent"].to_list()


@pytest.mark.parametrize("mine", [bk.mine_itemsets, bk.mine_rules, bk.mine_pairs])
def test_a_saved_result_is_not_taken_for_sales(mine, tmp_path):
    path = bk.write(mine([["gin", "limes"]] * 3 + [["tea"]]), tmp_path / "saved.parquet")
    with pytest.raises(bk.BasketryError, match="is a saved result"):
        bk.read(path)
