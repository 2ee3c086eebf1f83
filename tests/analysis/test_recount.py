import polars as pl
import pytest

import basketry as bk


def table_of(both, only_x, only_y, neither, x="x", y="y"):
    return [[x, y]] * both + [[x]] * only_x + [[y]] * only_y + [[]] * neither


@pytest.fixture(scope="module")
def rules():
    return bk.mine_rules(table_of(80, 20, 20, 880), antecedent="x")


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        ((40, 10, 10, 440), "held"),
        ((7000, 3000, 3000, 87000), "held"),
        ((25, 75, 75, 825), "weaker"),
        ((10, 90, 90, 810), "failed"),
        ((0, 100, 100, 800), "failed"),
        ((1, 1, 1, 10), "unclear"),
        ((0, 50, 0, 50), "absent"),
    ],
)
def test_outcomes(rules, cells, outcome):
    row = bk.recount(rules, table_of(*cells)).table.row(0, named=True)
    assert row["outcome"] == outcome
    assert (row["count"], row["antecedent_count"]) == (cells[0], cells[0] + cells[1])
    assert (row["old_count"], row["old_lift"], row["old_verdict"]) == (80, 8, "confirmed")


def test_a_rule_with_no_lift_has_nothing_to_hold():
    baskets = table_of(20, 20, 40, 20)
    assert set(bk.recount(bk.mine_rules(baskets), baskets).table["outcome"]) == {"had_no_lift"}


def test_recounting_on_the_same_baskets_gives_the_same_columns():
    baskets = bk.read(bk.datasets.shop(2_000).lines, basket="order", item="product")
    rules = bk.mine_rules(baskets, min_count=15, max_consequent=2)
    assert bk.recount(rules, baskets).table.select(rules.table.columns).equals(rules.table)


def test_planted_rules_hold_in_later_months_and_fail_in_a_shop_without_them():
    lines = bk.datasets.shop().lines.select("order", "product", "date")
    early, late = lines.with_columns(late=pl.col("date").dt.month() > 6).partition_by("late")
    rules = bk.mine_rules(early.select("order", "product"), verdict="confirmed", max_size=2)
    assert set(bk.recount(rules, late.select("order", "product")).table["outcome"]) == {"held"}
    plain = bk.datasets.shop(n_bundles=0).lines.select("order", "product")
    assert set(bk.recount(rules, plain).table["outcome"]) <= {"failed", "weaker"}


def test_absent_items_are_named_and_get_no_verdict():
    rules = bk.mine_rules(bk.datasets.shop(1_000).lines.select("order", "product"), min_count=30)
    later = bk.datasets.shop(1_000, seed=1).lines.filter(pl.col("product") != "whole milk")
    result = bk.recount(rules, later.select("order", "product"))
    absent = result.filter(outcome="absent").table
    assert absent.height == sum("whole milk" in x + y for x, y, *_ in rules.table.rows()) > 0
    assert (absent["count"].sum(), absent["verdict"].count()) == (0, 0)
    assert "lack 1 item of the rules: whole milk." in repr(result)
    assert set(bk.recount(rules, [["other"]]).table["outcome"]) == {"absent"}


@pytest.mark.parametrize(
    ("old", "new"), [(("Gin", "é"), (" gin", "É")), ((7, 10), ("7", "10")), (("7", "10"), (7, 10))]
)
def test_labels_match_across_letter_case_and_type(old, new):
    rules = bk.mine_rules(table_of(5, 0, 0, 5, *old))
    assert bk.recount(rules, table_of(3, 1, 1, 5, *new)).table["count"].to_list() == [3, 3]


def test_two_items_are_never_taken_for_one():
    rules = bk.mine_rules(table_of(5, 0, 0, 5, "tea", "Tea"))
    assert set(bk.recount(rules, [["tea"]] * 3).table["outcome"]) == {"absent"}


def test_no_rules_and_no_evidence(rules):
    assert len(bk.recount(rules.head(0), [["x"]])) == 0
    bare = bk.mine_rules(table_of(5, 0, 0, 5), evidence=False)
    assert "2 rules: 2 held" in repr(bk.recount(bare, table_of(9, 0, 0, 9)))
    with pytest.raises(bk.BasketryError, match="must be Rules"):
        bk.recount(rules.table, [["x"]])


def test_saved_rules_in_python_and_on_the_command_line(rules, cli, tmp_path):
    saved, later = bk.write(rules, tmp_path / "rules.parquet"), tmp_path / "later.csv"
    later.write_text("X,Y\n" * 20 + "z\n" * 80)
    assert bk.recount(saved, later).table.equals(bk.recount(rules, later).table)
    assert "1 rule: 1 held" in cli("recount", saved, later).out
    assert cli("recount", saved, later, "-o", tmp_path / "out.xlsx").status == 0
    assert cli("recount", saved, later, "-o", saved).status == 2
    assert "not a file of saved rules" in cli("recount", later, saved).err


def coded(names, **options):
    """Read baskets in which the codes 1 and 2 share 30 baskets, and 3 and 4 are alone."""
    baskets = [[1, 2]] * 30 + [[3], [4]] * 35
    lines = [(i, code, names[code - 1], i % 2) for i, each in enumerate(baskets) for code in each]
    frame = pl.DataFrame(lines, ["order", "sku", "title", "shop"], orient="row")
    return bk.read(frame, basket="order", item="sku", context="shop", **options)


@pytest.mark.parametrize("options", [{"name": "title"}, {}])
def test_a_renamed_product_is_found_by_its_code(options, tmp_path):
    rules = bk.mine_rules(coded(["gin", "tonic", "map", "tent"], name="title"))
    saved = bk.write(rules, tmp_path / "rules.parquet")
    later = coded(["dry gin", "tonic", "map", "tent"], **options)
    assert bk.recount(saved, later).table.select("count", "outcome").rows() == [(30, "held")] * 2
    assert bk.compare(later, by="shop", rules=saved).table["count"].to_list() == [30, 30]
    assert rules.matches(later).sum(axis=0).tolist() == [30, 30]


def test_the_codes_of_another_shop_are_ignored():
    rules = bk.mine_rules(coded(["gin", "tonic", "map", "tent"], name="title"))
    other = coded(["map", "tent", "soap", "tonic"], name="title")
    assert bk.recount(rules, other).table["outcome"].to_list() == ["absent"] * 2
