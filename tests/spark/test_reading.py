"""The steps, the questions and the audit of `bk.read`, however the rows are cut into parts."""

from datetime import datetime, timedelta

import polars as pl
import pytest

import basketry as bk
import basketry.spark as bks
from basketry.errors import AmbiguousInputError
from basketry.spark import gathering, inputs
from tests.spark.cluster import assert_same_reading, to_spark

order, product = pl.col("order"), pl.col("product")


@pytest.fixture(scope="module")
def shop():
    return bk.datasets.shop(1500, n_products=60, n_customers=150, totals=True)


@pytest.fixture(scope="module")
def lines(shop):
    return shop.lines.cast({pl.Enum: pl.String, pl.Categorical: pl.String})


@pytest.fixture
def small_splits(spark):
    spark.conf.set("spark.sql.files.maxPartitionBytes", 100_000)
    yield
    spark.conf.unset("spark.sql.files.maxPartitionBytes")


def both(data, source, mining=None, **reading):
    mining = {"min_count": 8, "min_confidence": 0.0} | (mining or {})
    found = bks.mine_pairs(data, **mining, **reading)
    assert_same_reading(found, bk.mine_pairs(bk.read(source, **reading), **mining))
    return found


def questions(data, source):
    with pytest.raises(AmbiguousInputError) as local:
        bk.read(source)
    with pytest.raises(AmbiguousInputError) as found:
        bks.mine_pairs(data)
    assert found.value.remedies == local.value.remedies
    return found.value


def test_where_weight_and_revenue_with_many_parts(spark, lines, monkeypatch):
    monkeypatch.setattr(gathering, "PART_ENTRIES", 3000)
    weighted = pl.concat([lines, lines[::7]]).with_columns(copies=order % 4)
    options = {"where": ["price > 1", "date >= '2025-02-01'"], "weight": "copies"}
    found = both(to_spark(spark, weighted, 5), weighted, revenue="line_total", **options)
    assert {"filtered", "weightless", "repeats"} <= found.audit.rows.keys()
    assert found.table["revenue"].min() > 0


def test_a_level_in_the_lines_and_totals_given_as_prices(spark, lines):
    found = both(to_spark(spark, lines, 3), lines, level="category", price="line_total")
    assert "grows with the quantity" in found.audit.notes[-1]


def test_names_categories_and_prices_from_a_catalogue(spark, lines):
    coded = lines.with_columns(sku=product.rank("dense").cast(pl.Int64) + 1000)
    catalog = coded.select("sku", pl.col("product").alias("name"), "category", "price").unique(
        "sku"
    )
    sales = coded.select("order", "sku", "quantity")
    reading = {"catalog": catalog, "price": "price", "exclude": catalog["name"][0]}
    local = bk.mine_pairs(bk.read(sales, **reading), across="category")
    reading["catalog"] = to_spark(spark, catalog)
    found = bks.mine_pairs(to_spark(spark, sales), across="category", **reading)
    assert found.table["excess_value"].is_not_null().any()
    assert_same_reading(found, local)


def test_one_line_of_a_text_file_settles_how_all_are_read(spark, small_splits, lines, tmp_path):
    """Only the last line shows the decimal comma and the order of day and month."""
    is_last = pl.int_range(pl.len()) == pl.len() - 1
    day = pl.format("{}/{}/2025", order % 12 + 1, order % 11 + 1)
    typed = lines.select(
        "order",
        sku=product.rank("dense").cast(pl.Int64) + 1000,
        description=pl.when(order < 100_100).then(pl.lit("to come")).otherwise(product),
        date=pl.when(order == order.last()).then(pl.lit("13/1/2025")).otherwise(day),
        paid=pl.when(is_last).then(pl.lit("0,5")).otherwise(pl.lit("1,250")),
        country=pl.when(order < 100_400).then(pl.lit("FRANCE")).otherwise(pl.lit("France")),
    )
    text = typed.write_csv(separator=";")
    (path := tmp_path / "sales.csv").write_text(f"Sales of 2025\n\n{text}\nTotal;;;;9,5;\n")
    assert path.stat().st_size > 300_000
    found = both(path, path, revenue="paid", where="country = 'France'")
    assert found.audit.columns.keys() >= {"time", "name"}
    assert found.audit.rows.keys() >= {"blank", "headings"}


def test_a_folder_whose_receipt_numbers_start_again_in_each_store_asks(spark, lines, tmp_path):
    sales = lines.select("store", "product", receipt=order.rank("dense").over("store").cast(int))
    sales.to_pandas().to_parquet(folder := tmp_path / "sales", partition_cols=["store"])
    answer = questions(folder, folder).choices[0]
    assert both(folder, folder, **answer).n_baskets == lines["order"].n_unique()


@pytest.mark.parametrize(("step", "asks"), [(1, True), (2, False)])
def test_a_few_shared_receipt_numbers_ask_only_in_a_run(spark, lines, step, asks):
    sales = lines.select(order - 100_000, "product", store=pl.lit("north"))
    shared = sales.filter(order.is_in(range(95, 95 + 12 * step, step)))
    sales = pl.concat([sales, shared.with_columns(store=pl.lit("south"))])
    (questions if asks else both)(to_spark(spark, sales, 3), sales)


def test_a_condition_is_judged_on_all_the_rows(spark, lines):
    frame, named = to_spark(spark, lines[:200], 4), {"basket": "order", "item": "product"}
    with pytest.raises(bk.BasketryError, match="No row meets the condition quantity > 999"):
        bks.mine_itemsets(frame, where="quantity > 999", **named)
    with pytest.raises(bk.BasketryError, match="compares rows with one another"):
        bks.mine_itemsets(frame, where="quantity > avg(quantity)", **named)


def test_lines_under_merged_cells_are_refused(spark, lines, tmp_path):
    first_only = pl.when(order.is_first_distinct()).then(order)
    lines[:300].select(first_only, "product").write_csv(path := tmp_path / "sales.csv")
    with pytest.raises(bk.BasketryError, match="only the first line of a basket has its order"):
        bks.mine_itemsets(path)


def test_columns_are_chosen_by_the_first_rows_of_a_long_input(spark, lines, monkeypatch):
    monkeypatch.setattr(inputs, "CHOOSING_ROWS", 1000)
    nested = lines.select("order", "product", customer=pl.struct(id="customer"))
    assert both(to_spark(spark, nested), nested).audit.columns["customer"] == ("customer.id",)


def test_a_basket_in_each_row_keeps_its_customer_and_its_clock(spark, lines, tmp_path):
    """Late on Sunday in Los Angeles it is Monday in UTC, and so another week."""
    moment = pl.lit(datetime(2025, 1, 5, 23), pl.Datetime("ns")) + timedelta(7) * (order % 9)
    rows = lines.group_by("order", "customer").agg(items="product").sort("order")
    rows = rows.with_columns(time=moment.dt.replace_time_zone("America/Los_Angeles"))
    pl.concat([rows, rows[:1]]).write_parquet(path := tmp_path / "baskets.parquet")
    found = both(path, path)
    assert "To join those of one id" in found.audit.notes[0]
    assert spark.conf.get("spark.sql.legacy.parquet.nanosAsLong") == "false"


@pytest.mark.parametrize("name", ["shopify.csv", "woocommerce.csv", "german.csv"])
def test_real_exports_need_no_options(spark, data, name):
    path = data / "exports" / name
    assert both(path, path, {"evidence": True}).n_baskets == 300
