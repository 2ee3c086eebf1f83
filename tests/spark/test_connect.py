"""Through a Spark Connect server on loopback, in front of the same two executors."""

import ast
import os
import socket
from pathlib import Path

import pytest

import basketry as bk
import basketry.spark as bks
from basketry.spark import session
from tests.spark.cluster import as_arrays, assert_same, assert_same_reading, to_spark

LINES = bk.datasets.shop(3000, n_products=80, totals=True).lines


@pytest.fixture(scope="module")
def address(spark, connect_port):
    pytest.importorskip("grpc")
    if connect_port is None:
        pytest.skip("PySpark has a Connect server only from version 4")
    return f"sc://127.0.0.1:{connect_port}"


@pytest.fixture(scope="module")
def remote(address):
    with session.open_session(address) as connected:
        assert session.is_connect(connected)
        yield connected


def test_order_lines_give_the_local_rules_and_are_computed_once(spark, remote, tmp_path):
    def counted(batches):
        for batch in batches:
            with (tmp_path / "rows").open("a") as log:
                log.write("." * len(batch))
            yield batch

    frame, reading = to_spark(remote, LINES), {"basket": "order", "item": "product"}
    with session.without_pyspark_warnings():
        frame = frame.mapInArrow(counted, frame.schema)
    found = bks.mine_rules(frame, revenue="line_total", **reading)
    assert_same_reading(found, bk.mine_rules(bk.read(LINES, revenue="line_total", **reading)))
    # The first rows are looked at beforehand.
    assert len(LINES) < (tmp_path / "rows").stat().st_size <= 2 * len(LINES)
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_arrays_give_the_local_itemsets(remote):
    lists = LINES.group_by("order").agg("product")["product"].to_list()
    found = bks.mine_itemsets(as_arrays(remote, lists), kind="closed", min_count=10)
    assert_same(found, bk.mine_itemsets(lists, kind="closed", min_count=10))


def test_giving_up_leaves_no_tag_and_nothing_cached(spark, remote):
    def give_up(stage, done):
        if stage == "Gathering baskets":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bks.mine_pairs(to_spark(remote, LINES), progress=give_up)
    assert not remote.getTags()
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_the_command_line_takes_the_address(address, cli, tmp_path):
    LINES.write_csv(path := tmp_path / "sales.csv")
    before = dict(os.environ)
    found, local = cli("pairs", path, "-o", "-", "--spark", address), cli("pairs", path, "-o", "-")
    assert (found.status, found.out, found.err) == (0, local.out, local.err)
    assert dict(os.environ) == before


def test_a_server_that_does_not_answer_is_named_without_its_token(address, cli, monkeypatch):
    monkeypatch.setattr(session, "_ANSWER_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dead = f"sc://127.0.0.1:{silent.getsockname()[1]}/"
        ran = cli("pairs", "sales.csv", "--spark", f"{dead};token=s3cret")
    assert ran.status == 2
    assert f"{dead} cannot be reached" in ran.err
    assert "s3cret" not in ran.err


def test_only_the_dataframe_api_is_used():
    trees = (ast.parse(path.read_text("utf-8")) for path in Path(bks.__file__).parent.glob("*.py"))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    used = {getattr(node, field, None) for node in nodes for field in ("attr", "id", "name")}
    assert not used & {"SparkContext", "sparkContext", "rdd", "_jdf", "_jsc", "_jvm", "_sc"}
