"""A DataFrame of parcels, as the driver sees it."""

import math
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.spark.session import without_pandas_warning
from basketry.spark.worker import REPORT, SCHEMA, Parcel, Work, as_task, unpack

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Value = TypeVar("Value")

#: The most reports that one process is sent.
_FAN_IN = 8
_SMALLEST_TASK = 1 << 15
_MOST_TRIES = 4


@dataclass(frozen=True)
class Parcels:
    """Values spread over the executors. Nothing runs until `collect` or `total` is called."""

    frame: "DataFrame"
    #: At most this many partitions, if that is known.
    n_partitions: int | None = None

    @classmethod
    def of(cls, frame: "DataFrame", work: Work, n_partitions: int | None = None) -> "Parcels":
        """Return what `work` makes of the Arrow batches of each partition."""
        with without_pandas_warning():
            return cls(frame.mapInArrow(as_task(work), SCHEMA), n_partitions)

    def map(self, work: Work) -> "Parcels":
        """Return what `work` makes of the values of each partition."""
        return self.of(self.frame, lambda rows, job: work(unpack(rows), job), self.n_partitions)

    def shuffle(self, n_partitions: int, by: str = "key") -> "Parcels":
        """Send each parcel to the partition that its key names."""
        keyed = self.frame.selectExpr("*", f"int(pmod({by}, {n_partitions})) AS target")
        return Parcels(keyed.repartitionById(n_partitions, "target").drop("target"), n_partitions)

    def coalesce(self, n_partitions: int) -> "Parcels":
        """Join partitions where they lie."""
        return Parcels(self.frame.coalesce(n_partitions), n_partitions)

    def keep(self, stack: ExitStack) -> "Parcels":
        """Have the executors cache the parcels until `stack` closes."""
        stack.callback(self.frame.persist().unpersist)
        return self

    def cargo(self) -> "Parcels":
        """Return the parcels that are not reports."""
        return Parcels(self.frame.where(f"key != {REPORT}"), self.n_partitions)

    def collect(self, job: Job, stage: str) -> list[Any]:
        """Bring every value to the driver."""
        table = act(self.frame.sparkSession, self._fetch, job, stage)
        try:
            return list(unpack(table.to_batches()))
        except ImportError as error:
            raise BasketryError(
                f"An executor's Python {error}.",
                "Install the driver's version of basketry[spark] on every executor, "
                "and point PYSPARK_PYTHON at that Python.",
            ) from None

    def _fetch(self) -> Any:
        """Run the job, and run it again if Spark gave it up after losing an executor.

        A parcel that is made anew holds the same rows, but perhaps in another order. Spark sees
        other bytes, and will not join the tasks that had finished with the rest. Here it is safe.
        """
        for _ in range(_MOST_TRIES - 1):
            try:
                return self.frame.select("*").toArrow()
            except Exception as error:
                if "indeterminate" not in str(error):
                    raise
        return self.frame.select("*").toArrow()

    def total(self, add: Callable[[Value, Value], Value], job: Job, stage: str) -> Value | None:
        """Add up the reports, of which each partition makes one at most. None if there are none."""

        def add_some(values: Iterator[Value], _: Job) -> Iterator[Parcel]:
            if (first := next(values, None)) is not None:
                yield REPORT, reduce(add, values, first)

        reports = Parcels(self.frame.where("key < 0"))
        n_reports = self.n_partitions or act(
            self.frame.sparkSession, reports.frame.count, job, stage
        )
        while n_reports > _FAN_IN:
            n_reports = math.ceil(n_reports / _FAN_IN)
            reports = reports.shuffle(n_reports, "spark_partition_id()").map(add_some)
        values = reports.collect(job, stage)
        return job.run(lambda: reduce(add, values), stage) if values else None

    def count_tasks(self, size: float, most_each: int) -> int:
        """Return enough tasks to use every core, and to give none over `most_each` of `size`."""
        cores = self.frame.sparkSession.sparkContext.defaultParallelism
        return max(min(cores, 2 + int(size) // _SMALLEST_TASK), math.ceil(size / most_each))


def act(session: "SparkSession", action: Callable[[], Value], job: Job, stage: str) -> Value:
    """Run a Spark action in the caller's job group, and cancel it if the caller gives up."""
    from pyspark import inheritable_thread_target

    tag = f"basketry-{uuid.uuid4()}"

    def tagged() -> Value:
        session.sparkContext.addJobTag(tag)
        with without_pandas_warning():
            return action()

    try:
        outcome: Value = job.run(inheritable_thread_target(session)(tagged), stage)
    except BaseException:
        session.sparkContext.cancelJobsWithTag(tag)
        raise
    return outcome
