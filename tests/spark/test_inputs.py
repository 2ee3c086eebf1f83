"""Spark reads and cleans as one machine does, or refuses by name."""

import gzip
import re

import polars as pl
import pytest

import basketry as bk
import basketry.spark as bks
from basketry.messages import OMITTED
from tests import oracle
from tests.manual import ROOT, run_examples
from tests.spark.cluster import MASTER, as_arrays, assert_same, to_spark

DIRTY = """Sales of 3 May: till 2

invoice;item;qty
101;mug;2
101; mug ;1
101;tea;0,5
101;POSTAGE;1
102;Mug;1
 102;"tea";1
C103;tea;-1
104;tea;1
104;;1
105;jam;-2
;mug;1
106;jam;1
107;postage;1
"""


@pytest.fixture(scope="module")
def lines():
    sales = bk.datasets.shop(3000).lines.select("order", "product", "quantity", "customer", "date")
    return sales.with_columns(pl.col("product").cast(pl.String)).sample(
        fraction=1, shuffle=True, seed=0
    )


def test_order_lines_with_nulls_repeats_returns_and_empty_partitions(spark):
    rows = [(1, "nail", 1), (1, "nail", 2), (1, "nail", 1), (1, "saw", None), (2, "saw", 1)]
    rows += [(2, None, 1), (3, "Nail", 1), (3, "", 1), (None, "saw", 1), (4, "saw", -1)]
    rows += [(5, None, 1), (6, "gift bag", 1)]
    frame = pl.DataFrame(rows, ["order.id", "the `item`", "Qty"], orient="row")
    options = {"basket": "order.id", "item": "the `item`", "exclude": "gift*"}
    found = bks.mine_itemsets(to_spark(spark, frame, 20), min_count=1, **options)
    assert oracle.itemsets_in(found) == oracle.itemsets([["nail", "saw"], ["saw"], ["Nail"]], 1)
    assert_same(found, bk.mine_itemsets(bk.read(frame, **options), min_count=1))


def test_an_empty_array_is_a_basket_and_a_null_one_is_not(spark):
    frame = as_arrays(spark, [[7, 7, 7, None, -2], None, [], [None], [-2]], 8)
    found = bks.mine_itemsets(frame, items="items", min_count=1)
    assert found.table.rows() == [([-2], 2, 0.5), ([7], 1, 0.25), ([-2, 7], 1, 0.25)]


def test_baskets_that_are_all_empty_give_an_empty_table(spark):
    frame = pl.DataFrame({"items": [[], []]}, {"items": pl.List(pl.String)})
    assert_same(bks.mine_rules(to_spark(spark, frame), items="items"), bk.mine_rules(frame))


def test_a_basket_may_be_named_by_several_columns(spark, lines):
    options = {"basket": ["customer", "date"], "item": "product"}
    found = bks.mine_rules(to_spark(spark, lines, 3), **options)
    assert_same(found, bk.mine_rules(bk.read(lines, **options)))


def test_a_dirty_file_is_cleaned_as_it_is_locally(spark, tmp_path):
    path = tmp_path / "till [2] 100%.csv.gz"
    path.write_bytes(gzip.compress(DIRTY.replace("\n", "\r\n").encode("utf-8-sig")))
    found = bks.mine_itemsets(path, exclude="postage", min_count=1)
    baskets = [["mug", "tea"], ["mug", "tea"], ["tea"], ["jam"]]
    assert (found.n_baskets, oracle.itemsets_in(found)) == (4, oracle.itemsets(baskets, 1))
    assert found.paths == (path,)


def test_files_are_read_in_splits_with_each_header_left_out(spark, lines, tmp_path):
    lines[:-9].write_csv(tmp_path / "a.csv")
    lines[-9:].write_csv(tmp_path / "b.csv")
    assert_same(bks.mine_rules(tmp_path / "*.csv"), bk.mine_rules(tmp_path / "*.csv"))
    lines[-9:, ::-1].write_csv(tmp_path / "b.csv")
    with pytest.raises(bk.BasketryError, match="must start alike"):
        bks.mine_rules(tmp_path)


@pytest.mark.parametrize(
    "name", ["groceries_padded.csv", "groceries_in_one_cell.csv", "true_false.csv"]
)
def test_other_layouts_are_read_as_they_are_locally(spark, data, name):
    path = data / "files" / name
    assert_same(bks.mine_itemsets(path, min_count=20), bk.mine_itemsets(path, min_count=20))


@pytest.mark.parametrize("command", ["rules", "pairs", "itemsets"])
def test_the_command_line_writes_the_same_bytes(spark, cli, lines, tmp_path, command):
    lines.write_parquet(path := tmp_path / "sales.parquet")
    arguments = (command, path, "--min-count", 9, "-o", "-")
    found, local = cli(*arguments, "--spark", MASTER), cli(*arguments)
    assert (found.status, found.out) == (0, local.out)
    assert "Read sales.parquet as order lines (basket: order; item: product" in found.err


@pytest.mark.parametrize(
    ("master", "message"), [("local[two]", "is not a Spark master"), ("local[1]", "is running on")]
)
def test_a_master_that_cannot_be_used_is_refused(spark, cli, tmp_path, master, message):
    ran = cli("rules", tmp_path, "--spark", master)
    assert ran.status == 2
    assert message in ran.err


def test_a_bad_cell_is_named_without_a_java_stack(spark):
    frame = to_spark(
        spark, pl.DataFrame({"order": [1, 2], "item": ["a", "b"], "qty": ["1", "two"]})
    )
    with pytest.raises(bk.BasketryError, match=r"'qty' must hold a number.*'two'"):
        bks.mine_rules(frame, basket="order", item="item")


def test_text_in_another_encoding_is_not_advised_an_option_that_spark_lacks(spark, tmp_path):
    (path := tmp_path / "sales.csv").write_text("order,item\n1,café\n1,thé\n", "cp1252")
    with pytest.raises(bk.BasketryError, match="Spark reads only UTF-8"):
        bks.mine_rules(path)


def test_no_baskets_is_an_error(spark):
    frame = to_spark(spark, pl.DataFrame({"order": [1], "item": ["bag"]}))
    with pytest.raises(bk.BasketryError, match="no rows"):
        bks.mine_rules(frame.limit(0), basket="order", item="item")
    with pytest.raises(bk.BasketryError, match="leaves no baskets"):
        bks.mine_rules(frame, basket="order", item="item", exclude="bag")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"derive": "big: id > 1"}, "derive is not supported on Spark"),
        ({"customers": "people.csv"}, "customers is not supported on Spark"),
        ({"level": ["item", "aisle"]}, "Spark mines one level at a time"),
        ({"algorithm": "apriori"}, "algorithm='apriori' is not supported on Spark"),
        ({"layout": "table"}, "a table of attributes, which Spark cannot do"),
        ({"minSupport": 0.1}, "no option 'minSupport'"),
        ({"min_support": 5}, "min_support must be above 0 and at most 1"),
        ({"item": "id", "items": "id"}, "not both"),
        ({"items": "things"}, "There is no column 'things'"),
    ],
    ids=str,
)
def test_an_option_is_refused_by_name(spark, options, message):
    with pytest.raises(bk.BasketryError, match=re.escape(message)):
        bks.mine_rules(spark.range(3), **options)


@pytest.mark.parametrize(
    "refused",
    [{"algorithm": "apriori"}, {"derive": "big: n > 1"}, {"level": ["item", "aisle"]}, {}],
    ids=str,
)
def test_the_advice_in_a_refusal_works(spark, refused):
    rows = {"colour": ["red", "red", "tan"], "shape": ["ball", "cube", "ball"], "aisle": "toys"}
    frame, columns = to_spark(spark, pl.DataFrame(rows)), {"basket": "colour", "item": "shape"}
    options = refused and refused | columns
    with pytest.raises(bk.BasketryError) as refusal:
        bks.mine_itemsets(frame, **options)
    (remedy,) = refusal.value.remedies
    followed = {name: value for name, value in (options | remedy).items() if value != OMITTED}
    assert bks.mine_itemsets(frame, min_count=1, **followed | columns).n_baskets == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "Parquet or delimited text"),
        ("a.parquet", "Spark cannot read"),
        ("b.csv", "no file"),
    ],
)
def test_a_file_that_spark_cannot_read_is_refused(spark, tmp_path, name, message):
    (tmp_path / name.replace("b", "a")).write_text("fig,oat\n")
    with pytest.raises(bk.BasketryError, match=message):
        bks.mine_rules(tmp_path / name)


def test_the_example_in_the_manual_runs(spark, tmp_path, monkeypatch, capsys, cli):
    monkeypatch.chdir(tmp_path)
    assert len(run_examples(ROOT / "docs" / "spark.md", capsys, cli)["itemsets"]) > 100
