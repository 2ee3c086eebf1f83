import re

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.reading.building import take_baskets
from tests.reading.views import counts, sets

DIRTY = """invoice,item,qty
101,mug,2
101, mug ,1
101,tea,0.5
101,POSTAGE,1
102,Mug,1
102,tea,1
C103,tea,-1
104,tea,1
104,,1
105,jam,-2
,mug,1
106,jam,1
"""
SALES = """order,sku,price,aisle,store
1,17,"$1,200.00",Tech,North
1,18,2.00,food,North
2,18,3.00,Food,South
3,18,9.00,Food,South
3,19,,Food,South
"""
CATALOG = "name,sku,group,cost\nlaptop,17,tech,900\ntea,18,food,2\ntea,19,food,3\n"


def test_the_audit_accounts_for_every_row_of_a_dirty_file(read_text):
    baskets = read_text(DIRTY, exclude="POSTAGE")
    assert sets(baskets) == [{"mug", "tea"}, {"mug", "tea"}, {"tea"}, {"jam"}]
    assert baskets.ids.to_list() == ["101", "102", "104", "106"]
    lost = {"returns": 2, "without_item": 1, "without_basket": 1, "excluded": 1, "repeats": 1}
    assert baskets.audit.rows == {"kept": 6, **lost}
    assert baskets.audit.spellings == {"Mug": "mug"}
    assert "12 rows: 6 kept, 2 returns" in repr(baskets.audit)


def test_case_and_returns_can_be_kept(read_text):
    baskets = read_text(DIRTY, keep_case=True, quantity=False)
    assert counts(baskets) == {"tea": 4, "jam": 2, "Mug": 1, "POSTAGE": 1, "mug": 1}


def test_objects_and_parquet_keep_their_labels(tmp_path):
    lines = pl.DataFrame({"order": [1, 1, 1], "item": ["Mug", "mug", " mug"]})
    lines.write_parquet(tmp_path / "lines.parquet")
    for source in (lines, tmp_path / "lines.parquet", [["Mug", "mug", " mug"]]):
        assert bk.read(source).items == [" mug", "Mug", "mug"]


@pytest.mark.parametrize("pattern", ["gift*", ["GIFT BAG", "gift ?ox"], re.compile("^gift")])
def test_exclude_takes_names_and_patterns(read_text, pattern):
    baskets = read_text("gift bag,tea\ngift box\ntea,no gift\n", exclude=pattern)
    assert sets(baskets) == [{"tea"}, {"tea", "no gift"}]
    assert baskets.audit.excluded == 2


def test_a_name_with_a_star_is_itself_and_an_unused_pattern_is_noted():
    baskets = bk.read([["a*", "ab"]], exclude=["a*", "zip"])
    assert baskets.items == ["ab"]
    assert "'zip'" in baskets.audit.notes[0]


def test_prices_categories_and_context_are_kept(read_text):
    baskets = read_text(SALES, price="price", category="aisle", context="store")
    assert baskets.items == ["18", "17", "19"]
    assert baskets.prices.to_list() == [3, 1200, None]
    assert baskets.categories.to_list() == ["Food", "Tech", "Food"]
    assert baskets.context["store"].to_list() == ["North", "South", "South"]


def test_a_catalogue_names_the_items_and_keeps_namesakes_apart(read_text, write):
    baskets = read_text(SALES, catalog=write(CATALOG, "items.csv"), price="cost")
    assert baskets.items == ["tea (18)", "laptop", "tea (19)"]
    assert baskets.categories.to_list() == ["food", "tech", "food"]
    assert baskets.prices.to_list() == [2, 900, 3]


def test_a_catalogue_serves_integer_items_and_notes_those_it_lacks(write):
    baskets = bk.read([[17, 18], [18, 20]], catalog=write(CATALOG), exclude="laptop")
    assert sets(baskets) == [{"tea"}, {"tea", "20"}]
    assert "20" in baskets.audit.notes[0]


def test_a_dict_can_be_the_catalogue():
    assert bk.read([[17]], catalog={17: "laptop"}).items == ["laptop"]
    assert bk.read([["fig"]], catalog={"fig": "fruit"}, level="category").items == ["fruit"]


def test_a_level_comes_from_the_catalogue_or_from_the_lines(read_text, write):
    catalog = write(CATALOG, "items.csv")
    for level in ("group", "category"):
        assert counts(read_text(SALES, catalog=catalog, level=level)) == {"food": 3, "tech": 1}
    assert counts(read_text(SALES, level="aisle")) == {"Food": 3, "Tech": 1}
    assert counts(read_text(SALES, category="aisle", level="category", exclude=17)) == {"Food": 3}
    assert counts(read_text(SALES, level="aisle", exclude="food")) == {"Tech": 1}


def test_where_filters_order_lines(read_text):
    baskets = read_text(SALES, where=["Store = 'South'", pl.col("price") < 5])
    assert (sets(baskets), baskets.audit.rows["filtered"]) == ([{"18"}], 4)


@pytest.mark.parametrize(
    "form", ["2024-{m}-{d}", "{d}/{m}/2024", "{m}/{d}/24 09:30", "{d}.{m}.2024"]
)
def test_where_compares_dates_as_dates(read_text, form):
    days = [form.format(d=d, m=m) for d, m in [("31", "01"), ("01", "02"), ("15", "03")]]
    text = "order,item,date\n" + "".join(f"{n},fig,{day}\n" for n, day in enumerate(days))
    assert read_text(text, where="date >= '2024-02-01'").ids.to_list() == ["1", "2"]


def test_where_compares_times_of_day(read_text):
    times = ["12:10 AM", "9:30 AM", "12:05 PM", "1:00 PM"]
    text = "order,item,date\n" + "".join(f"{n},fig,1/31/24 {t}\n" for n, t in enumerate(times))
    assert read_text(text, where="date >= '2024-01-31 10:00'").ids.to_list() == ["2", "3"]


def test_a_subset_is_ranked_anew(read_text):
    baskets = take_baskets(
        read_text(SALES, price="price", context="store"), np.array([True, False, False])
    )
    assert (baskets.items, baskets.prices.to_list()) == (["17", "18"], [1200, 3])
    assert (baskets.ids.to_list(), baskets.context.rows()) == (["1"], [("North",)])


def test_names_stay_text_in_a_notebook_and_a_terminal():
    baskets = bk.read([["<b>tea</b>", "\x1b[2J"]])
    assert "&lt;b&gt;tea" in baskets._repr_html_()
    assert "\x1b" not in repr(baskets)


@pytest.mark.parametrize("prefix", ["", "A-"])
def test_full_width_characters_split_no_order_and_no_customer(read_text, prefix):
    def wide(text):
        return "".join(chr(ord(character) + 0xFEE0) for character in text)

    one, two = f"{prefix}11", f"{prefix}12"
    lines = [f"{one},tea,c7", f"{wide(one)},jam,c7", f"{two},tea,{wide('c7')}"]
    text = "\n".join(["order,item,customer", *lines])
    baskets = read_text(text, basket="order", item="item", customer="customer")
    assert sets(baskets) == [{"tea", "jam"}, {"tea"}]
    assert baskets.customers.tolist() == [0, 0]
