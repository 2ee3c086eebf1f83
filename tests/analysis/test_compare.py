import io
import pickle
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

import basketry as bk
from basketry.analysis.comparing import tables


def sales(**tables):
    """Lay out groups, each given as its baskets with x and y, x only, y only and neither."""
    kinds = (["x", "y"], ["x"], ["y"], [])
    rows = [
        (items, group)
        for group, cells in tables.items()
        for items, count in zip(kinds, cells, strict=True)
        for _ in range(count)
    ]
    return pl.DataFrame(rows, {"items": pl.List(pl.String), "store": pl.String}, orient="row")


def x_to_y(frame, **options):
    return bk.compare(frame, by="store", antecedent="x", **options).table.row(0, named=True)


def with_groups(baskets, values):
    return replace(baskets, context=pl.DataFrame({"group": values}))


@pytest.fixture(scope="module")
def shop():
    lines = bk.datasets.shop(4_000).lines
    return bk.read(lines, basket="order", item="product", context=["store", "date"])


def test_counts_and_lifts_by_group_and_across_them():
    row = x_to_y(sales(north=(10, 10, 15, 65), south=(20, 20, 40, 20)))
    assert (row["count"], row["count: north"], row["count: south"]) == (30, 10, 20)
    assert (row["lift: north"], row["lift: south"]) == pytest.approx((2, 20 / 24))
    assert row["mh_lift"] == pytest.approx(30 / (5 + 24))


@pytest.mark.parametrize("seed", range(5))
def test_the_statistics_agree_with_statsmodels(seed):
    random = np.random.default_rng(seed)
    tables = [random.poisson(np.array([400, 600, 700, 1500]) * scale) for scale in (1, 2, 1.5)]
    row = x_to_y(sales(**dict(zip("abc", tables, strict=True))))
    peer = StratifiedTable([table.reshape(2, 2) for table in tables])
    assert row["mh_odds_ratio"] == pytest.approx(peer.oddsratio_pooled)
    assert row["mh_p"] == pytest.approx(peer.test_null_odds().pvalue, abs=1e-15)
    undamped = peer.test_equal_odds(adjust=True).pvalue
    assert undamped <= row["differ_p"] <= undamped * 1.2


@pytest.mark.parametrize(
    ("tables", "finding"),
    [
        ({"summer": (640, 160, 160, 40), "winter": (10, 90, 90, 810)}, "vanishes"),
        ({"summer": (600, 200, 200, 0), "winter": (1, 99, 99, 801)}, "reverses"),
        ({"summer": (680, 120, 120, 80), "winter": (28, 72, 72, 828)}, "weakens"),
        ({"summer": (160, 640, 40, 160), "winter": (90, 10, 810, 90)}, "vanishes"),
        # The kidney stones of Charig and others: x is a treatment and y is success.
        ({"small": (234, 36, 81, 6), "large": (55, 25, 192, 71)}, "reverses"),
        ({"north": (150, 50, 50, 750), "south": (40, 160, 160, 640)}, "differs"),
        ({"north": (150, 50, 50, 750), "south": (300, 100, 100, 1500)}, "no_difference"),
        ({"north": (5, 0, 0, 20), "south": (0, 0, 0, 30)}, "no_difference"),
    ],
)
def test_findings(tables, finding):
    row = x_to_y(sales(**tables))
    assert row["finding"] == finding
    assert row["simpson"] == (finding in ("vanishes", "reverses", "weakens"))


def test_one_odd_store_among_fifty_is_named():
    tables = {f"store {n}": (1, 24, 24, 551) for n in range(50)} | {"store 7": (20, 5, 5, 570)}
    row = x_to_y(sales(**tables))
    assert (row["finding"], row["standout"], row["standout_count"]) == ("differs", "store 7", 20)
    assert row["standout_lift"] == pytest.approx(20 * 600 / 25**2)


def test_the_correction_is_for_all_the_rules_even_with_top():
    frame = sales(north=(30, 20, 20, 130), south=(15, 35, 35, 115))
    row = bk.compare(frame, "store", top=1).table.row(0, named=True)
    assert row["differ_corrected_p"] == pytest.approx(2 * row["differ_p"])


@pytest.mark.parametrize("n_groups", [2, 50, 1500])
def test_shuffled_labels_are_not_flagged_however_tiny_the_groups(shop, n_groups):
    for seed in range(4):
        labels = np.random.default_rng(seed).zipf(1.3, len(shop)) % n_groups
        table = bk.compare(with_groups(shop, labels), "group", min_count=25).table
        assert table.height > 1000
        assert set(table["finding"]) == {"no_difference"}


def test_postage_goes_with_products_only_by_country(data):
    path = data / "files/online_retail.csv.gz"
    baskets = bk.read(path, basket="InvoiceNo", item="StockCode", context="Country")
    flagged = bk.compare(baskets, "Country", min_count=100, max_size=2).filter(simpson=True).table
    assert flagged.height
    assert all(["POST"] in sides for sides in flagged["antecedent", "consequent"].rows())
    shuffled = with_groups(baskets, baskets.context["Country"].shuffle(0))
    assert set(bk.compare(shuffled, "group", min_count=100).table["finding"]) == {"no_difference"}


def test_per_group_agrees_with_sets(shop):
    comparison = bk.compare(shop, "date", period="quarter", min_count=40).head(30)
    contents = [set(row) for row in shop.labels.lists(shop.rows).to_list()]
    quarters = [f"2025-Q{(day.month + 2) // 3}" for day in shop.context["date"]]
    table = pickle.loads(pickle.dumps(comparison)).per_group().table
    assert table.height == 30 * 4
    for row in table.iter_rows(named=True):
        own = [b for b, quarter in zip(contents, quarters, strict=True) if quarter == row["group"]]
        x, y = set(row["antecedent"]), set(row["consequent"])
        c, a, b = (sum(items <= basket for basket in own) for items in (x | y, x, y))
        assert (row["count"], row["n_baskets"]) == (c, len(own))
        assert row["lift"] == pytest.approx(c * len(own) / (a * b))
    assert comparison.table["lift: 2025-Q2"].equals(table.filter(group="2025-Q2")["lift"])


def test_batches_threads_and_given_rules_change_nothing(shop, monkeypatch):
    whole = bk.compare(shop, "week", min_count=30).table
    given = bk.compare(shop, "week", rules=bk.mine_rules(shop, min_count=30)).table
    monkeypatch.setattr(tables, "_CELLS_PER_BATCH", 40_000)
    assert bk.compare(shop, "week", min_count=30, threads=1).table.equals(whole)
    assert given.equals(whole)


def test_a_weight_is_that_many_baskets():
    frame = sales(summer=(64, 16, 16, 4), winter=(1, 9, 9, 81))
    weighted = bk.read(frame.group_by("items", "store").len(), weight="len", context="store")
    assert bk.compare(weighted, "store").table.equals(bk.compare(frame, "store").table)


def groups_of(values, **options):
    baskets = with_groups(bk.read([["x", "y"]] * len(values)), values)
    return bk.compare(baskets, "group", **options).groups


def test_groups_merge_spellings_sort_naturally_and_keep_the_blanks():
    groups = groups_of(["Store 10", "store 2", "Store 2 ", "Store 2", "NA", "", None])
    assert list(groups.items()) == [("NA", 1), ("Store 2", 3), ("Store 10", 1), ("(missing)", 2)]
    assert groups_of([10.0, 2.5, float("nan")]) == {"2.5": 1, "10.0": 1, "(missing)": 1}


@pytest.mark.parametrize(
    "days",
    [
        [date(2025, 2, 1), date(2025, 3, 14)],
        [datetime(2025, 2, 1, 23, 59), datetime(2025, 3, 14)],
        [20250201, 20250314],
        ["2025-02-01T23:59:00+05:00", "2025/3/14 08:00"],
        ["01/02/2025", "14/03/2025"],
        ["2/1/25 8:26 PM", "3/14/25 9 am"],
        ["1.2.2025", "14.3.2025, 10:00"],
        ["01-Feb-25", "14MAR2025"],
        ["Saturday, February 1st, 2025", "Fri 14 Mar. 2025"],
        ["2025-02-01", "14-03-2025"],
    ],
)
def test_dates_in_any_spelling(days):
    assert list(groups_of(days, period="day")) == ["2025-02-01", "2025-03-14"]
    assert list(groups_of(days, period="Weekday")) == ["Fri", "Sat"]
    assert list(groups_of(days, split="14 March 2025")) == ["before 2025-03-14", "from 2025-03-14"]


def test_the_order_of_day_and_month_can_be_given_and_holds_for_the_split():
    days = ["01/02/2025", "03/04/2025", "NA"]
    assert list(groups_of(days, period="month", date_order="mdy"))[:2] == ["2025-01", "2025-03"]
    assert groups_of(days, split="02/03/2025", date_order="dmy")["before 2025-03-02"] == 1


@pytest.mark.parametrize(
    ("values", "options", "said"),
    [
        (["01/02/2025", "03/04/2025"], {"period": "month"}, "ambiguous.*\n.*date_order='dmy'"),
        (["24-01-15", "25-02-14"], {"period": "month"}, "date_order='ymd'"),
        (["13/02/2025", "02/13/2025"], {"period": "month"}, "do not fit one order"),
        (["13/02/2025", "01/03/2025"], {"period": "day", "date_order": "mdy"}, "cannot be mdy"),
        (["2025-02-30", "2025-01-01"], {"period": "month"}, "must hold dates, got '2025-02-30'"),
        ([45000.5, float("inf")], {"period": "month"}, "must hold dates"),
        (["2025-01-01", "2025-02-01"], {"split": "2030-01-01"}, "every basket is in 'before"),
        (["2025-01-01", "2025-02-01"], {"split": "soon"}, "split must hold dates"),
        (["2025-01-01", "2025-02-01"], {"split": "2025-01-05 12:00"}, "no time"),
        (["2025-01-01", "2025-02-01"], {"period": "fortnight"}, "period must be one of"),
        (["north", "North", None], {}, "nothing to compare"),
        ([None, None], {}, "no basket has a value"),
        ([None, None], {"period": "month"}, "no basket has a value"),
        (list(range(10_001)), {}, "limit is 10,000 groups"),
    ],
)
def test_groups_that_cannot_be_formed(values, options, said):
    with pytest.raises(bk.BasketryError, match=said):
        groups_of(values, **options)


def test_baskets_must_have_the_column(shop):
    with pytest.raises(bk.BasketryError, match="context='store'"):
        bk.compare(bk.read([["x", "y"]]), "store")
    with pytest.raises(bk.BasketryError, match="Did you mean 'store'"):
        bk.compare(shop, "stor")


@pytest.mark.parametrize("by", ["store", "week"])
def test_no_rules_give_an_empty_table_and_a_hint(shop, by):
    comparison = bk.compare(shop, by, min_support=0.9)
    assert (len(comparison), len(comparison.per_group())) == (0, 0)
    assert "Try min_count" in repr(comparison)


def test_the_command_finds_the_dates_and_writes_every_format(cli, tmp_path):
    path = tmp_path / "sales.csv"
    bk.datasets.shop(500).lines.write_csv(path, date_format="%d/%m/%Y")
    assert "7 groups by weekday of date: Mon" in cli("compare", path, "--by", "weekday").out
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        out = tmp_path / f"out.{suffix}"
        assert cli("compare", path, "--by", "store", "--top", 5, "-o", out).status == 0
    assert "lift: Station" in pl.read_csv(tmp_path / "out.csv").columns
    listed = cli("compare", path, "--by", "store", "--top", 5, "--per-group", "-o", "-").out
    assert len(listed.splitlines()) == 1 + 5 * 4


def test_a_column_that_differs_within_baskets_is_remarked_on():
    assert "category varies" in repr(bk.compare(bk.datasets.shop(200).lines, "category"))


def test_no_link_vanishes_while_it_holds_in_a_group(data):
    result = bk.compare(data / "files" / "titanic.csv", "Sex", consequent="Survived=Yes")
    child = result.filter(antecedent=["Age=Child"]).table.row(0, named=True)
    assert (child["finding"], round(child["lift: Male"], 2)) == ("differs", 2.14)


def test_a_link_that_holds_in_one_group_differs_though_the_others_cancel_it():
    row = x_to_y(sales(summer=(600, 200, 200, 0), winter=(50, 50, 50, 850)))
    assert row["mh_lift"] < 1.01 < 4 < row["lift: winter"]
    assert (row["finding"], row["simpson"]) == ("differs", False)


def test_a_weakened_link_whose_groups_also_differ_is_pointed_out():
    frame = sales(summer=(640, 160, 160, 40), winter=(60, 40, 40, 860))
    result = bk.compare(frame, "store", antecedent="x")
    assert result.table.select("finding", "differs").row(0) == ("weakens", True)
    assert "may still hold in one" in repr(result)


def test_a_difference_too_small_to_matter_is_left_out():
    # The lifts are 2.4 and 2, which is a difference of a fifth.
    frame = sales(north=(2400, 2600, 2600, 17400), south=(2000, 3000, 3000, 17000))
    rows = [x_to_y(frame, min_difference=least) for least in (0, 0.19, 0.21)]
    assert [row["finding"] for row in rows] == ["differs", "differs", "no_difference"]
    assert [row["differs"] for row in rows] == [True, True, False]


@pytest.mark.parametrize(
    "values",
    [
        [datetime(2025, 1, 1, 9, 5), datetime(2025, 1, 2, 9, 55), datetime(2025, 1, 2, 14)],
        ["31/1/2025 9:05", "1/2/2025 9:55 am", "1/2/2025 2:00 pm"],
        ["09:05:00", "9:55", "14:00"],
    ],
)
def test_hours(values):
    assert groups_of(values, period="hour") == {"09:00": 2, "14:00": 1}


def test_the_advice_for_a_period_of_a_stream_works():
    text = bk.datasets.shop(300).lines.select("order", "product", "date").write_csv().encode()
    with pytest.raises(bk.BasketryError, match="second time") as refusal:
        bk.compare(io.BytesIO(text), "weekday")
    [remedy] = refusal.value.remedies
    assert len(bk.compare(io.BytesIO(text), **remedy).groups) == 7


def test_customers_are_no_groups_unless_they_are_read_as_any_other_column():
    lines = bk.datasets.shop(300, n_customers=5).lines
    with pytest.raises(bk.BasketryError, match="names the customers") as error:
        bk.compare(lines, by="customer")
    assert {"customer": "none"} in error.value.remedies
    baskets = bk.read(lines, customer="none", context="customer")
    groups = bk.compare(baskets, by="customer", max_size=2).groups
    assert len(groups) == lines["customer"].n_unique()
