import gzip

import pytest

import basketry as bk
from basketry.reading.sources.chunks import MAX_LINE_BYTES
from basketry.reading.sources.head import MAX_COLUMNS

LINES = "order,item,qty\n1,fig,1\n1,oat,2\n"
MORE = "3,fig,1\n" * 20_000


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n,,\n", {}, "is empty"),
        ("order,item\n", {}, "no rows"),
        (LINES, {"item": "itme"}, "Did you mean 'item'"),
        (LINES, {"layout": "wide"}, "layout must be one of"),
        (LINES, {"separator": "::"}, "one ASCII character"),
        (LINES, {"encoding": "klingon"}, "no encoding"),
        (LINES, {"encoding": 5}, "no encoding"),
        (LINES, {"separator": 44}, "one ASCII character"),
        (LINES, {"sheet": "May"}, "not one"),
        (LINES, {"exclude": "*"}, "no baskets.*2 excluded"),
        (LINES, {"where": "qty >"}, "cannot be read"),
        (LINES, {"where": "item = fig"}, "(?s)no column 'fig'.*single quotes"),
        (LINES, {"where": "qty + 1"}, "true or false"),
        (LINES, {"where": "qty > 5"}, "No row meets"),
        (LINES, {"derive": "qty > 5"}, "a name, a colon"),
        (LINES, {"bins": 1}, "bins must be"),
        (LINES, {"bins": "item=3"}, "holds text"),
        (LINES, {"weight": "qty"}, "same on all lines"),
        (LINES + "2,fig,dear\n", {"price": "qty", "quantity": False}, "number for the price"),
        (LINES, {"level": "aisle"}, "no column 'aisle'"),
        (LINES, {"catalog": [{"sku": 1}]}, "none of the items"),
        (LINES + "2,fig,some\n", {}, "'some' in data row 3"),
        (LINES + "2,fig,0.5\n", {"weight": "qty"}, "whole number"),
        (LINES + MORE + "2,nuts, salted,1\n", {}, "4 cells in line 20,004"),
        (LINES + '2,"fig,1\n' + MORE, {}, "quote is opened.*line 4"),
        (LINES + '2,"fig,1\n3,"oat",1\n', {}, "quote is opened.*line 4"),
        ((LINES + MORE + "4,crème,1\n").encode("cp1252"), {}, "not UTF-8"),
        ("order,item,qty\n(id),(name),(kg)\n" + MORE, {}, "units"),
        ("fig,oat\n" + "1,0\n" * 300 + "0,some\n", {}, "'some' in column 'oat', data row 301"),
        ("fig,oat\nfig\n", {"price": "column_1"}, "catalog="),
        (
            "day,sky\n01/02/2024,a\n",
            {"where": "day > '2024-01-15'"},
            "day and month in day is ambiguous",
        ),
        (gzip.compress((LINES + MORE).encode())[:-20], {}, "damaged gzip"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_a_mistake_is_named(read_text, text, options, message):
    with pytest.raises(bk.BasketryError, match=message):
        read_text(text, **options)


@pytest.mark.parametrize(
    "source", [None, 5, [], [1, 2], [["fig"], "oat"], [[[["fig"]]]], "no.csv", "."]
)
def test_what_holds_no_baskets_is_refused(source):
    with pytest.raises(bk.BasketryError):
        bk.read(source)


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.jsonl", "a.json"])
def test_a_file_that_is_not_what_its_name_says_is_refused(write, name):
    with pytest.raises(bk.BasketryError, match=name):
        bk.read(write(LINES, name))


def test_lines_and_columns_past_the_limits_are_refused(read_text):
    for before in ("", LINES + MORE):
        with pytest.raises(bk.BasketryError, match="up to 16 MB"):
            read_text(before + "x" * 3 * MAX_LINE_BYTES)
    with pytest.raises(bk.BasketryError, match="columns"):
        read_text("a," * (MAX_COLUMNS + 1))


def test_a_very_long_line_within_the_limit_is_read(read_text):
    items = "|".join(f"item {number}" for number in range(60_000))
    assert len(read_text(f"id,items\n1,{items}\n2,fig|item 7\n").items) == 60_001
