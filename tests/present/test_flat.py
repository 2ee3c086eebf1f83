"""Flat tables, databases as a destination, and rules as a matrix."""

import random
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

import basketry as bk

ODD = "x'); drop table sales; --"
LINES = pl.DataFrame(
    {
        "order": [1, 1, 1, 2, 2],
        "sku": [7, 8, 9, 7, 8],
        "product": ["nuts, salted", ODD, "tea", "nuts, salted", ODD],
        "aisle": ["snacks", "odd", None, "snacks", "odd"],
    }
)
CONNECT = {".sqlite": sqlite3.connect, ".duckdb": duckdb.connect}


@pytest.fixture(scope="module")
def baskets():
    return bk.read(LINES, category="aisle")


@pytest.fixture(scope="module")
def rules(baskets):
    return bk.mine_rules(baskets, min_count=1, min_confidence=0)


@pytest.fixture(params=CONNECT)
def path(request, tmp_path):
    return tmp_path / f"rules{request.param}"


def run(path, *statements):
    with closing(CONNECT[path.suffix](path)) as connection:
        rows = [connection.execute(statement).fetchall() for statement in statements]
        connection.commit()
    return rows[-1]


def test_a_flat_table_has_names_codes_and_categories(rules):
    flat = rules.flat().filter(consequent="tea", antecedent_code="7, 8")
    columns = ["antecedent", "antecedent_category", "consequent_code", "consequent_category"]
    assert flat.select(columns).rows() == [
        (f'"nuts, salted", {ODD}', "snacks, odd", "9", "(uncategorised)")
    ]
    pairs = bk.mine_pairs(bk.read(LINES), min_count=2).flat()
    assert pairs.select("a", "a_code", "b_code").rows() == [("nuts, salted", 7, 8)]


def test_every_result_has_only_plain_columns(baskets, rules):
    results = [rules, rules.head(0), bk.mine_itemsets(baskets), bk.mine_itemsets([[1, 2]] * 2)]
    results += [bk.recount(rules, baskets), bk.impact(baskets, "tea"), bk.recommend(rules, ["tea"])]
    for result in results:
        flat = result.flat()
        assert len(flat) == len(result)
        assert all(
            kind in (pl.String, pl.Int64, pl.Boolean) or kind.is_float() for kind in flat.dtypes
        )


def test_a_database_gets_the_flat_table_and_keeps_its_others(rules, path):
    bk.write(rules.head(1), path)
    run(path, "create table sales as select 5 as n")
    bk.write(rules, path)
    assert run(path, "select * from rules") == rules.flat().fill_nan(None).rows()
    assert run(path, "select * from sales") == [(5,)]
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_write_leaves_the_old_table(rules, path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    bk.write(rules, path)
    monkeypatch.setattr(f"basketry.present.database._fill_{path.suffix[1:]}", interrupt)
    with pytest.raises(KeyboardInterrupt):
        bk.write(rules.head(1), path)
    assert run(path, "select count(*) from rules") == [(len(rules),)]


def test_a_file_that_is_no_database_is_left_alone(rules, path):
    path.write_text("my notes\n" * 20)
    with pytest.raises(bk.BasketryError, match="Cannot write"):
        bk.write(rules, path)
    assert path.read_text() == "my notes\n" * 20


def test_results_can_go_back_beside_the_sales_but_never_over_them(cli, path):
    run(
        path,
        "create table pairs (cart int, item text)",
        "insert into pairs values (1, 'a'), (1, 'b')",
    )
    arguments = [path, "--query", "select * from pairs", "--min-count", 1, "-o", path]
    assert [cli(command, *arguments).status for command in ("rules", "rules", "pairs")] == [0, 0, 2]
    assert (
        run(path, "select count(*) from rules") == run(path, "select count(*) from pairs") == [(2,)]
    )


@pytest.mark.parametrize("n_baskets", [1, 63, 64, 65, 300])
def test_matches_are_the_baskets_that_hold_both_sides(n_baskets, monkeypatch):
    monkeypatch.setattr("basketry.analysis.matches._BLOCK_ROWS", 128)
    draw = random.Random(n_baskets)
    old, new = (
        [draw.sample(items, draw.randint(1, 4)) for _ in range(size)]
        for items, size in [("abcdef", 50), ("bcdefg", n_baskets)]
    )
    rules = bk.mine_rules(bk.read(old, layout="lists"), min_count=1, min_confidence=0)
    wholes = [{*x, *y} for x, y in rules.table.select("antecedent", "consequent").rows()]
    matrix = rules.matches(bk.read(new, layout="lists"))
    assert matrix.toarray().tolist() == [[whole <= set(row) for whole in wholes] for row in new]
    target = np.array(["b" in row for row in new])
    assert len(DecisionTreeClassifier().fit(matrix, target).predict(matrix)) == n_baskets
    assert rules.head(0).matches(new).shape == (n_baskets, 0)
