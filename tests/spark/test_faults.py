"""What may go wrong on a cluster."""

import os
import sys
import time

import polars as pl
import psutil
import pytest

import basketry as bk
import basketry.spark as bks
from basketry.spark import parcels, session
from basketry.spark.cluster import Cluster
from basketry.spark.parcels import Parcels
from tests.mining.samples import skewed_baskets
from tests.spark.cluster import as_arrays, assert_same, to_spark

BASKETS = skewed_baskets(6, 500, 30, 6)


def executors():
    """The executor processes that this test run started."""
    started = psutil.Process().children(recursive=True)
    return [p for p in started if p.name() == "java" and "--executor-id" in p.cmdline()]


def test_a_local_cluster_listens_on_loopback_only(spark):
    spark.range(4).count()
    started = psutil.Process().children(recursive=True)
    sockets = [each for p in started if p.name() == "java" for each in p.net_connections()]
    addresses = {
        each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"
    }
    assert addresses == {"127.0.0.1"}


def test_the_cache_is_released_and_the_jobs_are_cancelled_when_the_caller_gives_up(spark):
    def give_up(stage, done):
        if stage == "Searching":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bks.mine_rules(as_arrays(spark, BASKETS), items="items", progress=give_up)
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()
    deadline = time.monotonic() + 30
    while spark.sparkContext.statusTracker().getActiveJobsIds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_an_executor_that_is_killed_in_mid_job_changes_nothing(spark, monkeypatch):
    monkeypatch.setattr("basketry.spark.search.SHARD_ENTRIES", 20_000)
    lines = bk.datasets.shop(20_000).lines.select("order", "product", "customer", "date")
    lines = lines.with_columns(customer=pl.when(pl.col("order") % 5 > 0).then("customer"))
    status, killed = spark.sparkContext.statusTracker(), []

    def kill_one(stage, done):
        # The hardest moment: some shards are done, and the others' rows are lost.
        running = map(status.getStageInfo, status.getActiveStageIds())
        if stage == "Searching" and not killed and any(s.numCompletedTasks > 2 for s in running):
            killed.append(executors()[0])
            killed[0].kill()

    options = {"basket": "order", "item": "product"}
    found = bks.mine_rules(to_spark(spark, lines), progress=kill_one, **options)
    assert killed[0] not in executors()
    assert_same(found, bk.mine_rules(bk.read(lines, **options)))


def test_the_executors_python_is_left_as_it_was(spark):
    def state(batches, job):
        import gc

        yield 0, ("POLARS_MAX_THREADS" in os.environ, gc.get_freeze_count(), len(gc.callbacks))

    probe = Parcels.of(Cluster(spark, bk.jobs.Job()), spark.range(2), state)
    for _ in range(3):
        assert set(probe.collect("Probing")) == {("POLARS_MAX_THREADS" in os.environ, 0, 0)}


def test_an_executor_need_not_be_able_to_write_its_kernel_cache(spark, monkeypatch, tmp_path):
    def cache_folder(batches, job):
        import numba

        yield 0, numba.config.CACHE_DIR

    # Not even root can make a folder inside a file.
    (tmp_path / "file").touch()
    environment = spark.sparkContext.environment
    monkeypatch.setitem(environment, "NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    probe = Parcels.of(Cluster(spark, bk.jobs.Job()), spark.range(1).coalesce(1), cache_folder)
    assert probe.collect("Probing") == [environment["NUMBA_CACHE_DIR"]]
    found = bks.mine_itemsets(as_arrays(spark, BASKETS), items="items", min_count=2)
    assert_same(found, bk.mine_itemsets(BASKETS, min_count=2))


def test_an_executor_without_the_package_says_what_to_install(spark, monkeypatch, tmp_path):
    (tmp_path / "basketry.py").touch()
    monkeypatch.setitem(spark.sparkContext.environment, "PYTHONPATH", str(tmp_path))
    with pytest.raises(bk.BasketryError, match=r"(?s)cannot import basketry.*on every executor"):
        bks.mine_rules(as_arrays(spark, BASKETS), items="items")


def test_an_executor_with_another_version_is_refused(spark, monkeypatch):
    monkeypatch.setattr("basketry.spark.worker._digest", lambda: "another")
    with pytest.raises(bk.BasketryError, match="another version of basketry"):
        bks.mine_rules(as_arrays(spark, BASKETS), items="items")


def test_missing_pyspark_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    ran = cli("rules", "sales.parquet", "--spark", "local")
    assert ran.status == 2
    assert "pip install '.[spark]'" in ran.err


def test_an_old_pyspark_gets_one_message(monkeypatch):
    pyspark = pytest.importorskip("pyspark")
    monkeypatch.setattr(pyspark, "__version__", "3.4.4")
    with pytest.raises(bk.BasketryError, match=r"version 3\.5 or later, and PySpark is 3\.4\.4"):
        bks.mine_pairs("sales.parquet")


def test_no_result_rests_on_where_spark_puts_a_key(spark, monkeypatch):
    numbers = parcels.numbers_for_partitions(37)
    placed = spark.range(1).selectExpr(*(f"pmod(hash({n}), 37)" for n in numbers)).first()
    assert list(placed) == list(range(37))
    monkeypatch.setattr(parcels, "numbers_for_partitions", lambda n: [0] * n)
    lines = bk.datasets.shop(500).lines
    assert_same(bks.mine_rules(to_spark(spark, lines)), bk.mine_rules(lines))


def test_missing_java_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(bk.BasketryError, match="Install Java 17"):
        session.require_java()
