"""The ways to give each customer's visits, and the ways to get the results out."""

import json
from datetime import datetime

import openpyxl
import polars as pl
import pytest

import basketry as bk
from basketry.errors import BasketryError
from basketry.kernels.jit import KERNELS
from tests.sequences.oracle import frequent_sequences
from tests.sequences.samples import as_steps, counts_of

LISTS = [[[1, 2], [3], [1]], [[1], [2, 3]], [[3], [1, 2], [3]], [[2]]]
TRUTH = frequent_sequences(as_steps(LISTS), 2)
LINES = pl.DataFrame(
    {
        "order": [1, 2, 3, 4, 5, 6, 7],
        "customer": ["ann", "ann", "ann", "bo", "bo", "bo", None],
        "date": [datetime(2024, 3, day, hour) for day, hour in [(1, 9), (1, 17), (4, 8)] * 2]
        + [datetime(2024, 3, 1)],
        "product": ["tea", "jam", "bun"] * 2 + ["tea"],
    }
)


def spmf(lists, end=" -1 -2\n"):
    return "".join(" -1 ".join(" ".join(map(str, v)) for v in each) + end for each in lists)


def longest(found):
    return found.table.sort(pl.col("sequence").list.len(), maintain_order=True)["sequence"][
        -1
    ].to_list()


@pytest.mark.parametrize("kind", [list, tuple, set])
def test_nested_lists_are_customers_of_visits(kind):
    lists = [[kind(visit) for visit in each] for each in LISTS]
    found = bk.mine_sequences(lists, min_count=2)
    assert counts_of(found) == TRUTH
    assert found.audit.statement == "Read the list as a list of visits for each customer."


def test_every_listed_customer_counts_however_long_or_short_their_history():
    found = bk.mine_sequences([[["a"]] * 900, *[[["b"]]] * 18, []], min_count=1, max_size=1)
    assert found.table.rows() == [([["b"]], 18, 0.9), ([["a"]], 1, 0.05)]


def test_an_empty_visit_is_a_step():
    assert len(bk.mine_sequences([[["a"], [], ["b"]]], min_count=1, max_gap=1)) == 2


@pytest.mark.parametrize(
    "text",
    [
        spmf(LISTS),
        spmf(LISTS, " -1 -2 \r\n"),
        "\ufeff" + spmf(LISTS).rstrip(),
        "# a comment\n\n" + spmf(LISTS).replace(" ", "  "),
        spmf(LISTS).replace(" ", "\t"),
    ],
)
def test_spmf_text_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "visits.txt").write_bytes(text.encode())
    as_text = [[map(str, visit) for visit in each] for each in LISTS]
    found = bk.mine_sequences(tmp_path / "visits.txt", min_count=2)
    assert counts_of(found) == frequent_sequences(as_steps(as_text), 2)


def test_spmf_text_can_name_its_items_and_time_its_visits(tmp_path):
    path = tmp_path / "visits.txt"
    path.write_text("@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n@ITEM=2=rye bun\n<3> 1 -1 <10> 2 -1 -2\n")
    assert longest(bk.mine_sequences(path, min_count=1, min_gap=7)) == [["tea"], ["rye bun"]]
    assert len(bk.mine_sequences(path, min_count=1, max_gap=6)) == 2


def test_spmf_text_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "visits.txt").write_text(spmf(LISTS) + "1 2 -1 3")
    with pytest.raises(BasketryError, match="does not end with -2"):
        bk.mine_sequences(tmp_path / "visits.txt")


def test_a_visit_is_a_day_unless_the_basket_is_named():
    ordered = pl.concat([LINES, LINES.with_columns(product=pl.lit("bag"))]).sort("order")
    for source in (LINES, bk.read(ordered, exclude="bag")):
        assert sorted(longest(bk.mine_sequences(source, min_size=3))[0]) == ["jam", "tea"]
    named = bk.read(LINES, basket="order")
    assert longest(bk.mine_sequences(named)) == [["tea"], ["jam"], ["bun"]]


def test_a_whole_number_time_is_an_order_of_steps():
    lines = LINES.select("customer", "product", time=pl.Series([9, 10, 100] * 2 + [1]))
    assert longest(bk.mine_sequences(lines)) == [["tea"], ["jam"], ["bun"]]
    assert longest(bk.mine_sequences(lines, max_gap=89)) == [["tea"], ["jam"]]


@pytest.mark.parametrize("mine", [bk.mine_sequences, bk.mine_later])
def test_rows_with_no_customer_are_counted(mine):
    found = mine(LINES)
    assert (found.n_customers, found.audit.rows["without_customer"]) == (2, 1)
    assert "Left out for want of a customer or a time: 1 row." in str(found)
    assert "1 basket." in str(mine(bk.read(LINES, basket="order")))


@pytest.mark.parametrize("mine", [bk.mine_sequences, bk.mine_later])
def test_a_missing_column_is_asked_for(mine):
    for source, missing in [
        (LINES.drop("date"), {"time"}),
        (bk.read(LINES.drop("customer"), basket="order"), {"customer"}),
        ([["tea", "jam"], ["tea"]], {"customer", "time"}),
    ]:
        with pytest.raises(BasketryError) as refusal:
            mine(source)
        assert [set(remedy) for remedy in refusal.value.remedies] == [missing]


def test_sequences_are_written_in_every_format(tmp_path):
    found = bk.mine_sequences([[["=sum", "a, b"], ["c → d"]]], min_count=1, min_size=3)
    words = '"=sum", "a, b" → "c → d"'
    assert pl.read_csv(bk.write(found, tmp_path / "s.csv")).rows() == [(words, 1, 1.0)]
    assert pl.read_parquet(bk.write(found, tmp_path / "s.parquet")).equals(found.table)
    line = json.loads(bk.write(found, tmp_path / "s.jsonl").read_text(encoding="utf-8"))
    assert line["sequence"] == [["=sum", "a, b"], ["c → d"]]
    cell = openpyxl.load_workbook(bk.write(found, tmp_path / "s.xlsx"))["Sequences"]["A2"]
    assert (cell.value, cell.data_type) == ('=sum, "a, b" → "c → d"', "s")


def test_sequences_are_filtered_by_an_item():
    found = bk.mine_sequences(LISTS, min_count=2).filter(sequence=3)
    assert counts_of(found) == {s: n for s, n in TRUTH.items() if any(3 in step for step in s)}


def test_the_commands_print_and_write(tmp_path, cli):
    path, out = tmp_path / "orders.csv", tmp_path / "later.xlsx"
    pl.concat([LINES, LINES.with_columns(pl.col("date").dt.offset_by("9d"))]).write_csv(path)
    assert "jam, tea → bun" in cli("sequences", path, "--max-gap", 3, "--max-size", 3).out
    assert "tea ⇒ bun" in cli("later", path, "--if", "tea", "--within", 3).out
    assert "tea ⇒ bun" in cli("explain", path, "--if", "tea", "--then", "bun", "--within", 3).out
    assert "tea,2,2,2,1.0,9.0" in cli("later", path, "--again", "-o", "-").out
    assert cli("later", path, "-o", out).status == 0
    assert openpyxl.load_workbook(out)["Follow-ups"].max_row == 3
    assert "--customer COLUMN" in cli("later", path, "--customer", "none").err


def test_no_kernel_is_compiled_for_two_signatures():
    for source in (LINES, bk.read(LINES, basket="order"), LISTS, [[[]]]):
        bk.mine_sequences(source, max_gap=1)
        bk.mine_sequences(source, min_count=9)
        bk.mine_later(source, min_count=1)
    ours = [kernel for kernel in KERNELS if ".sequences." in kernel.__module__]
    assert [len(kernel.signatures) for kernel in ours] == [1] * 5
