import io
import json

import polars as pl
import pytest

import basketry as bk
from tests.evidence.samples import mixed_baskets


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    lines = [(n, item) for n, basket in enumerate(mixed_baskets(0)) for item in basket]
    pl.DataFrame(lines, ["order_id", "product"], orient="row").write_csv(path)
    return path


def test_explain_prints_the_verdict_and_the_table(cli, orders):
    done = cli("explain", orders, "--if", "i00", "--if", "i12", "--then", "i01")
    assert done.status == 0
    assert "→ i01: redundant" in done.out
    assert "with i01" in done.out


def test_explain_as_json_has_a_rules_columns(cli, orders):
    printed = json.loads(cli("explain", orders, "--if", "i00", "--then", "i01", "--json").out)
    mined = bk.mine_rules(orders, antecedent="i00", consequent="i01", max_size=2)
    assert mined.table.row(0, named=True).items() <= printed.items()


def test_explain_offers_the_nearest_names(cli, orders):
    done = cli("explain", orders, "--if", "i00x", "--then", "i01")
    assert (done.status, done.out) == (2, "")
    assert "'i00'" in done.err


def test_pairs_open_with_the_funnel_and_take_the_scoring_flags(cli, orders):
    assert "confirmed," in cli("pairs", orders).out.splitlines()[1]
    flags = ["--verdict", "confirmed", "--sort", "lift", "--measures", "phi", "--top", 2]
    table = pl.read_csv(io.StringIO(cli("pairs", orders, *flags, "-o", "-").out))
    right = bk.mine_pairs(orders, verdict="confirmed", sort="lift", measures="phi", top=2).table
    assert table.rows() == right.rows()


def test_pairs_apart_are_listed_and_can_be_saved(cli, orders, tmp_path):
    assert cli("pairs", orders, "--apart", "-o", tmp_path / "apart.parquet").status == 0
    saved = pl.read_parquet(tmp_path / "apart.parquet")
    assert saved.select("a", "b", "count", "verdict").row(0) == ("i06", "i07", 0, "apart")
