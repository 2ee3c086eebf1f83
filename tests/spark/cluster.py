"""What the tests on Spark share."""

import polars as pl
from polars.testing import assert_frame_equal

from basketry.spark.session import without_pandas_warning

MASTER = "local-cluster[2,1,3072]"


def to_spark(spark, frame, n_partitions=2):
    with without_pandas_warning():
        return spark.createDataFrame(frame.to_arrow()).repartition(n_partitions)


def as_arrays(spark, baskets, n_partitions=2):
    return to_spark(spark, pl.DataFrame({"items": baskets}), n_partitions)


def assert_same(found, local):
    assert_frame_equal(found.table, local.table, check_exact=True)
    assert found == local
