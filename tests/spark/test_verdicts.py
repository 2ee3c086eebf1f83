"""Customers, weeks and stores give the verdicts of one machine."""

import polars as pl
import pytest

import basketry as bk
import basketry.spark as bks
from basketry.spark import census, gathering
from basketry.spark.parcels import Parcels
from tests.spark.cluster import assert_same_reading, to_spark


@pytest.fixture(scope="module")
def lines():
    """A shop with every trap, and with guests and a till's own card among its customers."""
    lines = bk.datasets.shop(8_000, n_products=200, **bk.datasets.EVERYTHING).lines
    turn, customer = pl.col("order") % 40, pl.format("C{}", "customer")
    customer = pl.when(turn == 0).then(pl.lit("Guest")).when(turn > 1).then(customer)
    customer = pl.when(turn.is_between(2, 9)).then(pl.lit("till 4")).otherwise(customer)
    return lines.select("order", "product", "date", "store", customer=customer)


def test_rules_in_many_blocks_and_passes(spark, lines, monkeypatch):
    monkeypatch.setattr(gathering, "PART_ENTRIES", 20_000)
    monkeypatch.setattr(census, "_NUMBERS_PER_RULE", 1 << 16)
    found = bks.mine_rules(to_spark(spark, lines, 3), min_count=10)
    assert_same_reading(found, bk.mine_rules(lines, min_count=10))
    assert set(found.table["verdict"]) >= {"confirmed", "season", "store", "few_customers"}
    assert "'Guest' or one id with far more baskets" in found.audit.notes[0]


def test_pairs_bought_apart(spark, lines):
    found = bks.mine_pairs(to_spark(spark, lines), apart=True)
    assert_same_reading(found, bk.mine_pairs(lines, apart=True))
    assert len(found)


def test_the_driver_is_sent_nothing_for_each_basket_or_customer(spark, monkeypatch):
    sizes, fetch = [], Parcels._fetch

    def measured(parcels, stage):
        rows = fetch(parcels, stage)
        sizes.append(sum(len(payload) for _, payload in rows))
        return rows

    monkeypatch.setattr(Parcels, "_fetch", measured)
    lines = bk.datasets.shop(100_000, n_products=30, n_customers=50_000, mean_size=3).lines
    found = bks.mine_pairs(to_spark(spark, lines.select("order", "product", "customer", "date")))
    assert found.table["customers"].max() > 1000
    assert max(sizes) < lines["customer"].n_unique()


def test_journey_gives_the_local_pairs(spark, data):
    path = data / "files" / "journey.parquet"
    found = bks.mine_pairs(path, revenue="sales_value")
    assert found.funnel["confirmed"] == pytest.approx(2612, rel=0.02)
    assert_same_reading(found, bk.mine_pairs(bk.read(path, revenue="sales_value")))
