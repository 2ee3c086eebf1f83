"""The customer, time and store of each basket, what was paid, and its context."""

import io
from datetime import datetime

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.jobs import Job
from basketry.model.baskets import UNKNOWN
from basketry.reading import as_baskets
from basketry.reading.building import take_baskets
from basketry.reading.dates import parse_clocks
from tests.reading.views import sets

SALES = """order,item,CustomerID,InvoiceDate,store_id,qty,price,total
1,fig,20.0,2024-01-31 09:31:00,b,2,1.5,3
1,oat,20.0,2024-01-31 09:30:00,b,1,2,2
1,fig,20.0,2024-01-31 09:31:00,b,1,1,1
2,fig,,2024-02-01 10:00:00,a,1,1.5,1.5
3,rye,3,2024-02-01 11:00:00,B,1,,
4,oat,3,2024-02-01 12:00:00,a,1,2,2
4,rye,3,2024-02-01 12:00:00,a,-1,4,-4
"""


def paid(baskets):
    rows = np.repeat(np.arange(baskets.rows.n_sets), baskets.rows.sizes).tolist()
    items = baskets.labels.names.gather(baskets.rows.item_ids)
    return dict(zip(zip(rows, items, strict=True), baskets.amounts.tolist(), strict=True))


def with_customers(ids):
    return bk.read(
        pl.DataFrame({"order": range(len(ids)), "item": "fig", "customer": ids}), basket="order"
    )


def test_plainly_named_columns_are_picked_and_stated(read_text):
    baskets = read_text(SALES)
    assert baskets.customers.tolist() == [1, UNKNOWN, 0, 0]
    assert baskets.stores.tolist() == [1, 0, 1, 0]
    assert baskets.times[0] == datetime(2024, 1, 31, 9, 30)
    assert "customer: CustomerID; time: InvoiceDate; store: store_id" in baskets.audit.statement
    assert (baskets.audit.anonymous, baskets.amounts) == (1, None)


def test_each_can_be_turned_off(read_text, write):
    off = read_text(SALES, customer=False, time="none", store=False)
    for baskets in (off, as_baskets(write(SALES), Job(), "items")):
        assert baskets.customers is baskets.times is baskets.stores is None


def test_the_order_of_the_rows_changes_no_code():
    header, *lines = SALES.splitlines()
    first, second = (bk.read(io.StringIO("\n".join([header, *lines[::n]]))) for n in (1, -1))
    assert first.times.equals(second.times)
    assert np.array_equal([first.customers, first.stores], [second.customers, second.stores])


def test_a_table_has_none_unless_asked(read_text):
    text = "date,store,sky\n" + "2024-01-01,a,sun\n2024-01-02,b,rain\n" * 4
    assert read_text(text).times is None
    assert read_text(text, time="date").times[1] == datetime(2024, 1, 2)


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Created at", "2025-03-01 10:05:00 -0400", datetime(2025, 3, 1, 10, 5)),
        ("Date,Time", "31.01.2025,1:05 PM", datetime(2025, 1, 31, 13, 5)),
        ("Ship date,Order date", "2025-02-02,31 Jan 2025", datetime(2025, 1, 31)),
        ("Bestelldatum", "20250131", datetime(2025, 1, 31)),
        ("InvoiceDate", "45717.75", datetime(2025, 3, 1, 18)),
        ("time", "45717", 45717),
    ],
)
def test_times_are_read_as_written(read_text, header, cells, expected):
    assert read_text(f"order,item,{header}\n1,fig,{cells}\n").times.to_list() == [expected]


def test_a_picked_column_that_cannot_be_read_is_passed_over(read_text):
    text = "order,item,date\n1,fig,01/02/2025\n1,oat,01/02/2025\n"
    baskets = read_text(text)
    assert baskets.times is None
    assert "time" not in baskets.audit.columns
    months = [read_text(text, **way).times[0].month for way in baskets.audit.notes[0].remedies]
    assert months == [2, 1]
    with pytest.raises(bk.BasketryError, match="ambiguous"):
        read_text(text, time="date")


def test_a_basket_that_spans_a_year_has_no_time(read_text):
    text = "member,item,date\n1,fig,2024-01-01\n1,oat,2024-12-01\n"
    assert read_text(text, basket="member").times is None


@pytest.mark.parametrize("word", ["0", "Guest", "Walk-in", "WALK IN CUSTOMER"])
def test_a_word_for_nobody_is_no_customer(word):
    baskets = with_customers(["17", "18", word, word])
    assert baskets.customers.tolist() == [0, 1, UNKNOWN, UNKNOWN]
    assert repr(word) in baskets.audit.notes[0]


def test_zero_is_a_customer_where_ids_count_up_from_it():
    assert with_customers([0, 1, 2] * 20).audit.anonymous == 0
    assert with_customers([0, 1, 2] * 20 + [0] * 30).audit.anonymous == 50


def test_a_dominant_id_is_no_customer_and_is_not_named():
    baskets = with_customers([*range(100, 150)] * 3 + [987654] * 200)
    assert baskets.audit.anonymous == 200
    assert "987654" not in repr(baskets.audit)


def test_a_visit_is_one_customers_day(write):
    baskets = as_baskets(write(SALES), Job(), "visits")
    assert sets(baskets) == [{"rye", "oat"}, {"fig", "oat"}]
    assert (baskets.customers.tolist(), baskets.ids) == ([0, 1], None)
    assert baskets.audit.rows["without_customer"] == 1
    with pytest.raises(bk.BasketryError, match="customer=COLUMN, time=COLUMN"):
        as_baskets(write("order,item\n1,fig\n"), Job(), "visits")


@pytest.mark.parametrize("options", [{"revenue": "total"}, {"price": "price"}])
def test_amounts_are_summed_over_repeated_lines(read_text, options):
    baskets = read_text(SALES, **options)
    expected = {(0, "fig"): 4, (0, "oat"): 2, (1, "fig"): 1.5, (2, "rye"): np.nan, (3, "oat"): 2}
    assert paid(baskets) == pytest.approx(expected, nan_ok=True)
    subset = take_baskets(baskets, np.array([3, 0]))
    assert paid(subset) == {(0, "oat"): 2, (1, "fig"): 4, (1, "oat"): 2}


def test_a_catalogue_can_give_the_prices(read_text):
    baskets = read_text(SALES, catalog={"item": ["fig"], "cost": [10]}, price="cost")
    assert paid(baskets)[0, "fig"] == 30


def test_line_totals_given_as_the_price_are_noticed():
    quantities = [1, 1, 2, 3, 4]
    lines = pl.DataFrame({"order": range(5), "item": "fig", "qty": quantities, "unit": 2.0})
    lines = lines.with_columns(total=pl.col("qty") * 2.0)
    right, mistaken = (bk.read(lines, basket="order", price=name) for name in ("unit", "total"))
    assert paid(right) == paid(mistaken)
    assert right.prices.to_list() == mistaken.prices.to_list() == [2]
    assert (right.audit.notes, mistaken.audit.notes[0].remedies) == ((), [{"revenue": "total"}])


def test_a_table_of_customers_gives_context(read_text):
    table = pl.DataFrame({"kids": [3, 20], "customer": [20, 7], "age": ["old", "young"]})
    assert read_text(SALES, customers=table).context.rows()[:2] == [(3, "old"), (None, None)]
    assert read_text(SALES, customers=table, context="AGE").context.columns == ["age"]


def test_a_derived_column_is_context_and_a_basket_that_disagrees_is_mixed(read_text):
    baskets = read_text(SALES, derive="many: qty > 1", context="InvoiceDate")
    assert baskets.context["many"].to_list() == ["(mixed)", "false", "false", "false"]
    assert baskets.context["InvoiceDate"][0] == "2024-01-31 09:30:00"
    assert baskets.audit.varying == {"many": 1}


def test_online_retail_has_its_published_customers_and_revenue(data):
    path = data / "files" / "online_retail.csv.gz"
    baskets = bk.read(path, basket="InvoiceNo", item="StockCode", price="UnitPrice")
    both = [row for row, items in enumerate(sets(baskets)) if {"22697", "22699"} <= items]
    amounts = paid(baskets)
    total = sum(amounts[row, item] for row in both for item in ("22697", "22699"))
    assert (len(both), total) == (768, pytest.approx(38_860.25))
    assert (baskets.customers.max() + 1, baskets.audit.notes) == (4_339, ())


def test_a_named_customer_and_time_make_the_basket_where_there_is_no_order(read_text):
    text = "who,when,item\nal,2024-01-01,fig\nal,2024-01-01,oat\nal,2024-01-02,fig\n"
    assert sets(read_text(text, customer="who", time="when")) == [{"fig", "oat"}, {"fig"}]


@pytest.mark.parametrize(
    ("clocks", "minutes"),
    [
        (["09:58:00", None, "23:59:00"], [598, None, 1439]),
        (["09:58", "00:00"], [598, 0]),
        (["09:58", "9:05 pm", "soon"], [598, 1265, None]),
        (["09:58 PM", "12:00 AM"], [1318, 0]),
    ],
)
def test_times_of_day_are_read_in_any_mix_of_spellings(clocks, minutes):
    assert parse_clocks(pl.Series(clocks)).dt.total_minutes().to_list() == minutes
