"""What tills, spreadsheets and scripts really hand over."""

import random
from collections import namedtuple
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import basketry as bk
from basketry.errors import AmbiguousInputError
from tests.reading.views import bag, counts, sets

RIGHT = [{"fig", "oat"}, {"fig"}, {"fig", "oat", "rye"}]
PAIRS = [(1, "fig"), (1, "oat"), (2, "fig"), (3, "fig"), (3, "oat"), (3, "rye")]
LINES = "".join(f"{order},{item}\n" for order, item in PAIRS)
Line = namedtuple("Line", "order item")


def first_choice(read, source):
    with pytest.raises(AmbiguousInputError) as error:
        read(source)
    return error.value.choices[0]


@pytest.mark.parametrize(
    "text",
    [
        "order,item\n1,fig\n,oat\n2,fig\n3,fig\n,oat\n,rye\n",
        "id,fig,oat,rye\n1,1,1,0\n2,1,0,0\n3,1,1,1\nTotal,3,2,1\n\nSource: till 4,,,\n",
        "| order | item |\n|---|---|\n" + "".join(f"| {o} | {i} |\n" for o, i in PAIRS),
        "order,item\n" + "".join(f'{order},="{item}"\n' for order, item in PAIRS),
        "bonnr,omschrijving\n" + LINES,
        "order,item,date\n"
        + "".join(f"{o},{i},2024-01-02 10:0{len(i) + n}\n" for n, (o, i) in enumerate(PAIRS)),
    ],
)
def test_an_export_reads_as_the_plain_file_does(read_text, text):
    assert sets(read_text(text)) == RIGHT


@pytest.mark.parametrize("name", ["Quantity (pcs)", "Net Qty", "QuantityInvoiced", "Qté", "aantal"])
def test_returns_are_found_under_the_usual_names_for_a_quantity(read_text, name):
    assert counts(read_text(f"order,item,{name}\n1,fig,1\n1,oat,-1\n")) == {"fig": 1}


@pytest.mark.parametrize("name", ["Qty returned", "Units in stock"])
def test_other_quantities_make_no_returns(read_text, name):
    assert counts(read_text(f"order,item,{name}\n1,fig,0\n1,oat,1\n")) == {"fig": 1, "oat": 1}


def test_lines_without_a_customer_are_not_given_to_the_one_above(read_text):
    baskets = read_text("customer,item\n1,fig\n,oat\n,rye\n2,oat\n")
    assert sets(baskets) == [{"fig"}, {"oat"}]


@pytest.mark.parametrize(("scope", "values"), [("Store ID", "AB"), ("date", ["1/2/24", "2/2/24"])])
def test_receipt_numbers_that_start_again_are_not_merged(read_text, scope, values):
    text = f"{scope},receipt,item\n" + "".join(
        f"{value},{receipt},{item}\n"
        for value, item in zip(values, ["fig", "oat"], strict=True)
        for receipt in range(300)
    )
    choice = first_choice(read_text, text)
    assert bag(read_text(text, **choice)) == bag([{"fig"}, {"oat"}] * 300)
    assert bag(read_text(text, basket="receipt")) == bag([{"fig", "oat"}] * 300)


@pytest.mark.parametrize("items", [["fig", "oat", "rye"], ["1", "2", "3"]])
@pytest.mark.parametrize("order", ["by basket", "by item", "shuffled"])
def test_order_lines_without_a_header_are_never_taken_for_baskets(read_text, items, order):
    lines = [(basket, item) for basket in range(1, 900) for item in items[: 1 + basket % 3]]
    if order == "by item":
        lines.sort(key=lambda line: line[1])
    elif order == "shuffled":
        random.Random(1).shuffle(lines)
    text = "".join(f"{basket},{item}\n" for basket, item in lines)
    try:
        baskets = read_text(text)
    except AmbiguousInputError as error:
        baskets = read_text(text, **error.choices[0])
    assert bag(baskets) == bag([set(items[: 1 + basket % 3]) for basket in range(1, 900)])


def test_loans_are_not_taken_for_a_table(read_text):
    text = "patron_id,title,shelf\n" + "".join(f"P{n * 37 % 50},t{n % 7}x,a\n" for n in range(150))
    assert first_choice(read_text, text) == {
        "layout": "long",
        "basket": "patron_id",
        "item": "title",
    }


@pytest.mark.parametrize("line", ["1,5.01235E+12", "5.01235E+12,fig"])
def test_codes_that_a_spreadsheet_rounded_are_refused(read_text, line):
    with pytest.raises(bk.BasketryError, match="cut its digits"):
        read_text(f"order,item\n{LINES}{line}\n")


def test_an_item_may_have_the_name_of_an_id(read_text):
    assert counts(read_text("fig,key\n1,1\n1,0\n0,0\n")) == {"fig": 2, "key": 1}


def test_a_comma_in_a_name_parts_no_items(read_text):
    text = 'order,product\n1,"nuts,salted"\n2,"tea,green"\n'
    assert sets(read_text(text, basket="order", item="product")) == [{"nuts,salted"}, {"tea,green"}]


def test_columns_chooses_attributes_beside_a_column_of_lists(read_text):
    text = "sex,items\nm,fig|oat\nf,fig\nf,oat\n"
    assert counts(read_text(text, columns="sex")) == {"sex=f": 2, "sex=m": 1}


def test_a_quantity_without_a_header_is_not_an_item(read_text):
    text = LINES.replace("\n", ",1\n")
    assert sets(read_text(text, basket="column_1")) == RIGHT


FRAME = pd.DataFrame(PAIRS, columns=["order", "item"])


@pytest.mark.parametrize(
    "source",
    [
        [Line(*pair) for pair in PAIRS],
        [["order", "item"], *PAIRS],
        FRAME.to_records(index=False),
        FRAME.assign(item=FRAME["item"].map(str.encode)),
        pd.crosstab(FRAME["order"], FRAME["item"], margins=True),
        pl.DataFrame(PAIRS, {"order": pl.Int128, "item": pl.String}, orient="row"),
        pl.DataFrame([(timedelta(o), i) for o, i in PAIRS], ["order", "item"], orient="row"),
    ],
)
def test_records_and_frames_of_odd_types_are_read(source):
    assert sets(bk.read(source)) == RIGHT


@pytest.mark.parametrize(
    ("source", "layout"),
    [
        ([(*pair, 1) for pair in PAIRS], "long"),
        ([(f"T{order}", item) for order, item in PAIRS], "long"),
        ([[True, False], [True, True]], "onehot"),
        ({"fig": [1, 0, 1], "oat": [0, 1, 1]}, "onehot"),
        ({"sex": ["m", "f", "m"], "deck": ["a", "a", "b"]}, "table"),
    ],
)
def test_lists_that_look_like_a_table_are_not_taken_for_baskets(source, layout):
    assert first_choice(bk.read, source) == {"layout": layout}


def test_a_masked_cell_is_no_item():
    assert sets(bk.read(np.ma.array([[1, 1], [1, 1]], mask=[[0, 1], [0, 0]]))) == [{0}, {0, 1}]


@pytest.mark.parametrize("name", ["ORDER_HEADER_ID", "DocNum", "merchant-order-id"])
def test_an_order_number_is_preferred_to_the_customer(read_text, name):
    text = f"{name},customer,item\n" + LINES.replace(",", ",9,")
    assert sets(read_text(text)) == RIGHT


def test_a_column_that_fills_late_gives_no_items(read_text):
    text = "item1,item2,note\n" + "fig,oat,\nfig,,\n" * 150 + "fig,,paid late\n"
    assert counts(read_text(text)) == {"fig": 301, "oat": 150}


def test_a_key_that_comes_late_in_json_lines_is_read(write):
    text = '{"order":1,"item":"fig"}\n' * 20_000 + '{"order":2,"item":"oat","qty":-1}\n'
    assert counts(bk.read(write(text, "data.jsonl"))) == {"fig": 1}


def test_an_order_number_is_the_same_with_a_decimal_point(read_text):
    baskets = read_text("order,item\n5,fig\n5.0,oat\n6.00,fig\n6,rye\n")
    assert (baskets.ids.to_list(), sets(baskets)) == (["5", "6"], [{"fig", "oat"}, {"fig", "rye"}])


@pytest.mark.parametrize("keys", [("1", "1.000"), ("5.1", "5.10"), ("aB3x", "Ab3x")])
def test_order_numbers_that_only_look_alike_stay_apart(read_text, keys):
    assert len(read_text("order,item\n{},fig\n{},oat\n".format(*keys), basket="order")) == 2


def test_items_that_come_late_in_json_lines_are_read(write):
    text = '{"items":[]}\n' * 20_000 + '{"items":["fig","oat"]}\n'
    assert counts(bk.read(write(text, "data.jsonl"))) == {"fig": 1, "oat": 1}
