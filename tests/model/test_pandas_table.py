import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd
import polars as pl
import pytest

import basketry as bk
from basketry.model.pandas_table import as_pandas

BASKETS = [["tea", "jam", "bun"], ["tea", "jam"], ["tea", "bun"], ["fig"]]


@pytest.mark.parametrize("baskets", [BASKETS, [[1, 2, 3], [1, 2]], [["fig"]]])
def test_every_value_is_kept_and_a_side_can_be_grouped_by(baskets):
    rules = bk.mine_rules(baskets, min_count=1)
    frame = rules.to_pandas()
    sides = [tuple(side) for side in rules.table["antecedent"].to_list()]
    assert frame["antecedent"].tolist() == sides
    assert frame["verdict"].tolist() == rules.table["verdict"].to_list()
    assert frame["lift"].tolist() == rules.table["lift"].to_list()
    assert frame.groupby("antecedent").size().to_dict() == {s: sides.count(s) for s in sides}


def test_a_database_gets_the_names_or_an_error_and_never_garbage():
    rules = bk.mine_rules(BASKETS, min_count=1)
    with closing(sqlite3.connect(":memory:")) as database:
        with pytest.raises((sqlite3.Error, pd.errors.DatabaseError)):
            rules.to_pandas().to_sql("lists", database)
        pairs = bk.mine_pairs(BASKETS, min_count=1)
        pairs.to_pandas().to_sql("pairs", database)
        stored = database.execute("select a, b, count from pairs").fetchall()
    assert stored == pairs.table.select("a", "b", "count").rows()


def test_nested_empty_and_missing_values():
    kinds = pl.Enum(["a", "b"])
    table = pl.DataFrame(
        {
            "nested": pl.Series([[["a"], ["a", "b"]], [], None], dtype=pl.List(pl.List(kinds))),
            "gaps": pl.Series([["a", None], ["b"], []], dtype=pl.List(kinds)),
            "kind": pl.Series(["b", None, "a"], dtype=kinds),
            "day": [date(2025, 1, 2)] * 3,
        }
    )
    frame = as_pandas(table)
    assert frame["nested"].tolist() == [(("a",), ("a", "b")), (), None]
    assert frame["gaps"].tolist() == [("a", None), ("b",), ()]
    assert frame["kind"].isna().tolist() == [False, True, False]
    assert frame["day"].dt.day.tolist() == [2] * 3
