import re

import polars as pl
import pytest
from rich.cells import cell_len

import basketry as bk
from tests import awkward

DIAPERS = [["diapers", "beer"]] * 10 + [["diapers"]] * 10 + [["beer"]] * 15 + [["jam"]] * 65


def test_a_rule_and_its_mirror_are_one_row_with_both_confidences():
    row = repr(bk.mine_rules(DIAPERS, sort="confidence")).split("\n")[3]
    assert row.split()[:8] == ["diapers", "↔", "beer", "10", "5.0", "50.0%", "40.0%", "25.0%"]


def test_a_rule_whose_mirror_missed_the_threshold_keeps_its_arrow():
    text = repr(bk.mine_rules(DIAPERS, min_confidence=0.5))
    assert "diapers → beer" in text
    assert "↔" not in text


def test_rows_left_out_are_counted():
    assert "Showing 15 of 63 itemsets" in repr(bk.mine_itemsets([list("abcdef")] * 2))


def test_a_filtered_result_tells_what_is_left():
    assert "; 1 kept" in repr(bk.mine_rules(DIAPERS).filter(pl.col("confidence") > 0.45))


@pytest.mark.parametrize("mine", ["mine_rules", "mine_itemsets", "mine_pairs"])
def test_names_stay_text_in_a_terminal_and_in_a_notebook(mine):
    result = getattr(bk, mine)(awkward.baskets())
    assert not re.search("[\x1b\x07]", repr(result))
    assert "[bold red]markup[/]" in repr(result)
    assert "&lt;/script&gt;" in result._repr_html_()
    assert not re.search("<script|<img|<!--", result._repr_html_())


@pytest.mark.parametrize("width", [70, 80, 120])
def test_long_names_wrap_and_are_never_cut(width):
    text = bk.mine_rules(awkward.baskets()).view.preview(20).grid.text(width)
    assert max(map(cell_len, text.split("\n"))) <= width
    assert text.count("W") == 200


def test_columns_line_up_beside_wide_characters():
    lines = bk.mine_itemsets(awkward.baskets()).view.preview(20).grid.text().split("\n")
    assert len(set(map(cell_len, lines))) == 1


def test_pandas_gets_the_labels():
    first = bk.mine_rules(DIAPERS, sort="confidence").to_pandas().iloc[0]
    assert (list(first["antecedent"]), first["confidence"]) == (["diapers"], 0.5)


def test_a_result_fits_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "72")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    table = repr(bk.mine_rules(DIAPERS)).split("\n")[2:4]
    assert "confidence" in table[0]
    assert max(map(len, table)) <= 72


def test_a_filter_takes_sql_and_the_items_of_a_side():
    rules = bk.mine_rules(DIAPERS)
    assert rules.filter("confidence > 0.45") == rules.filter(consequent="beer") != rules
    assert rules.filter(antecedent=["diapers"]) == rules.filter(antecedent="diapers")
    for wrong in (pl.col("nope") > 1, "lift >", len):
        with pytest.raises(bk.BasketryError, match="Cannot filter"):
            rules.filter(wrong)


def test_pairs_show_no_column_for_a_test_that_was_skipped():
    table = pl.DataFrame({"sky": ["sun", "rain"] * 50, "hat": ["on", "off"] * 50})
    assert "adjusted" not in repr(bk.mine_pairs(bk.read(table, layout="table")))
