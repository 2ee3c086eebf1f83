"""Running actions on a session, with nothing but the DataFrame API."""

import math
import uuid
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from basketry.jobs import Job
from basketry.spark.session import check_server, is_connect, release_of

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Value = TypeVar("Value")

_SMALLEST_TASK = 1 << 15


class Cluster:
    """A session, as one call to the library uses it."""

    def __init__(self, session: "SparkSession", job: Job) -> None:
        import pyspark

        check_server(session)
        self.session, self.job = session, job
        self._has_tags = is_connect(session) or release_of(pyspark.__version__) >= (4, 0)

    def act(self, action: Callable[[], Value], stage: str) -> Value:
        """Run an action with the caller's tags and job group. Cancel it if the caller gives up."""
        from pyspark import inheritable_thread_target

        session, own_tag = self.session, f"basketry-{uuid.uuid4()}"
        if not self._has_tags:
            # Here PySpark's own handler for Ctrl-C cancels the jobs.
            untagged: Value = self.job.run(inheritable_thread_target(action), stage)
            return untagged
        tags = {*session.getTags(), own_tag}

        def tagged() -> Value:
            for tag in tags:
                session.addTag(tag)
            try:
                return action()
            finally:
                session.removeTag(own_tag)

        work = tagged if is_connect(session) else inheritable_thread_target(session)(tagged)
        try:
            outcome: Value = self.job.run(work, stage)
        except BaseException:
            session.interruptTag(own_tag)
            raise
        return outcome

    def count_tasks(self, size: float, most_each: int) -> int:
        """Return how many tasks to split `size` into: enough for every core, and for the limit."""
        return max(min(self.n_cores, 2 + int(size) // _SMALLEST_TASK), math.ceil(size / most_each))

    @cached_property
    def n_cores(self) -> int:
        """The default parallelism, which the DataFrame API shows only by how it splits a range."""
        numbers = self.session.range(1 << 16).selectExpr("spark_partition_id()")
        return 1 + int(self.act(lambda: numbers.tail(1), "Counting the cores")[0][0])
