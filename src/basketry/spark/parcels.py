"""The driver's handle on a DataFrame of parcels: rows of a key and a pickled value.

A task may also yield one *report*, a small summary for the driver, which `total` adds up.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.spark.cluster import Cluster
from basketry.spark.session import without_pyspark_warnings
from basketry.spark.worker import REPORT, Parcel, Work, as_task, by_key, open_parcel, unpack

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Value = TypeVar("Value")

#: The most reports that one process adds up. More are reduced in a tree of tasks.
_FAN_IN = 8
_MOST_TRIES = 4


@dataclass(frozen=True)
class Parcels:
    """Values spread over the executors. Nothing runs until `collect` or `total` is called."""

    cluster: Cluster
    frame: "DataFrame"
    #: At most this many partitions, if that is known.
    n_partitions: int | None = None

    @classmethod
    def of(cls, cluster: Cluster, frame: "DataFrame", work: Work) -> "Parcels":
        """Run `work` on each partition's Arrow batches, and return the parcels that it yields."""
        from pyspark.sql.types import BinaryType, IntegerType, StructType

        schema = StructType().add("key", IntegerType()).add("payload", BinaryType())
        with without_pyspark_warnings():
            return cls(cluster, frame.mapInArrow(as_task(work), schema))

    def map(self, work: Work) -> "Parcels":
        """Run `work` on the values of each partition, and return the parcels that it yields."""
        mapped = self.of(self.cluster, self.frame, lambda rows, job: work(unpack(rows), job))
        return replace(self, frame=mapped.frame)

    def map_keys(self, n_keys: int, work: Work) -> "Parcels":
        """Shuffle by key, from 0 up, and run `work` on the values of each key in its own task."""
        places = ", ".join(map(str, numbers_for_partitions(n_keys)))
        placed = self.frame.selectExpr("*", f"array({places})[pmod(key, {n_keys})] AS place")
        shuffled = placed.repartition(n_keys, "place").drop("place")
        return replace(self.of(self.cluster, shuffled, partial(by_key, work)), n_partitions=n_keys)

    def as_rows(self, schema: str) -> "DataFrame":
        """Turn parcels that hold Polars frames into an ordinary DataFrame of their rows."""

        def rows_of(batches: Iterator[Any]) -> Iterator[Any]:
            import pyarrow as pa

            for table in (frame.to_arrow() for frame in unpack(batches)):
                plain = [
                    (f.name, pa.string() if "string" in str(f.type) else f.type)
                    for f in table.schema
                ]
                yield from table.cast(pa.schema(plain)).to_batches()

        with without_pyspark_warnings():
            return self.frame.mapInArrow(rows_of, schema)

    def coalesce(self, n_partitions: int) -> "Parcels":
        """Merge partitions without a shuffle."""
        return Parcels(self.cluster, self.frame.coalesce(n_partitions), n_partitions)

    def keep(self, stack: ExitStack) -> "Parcels":
        """Have the executors cache the parcels until `stack` closes."""
        stack.callback(self.frame.persist().unpersist)
        return self

    def without_reports(self) -> "Parcels":
        """Return the parcels that are not reports."""
        return replace(self, frame=self.frame.where(f"key != {REPORT}"))

    def collect(self, stage: str) -> list[Any]:
        """Bring every value to the driver, in the order of the partitions."""
        return self._open(self._fetch(stage))

    def _open(self, rows: list[Any]) -> list[Any]:
        try:
            return [open_parcel(key, payload) for key, payload in rows]
        except ImportError as error:
            raise BasketryError(
                f"An executor's Python {error}.",
                "Install the driver's version of basketry[spark] on every executor, "
                "and point PYSPARK_PYTHON at that Python.",
            ) from None

    def total(self, add: Callable[[Value, Value], Value], stage: str) -> Value | None:
        """Add up the reports, or return None if there are none. A partition has one at most."""

        def add_some(values: Iterator[Value], _: Job) -> Iterator[Parcel]:
            yield REPORT, reduce(add, values)

        reports = replace(self, frame=self.frame.where("key < 0"))
        rows, n_reports = None, self.n_partitions
        if n_reports is None:
            # It takes a job to count the reports. If there are few, that job fetches them too.
            first = f"if(spark_partition_id() < {_FAN_IN}, payload, NULL) AS payload"
            rows = replace(reports, frame=reports.frame.selectExpr("key", first))._fetch(stage)
            n_reports = len(rows)
        if rows is None or any(payload is None for _, payload in rows):
            while n_reports > _FAN_IN:
                n_reports = math.ceil(n_reports / _FAN_IN)
                key = f"if(key = {REPORT}, spark_partition_id() % {n_reports}, key) AS key"
                dealt = replace(reports, frame=reports.frame.selectExpr(key, "payload"))
                reports = dealt.map_keys(n_reports, add_some)
            rows = reports._fetch(stage)
        values = self._open(rows)
        return self.cluster.job.run(lambda: reduce(add, values), stage) if values else None

    def _fetch(self, stage: str) -> list[Any]:
        """Run the job, and run it again if Spark gave it up after losing an executor.

        A recomputed parcel holds the same rows, but perhaps in another order. Spark sees different
        bytes, calls the stage indeterminate and aborts. No result here depends on that order.
        """
        frame = self.frame
        for _ in range(_MOST_TRIES - 1):
            try:
                return list(self.cluster.act(frame.collect, stage))
            except Exception as error:
                if "indeterminate" not in str(error):
                    raise
            frame = self.frame.select("key", "payload")
        return list(self.cluster.act(frame.collect, stage))


@cache
def numbers_for_partitions(n_partitions: int) -> list[int]:
    """Return, for each partition, a number that Spark's `repartition` sends there.

    Spark places a row by its 32-bit Murmur3 hash, with seed 42. The keys themselves would collide,
    and leave about a third of the tasks idle. Only the balance depends on this, and no result.
    """

    def rotated(words: np.ndarray, bits: int) -> np.ndarray:
        return np.asarray(words << bits | words >> 32 - bits)

    words = rotated(np.arange(64 * n_partitions, dtype=np.uint32) * 0xCC9E2D51, 15) * 0x1B873593
    words = (rotated(words ^ 42, 13) * 5 + 0xE6546B64) ^ 4
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        words = (words ^ words >> shift) * factor
    return list(np.unique(words.view(np.int32) % n_partitions, return_index=True)[1].tolist())
