"""What the tests on Spark share."""

import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

MASTER = "local-cluster[2,1,3072]"

_FOLDER = tempfile.TemporaryDirectory(prefix="basketry-spark-")


def to_spark(spark, frame, n_partitions=2):
    """Go through a file, since Spark 3.5 takes no Arrow table."""
    path = Path(tempfile.mkdtemp(dir=_FOLDER.name), "rows.parquet")
    frame.write_parquet(path, use_pyarrow=True)
    return spark.read.parquet(str(path)).repartition(n_partitions)


def as_arrays(spark, baskets, n_partitions=2):
    frame = pl.DataFrame({"items": baskets})
    is_untyped = frame["items"].dtype == pl.List(pl.Null)
    return to_spark(spark, frame.cast(pl.List(pl.Int64)) if is_untyped else frame, n_partitions)


def assert_same(found, local):
    assert_frame_equal(found.table, local.table, check_exact=True)
    assert found.notes == local.notes
    assert found == local
    assert_frame_equal(found.provenance.items, local.provenance.items)


def assert_same_reading(found, local):
    """The audits must be equal too, but for the name of a DataFrame."""
    is_frame = found.audit.source == "a Spark DataFrame"
    audit = replace(found.audit, source=local.audit.source) if is_frame else found.audit
    assert vars(audit) == vars(local.audit)
    assert_same(found, local)
