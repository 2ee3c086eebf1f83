from dataclasses import replace

import openpyxl
import polars as pl
import pytest

import basketry as bk
from tests import awkward


def open_book(result, folder):
    return openpyxl.load_workbook(bk.write(result, folder / "out.xlsx"))


def test_the_sheets_have_frozen_headers_filters_and_number_formats(shop_rules, tmp_path):
    rules = shop_rules.head(50)
    book = open_book(rules, tmp_path)
    assert book.sheetnames == ["Findings", "Rules", "Audit"]
    assert all(sheet.freeze_panes == "A2" and sheet.auto_filter.ref for sheet in book)
    first = {head.value: cell for head, cell in zip(*book["Rules"][1:2], strict=True)}
    assert list(first) == rules.table.columns
    assert first["confidence"].value == pytest.approx(rules.table["confidence"][0], rel=1e-14)
    formats = [first[name].number_format for name in ("count", "confidence", "lift")]
    assert formats == ["#,##0", "0.00%", "#,##0.00"]


def test_the_findings_and_the_audit_are_filled(shop_baskets, tmp_path):
    book = open_book(bk.mine_rules(shop_baskets, min_count=100), tmp_path)
    findings = list(book["Findings"].values)
    assert any(topic == "Link to act on" and "spaghetti" in rule for topic, rule, _ in findings)
    assert any(topic.startswith("Misleading") for topic, *_ in findings)
    assert {("Read", "baskets", 8_000), ("Setting", "min_count = 100", None)} <= set(
        book["Audit"].values
    )


def test_names_stay_text(tmp_path):
    baskets = [*awkward.baskets(), *[["https://example.com", "{=A1}"]] * 9]
    for result in (bk.mine_rules(baskets), bk.mine_pairs(baskets)):
        book = open_book(result, tmp_path)
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert {"=1+1", "{=A1}", "抹茶ケーキ", "W" * 200} <= {cell.value for cell in cells}
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_a_long_integer_label_keeps_its_digits(tmp_path):
    book = open_book(bk.mine_pairs([[1, 12345678901234567]] * 2), tmp_path)
    assert book["Pairs"]["B2"].value == "12345678901234567"


def test_a_table_past_the_row_limit_is_refused_not_cut(shop_rules, tmp_path):
    rows = shop_rules.table.select(pl.col("count").first().repeat_by(2**20).explode())
    with pytest.raises(bk.BasketryError, match=r"1,048,575 rows(.|\n)*parquet"):
        bk.write(replace(shop_rules, table=rows), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_cell_past_the_length_limit_is_refused_not_cut(tmp_path):
    with pytest.raises(bk.BasketryError, match="32,767 characters"):
        bk.write(bk.mine_itemsets([["x" * 40_000]] * 2), tmp_path / "out.xlsx")


def test_every_cell_comes_back_as_it_was(tmp_path):
    names = ["a & <b>", " _x0041_x0042_ ", "bell\x07", "two\r\nlines", "\ufffe"]
    table = pl.DataFrame({"item": names, "lift": [1e-300, float("inf"), None, -2.5, 1e21]})
    result = replace(bk.mine_itemsets([["jam"]] * 2), table=table)
    path = bk.write(result, tmp_path / "out.xlsx")
    read = pl.read_excel(path, sheet_name="Itemsets", columns=["item"])["item"].to_list()
    assert read == names
    lifts = [cell.value for cell in openpyxl.load_workbook(path)["Itemsets"]["B"]]
    assert lifts == ["lift", 1e-300, "inf", None, -2.5, 1e21]


def test_rows_keep_their_order_across_blocks(tmp_path):
    table = pl.DataFrame({"count": range(100_003)})
    path = bk.write(replace(bk.mine_itemsets([["jam"]] * 2), table=table), tmp_path / "out.xlsx")
    assert pl.read_excel(path, sheet_name="Itemsets").equals(table)


def test_with_the_baskets_it_says_what_is_bought_apart(tmp_path):
    baskets = [["tea", "milk"], ["coffee", "milk"], ["tea", "jam"], ["coffee", "bun"]] * 60
    rules = bk.mine_rules(baskets)
    book = openpyxl.load_workbook(bk.write(rules, tmp_path / "out.xlsx", baskets=baskets))
    assert ("Bought apart", "coffee · tea") in [row[:2] for row in book["Findings"].values]
    with pytest.raises(bk.BasketryError, match="other baskets"):
        bk.write(rules, tmp_path / "out.xlsx", baskets=[["a", "b"], ["c", "d", "e"]] * 120)
