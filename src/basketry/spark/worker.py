"""What runs in an executor's Python process.

Executors exchange *parcels*: rows of a key and a pickled value, such as a block of baskets.
"""

import gc
import hashlib
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from basketry.errors import BasketryError
from basketry.jobs import Job

#: A key from 0 up says where a shuffle takes the parcel. These keys mark parcels for the driver.
REPORT, FAILURE = -1, -2
_SHORT_TASK_SECONDS = 0.5

Report = TypeVar("Report")
Value = TypeVar("Value")
Parcel = tuple[int, Any]
Work = Callable[[Iterator[Any], Job], Iterable[Parcel]]


def as_task(work: Work) -> Callable[[Iterator[Any]], Iterator[Any]]:
    """Return the function for `mapInArrow` that runs `work` on a partition's Arrow batches.

    An error in the user's input comes back as a parcel. If it were raised, Spark would try the task
    four times and then show a Java stack trace.
    """
    from pyspark import cloudpickle

    packed, digest = cloudpickle.dumps(work), _digest()

    # This is pickled by value and imports basketry itself, so it can report that it is missing.
    def task(batches: Iterator[Any]) -> Iterator[Any]:
        import os

        import pyarrow as pa
        from pyspark import TaskContext

        def batch(key: int, value: Any) -> Any:
            payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            columns = [pa.array([key], pa.int32()), pa.array([payload], pa.binary())]
            return pa.record_batch(columns, ["key", "payload"])

        context = TaskContext.get()
        threads = max(1, int(context.cpus())) if context else 1
        # Polars would start a thread for each core of the machine, in each task's process.
        is_unset = "POLARS_MAX_THREADS" not in os.environ
        os.environ.setdefault("POLARS_MAX_THREADS", str(threads))
        try:
            import polars as pl

            from basketry.spark.worker import serve, shorten_next_collection

            pl.thread_pool_size()
        except ImportError as error:
            yield batch(FAILURE, ImportError(f"cannot import basketry ({error})"))
            return
        finally:
            if is_unset:
                del os.environ["POLARS_MAX_THREADS"]
        start = time.process_time()
        for key, value in serve(packed, digest, batches, threads):
            yield batch(key, value)
        if time.process_time() - start < _SHORT_TASK_SECONDS:
            shorten_next_collection()

    return task


def serve(packed: bytes, digest: str, batches: Iterator[Any], threads: int) -> Iterator[Parcel]:
    """Do the work of one task."""
    if digest and _digest() not in ("", digest):
        yield FAILURE, ImportError("has another version of basketry than the driver")
        return
    try:
        with closing(Job(threads)) as job:
            yield from pickle.loads(packed)(batches, job)
    except (BasketryError, ImportError) as error:
        yield FAILURE, error
    # Spark keeps a Python process for the next task only if it has read all its input.
    for _ in batches:
        pass


def shorten_next_collection() -> None:
    """Make the full garbage collection that PySpark runs after a task skip the old objects.

    With Numba and Polars loaded, that collection takes longer than most tasks. The objects are
    unfrozen as soon as it is over, so the next task finds the collector as it was.
    """

    def put_back(phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == 2:
            gc.unfreeze()
            gc.callbacks.remove(put_back)

    if not gc.get_freeze_count() and not gc.callbacks:
        gc.collect(1)
        gc.freeze()
        gc.callbacks.append(put_back)


def open_parcel(key: int, payload: Any) -> Any:
    """Return the value of a parcel, or raise the error that it carries."""
    value = pickle.loads(payload)
    if key == FAILURE:
        raise value
    return value


def unpack(batches: Iterable[Any]) -> Iterator[Any]:
    """Yield the value of each parcel."""
    return (value for _, value in _parcels(batches))


def by_key(work: Work, batches: Iterator[Any], job: Job) -> Iterator[Parcel]:
    """Run `work` on the values of each key.

    A partition normally has one key, whose values are streamed. Those of any other are held.
    """
    parcels, others = _parcels(batches), dict[int, list[Any]]()

    def values_of(first_key: int, first: Any) -> Iterator[Any]:
        yield first
        for key, value in parcels:
            if key == first_key:
                yield value
            else:
                others.setdefault(key, []).append(value)

    if first := next(parcels, None):
        yield from work(values_of(*first), job)
    for values in others.values():
        yield from work(iter(values), job)


def with_report(
    outcomes: Iterable[tuple[Any, Report]], add: Callable[[Report, Report], Report]
) -> Iterator[Parcel]:
    """Take pairs of a value and a report. Yield each value but None, then the reports' sum."""
    total = None
    for value, report in outcomes:
        total = report if total is None else add(total, report)
        if value is not None:
            yield 0, value
    if total is not None:
        yield REPORT, total


def in_runs(
    values: Iterable[Value], size_of: Callable[[Value], int], size: int
) -> Iterator[list[Value]]:
    """Yield the values in batches whose total size reaches `size`. The last may be smaller."""
    run, total = [], 0
    for value in values:
        run.append(value)
        total += size_of(value)
        if total >= size:
            yield run
            run, total = [], 0
    if run:
        yield run


def _parcels(batches: Iterable[Any]) -> Iterator[Parcel]:
    for batch in batches:
        for key, payload in zip(batch["key"].to_pylist(), batch["payload"], strict=True):
            yield key, open_parcel(key, payload.as_buffer())


@cache
def _digest() -> str:
    """Return a hash of the package's source, or "" if that is not in ordinary files."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    sources = b"".join(path.read_bytes() for path in files).replace(b"\r", b"")
    return hashlib.sha256(sources).hexdigest() if files else ""
