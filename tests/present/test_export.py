import csv
import json
import os
import stat

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.present import export, lines

SEVEN = ["nuts, salted", "tape <wide>", "=1+1", 'a 5" nail', "@home", "-ish", "茶"]
FORMATS = ["csv", "jsonl", "parquet", "xlsx"]


def split(cell):
    return next(csv.reader([cell], skipinitialspace=True))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_json_lines(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in path.read_bytes().splitlines()]


def read_sides(path):
    match path.suffix:
        case ".csv":
            return [(split(row["antecedent"]), split(row["consequent"])) for row in read_csv(path)]
        case ".jsonl":
            return [(row["antecedent"], row["consequent"]) for row in read_json_lines(path)]
        case ".parquet":
            return pl.read_parquet(path).select("antecedent", "consequent").rows()
    rows = openpyxl.load_workbook(path)["Rules"].iter_rows(min_row=2, values_only=True)
    return [(split(row[0]), split(row[1])) for row in rows]


@pytest.fixture(scope="module")
def rules():
    return bk.mine_rules([SEVEN, SEVEN], min_count=2, max_consequent=None)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_holds_every_rule_with_its_names(rules, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK_ROWS", 300)
    sides = read_sides(bk.write(rules, tmp_path / f"rules.{suffix}"))
    assert len(sides) == 1932
    assert sides == rules.table.select("antecedent", "consequent").rows()


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_result_makes_an_empty_table(tmp_path, suffix):
    empty = bk.mine_rules([["ash"], ["elm"]], min_support=0.9)
    assert read_sides(bk.write(empty, tmp_path / f"rules.{suffix}")) == []


@given(st.sets(st.text(' ,"=+\t\n\\ab→', min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_names_come_back_from_a_csv_cell(tmp_path_factory, names):
    table = pl.DataFrame({"items": [list(names)]}, {"items": pl.List(pl.Enum(sorted(names)))})
    itemsets = bk.mine_itemsets([["a"]], min_count=1)
    path = tmp_path_factory.getbasetemp() / "names.csv"
    bk.write(type(itemsets)(**vars(itemsets) | {"table": table}), path)
    [row] = read_csv(path)
    assert split(row["items"]) == list(names)
    assert row["items"].lstrip()[0] not in "=+"


def test_no_csv_cell_starts_a_formula(rules, tmp_path):
    for result in (rules, bk.mine_pairs([SEVEN, SEVEN], min_count=2)):
        rows = read_csv(bk.write(result, tmp_path / "out.csv"))
        assert any("=1+1" in cell for row in rows for cell in row.values())
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_plain_names_and_integer_labels_are_written_plainly(tmp_path):
    for basket, cell in (["jam", "tea"], "jam, tea"), ([7, 41], "7, 41"):
        itemsets = bk.mine_itemsets([basket], min_count=1, min_size=2)
        rows = read_csv(bk.write(itemsets, tmp_path / "sets.CSV"))
        assert rows == [{"items": cell, "count": "1", "support": "1.0"}]


def test_json_tells_infinite_from_undefined(tmp_path):
    baskets = [["bag", "egg", "jam"]] * 2 + [["bag", "jam"], ["bag"]]
    rules = bk.mine_rules(baskets, min_count=1, max_size=2, measures=["conviction"])
    rows = read_json_lines(bk.write(rules, tmp_path / "rules.jsonl"))
    conviction = {(*row["antecedent"], *row["consequent"]): row["conviction"] for row in rows}
    assert conviction["jam", "egg"] == 1.5
    assert conviction["egg", "jam"] == "Infinity"
    assert conviction["egg", "bag"] is None
    assert list(rows[0]) == rules.table.columns


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_overwritten(tmp_path, link):
    source = target = tmp_path / "baskets.csv"
    source.write_text("fig,oat\nfig\nfig,oat,rye\n")
    if link:
        link(source, target := tmp_path / "other.csv")
    with pytest.raises(bk.BasketryError, match="is an input"):
        bk.write(bk.mine_rules(source).head(1), target)
    assert source.read_text() == "fig,oat\nfig\nfig,oat,rye\n"


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(rules, tmp_path, monkeypatch, failure):
    def fail(table, file, job):
        file.write(b"half")
        raise failure

    monkeypatch.setattr(export, "write_csv", fail)
    target = tmp_path / "rules.csv"
    target.write_text("old")
    with pytest.raises((KeyboardInterrupt, bk.BasketryError)):
        bk.write(rules, target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_rewritten_file_keeps_its_permissions_and_its_link(rules, tmp_path):
    real, link = tmp_path / "private.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    bk.write(rules, link)
    assert link.is_symlink()
    assert len(read_csv(real)) == len(rules)
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rules.txt", r"\.parquet"),
        ("missing/rules.csv", "does not exist"),
        ("folder.csv", "not a regular file"),
        ("x" * 300 + ".csv", "Cannot write"),
    ],
)
def test_a_bad_destination_is_refused(rules, tmp_path, name, message):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(bk.BasketryError, match=message):
        bk.write(rules, tmp_path / name)


def test_only_a_result_can_be_written(rules, tmp_path):
    with pytest.raises(bk.BasketryError, match="takes a result"):
        bk.write(rules.table, tmp_path / "rules.csv")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_the_threads_and_the_clock_change_no_byte(tmp_path, suffix):
    baskets, files = bk.read([list(range(14))] * 2), []
    for threads in (1, 3):
        rules = bk.mine_rules(baskets, min_count=2, threads=threads)
        files.append(bk.write(rules, tmp_path / f"{threads}.{suffix}", threads=threads))
    assert files[0].read_bytes() == files[1].read_bytes()
