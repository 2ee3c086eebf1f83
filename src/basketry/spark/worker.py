"""What runs in an executor's Python process.

Executors exchange *parcels*: rows of a key and a pickled value, such as a block of baskets.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from basketry.errors import BasketryError
from basketry.jobs import Job

#: A key from 0 up says where a shuffle takes the parcel. These two are for the driver.
REPORT, FAILURE = -1, -2
SCHEMA = "key int, payload binary"

Parcel = tuple[int, Any]
Work = Callable[[Iterator[Any], Job], Iterable[Parcel]]


def as_task(work: Work) -> Callable[[Iterator[Any]], Iterator[Any]]:
    """Return the function for `mapInArrow` that runs `work` on a partition's Arrow batches.

    A user's mistake comes back as a parcel. Raised, it would be tried four times and end as a Java
    stack trace.
    """
    from pyspark import cloudpickle

    packed, digest = cloudpickle.dumps(work), _digest()

    # This travels by value and names nothing of the package's, so it runs where that is missing.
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
        os.environ.setdefault("POLARS_MAX_THREADS", str(threads))
        try:
            from basketry.spark.worker import serve
        except ImportError as error:
            yield batch(FAILURE, ImportError(f"cannot import basketry ({error})"))
            return
        for key, value in serve(packed, digest, batches, threads):
            yield batch(key, value)

    return task


def serve(packed: bytes, digest: str, batches: Iterator[Any], threads: int) -> Iterator[Parcel]:
    """Do the work of one task."""
    if digest and _digest() not in ("", digest):
        yield FAILURE, ImportError("has another version of basketry than the driver")
        return
    try:
        yield from pickle.loads(packed)(batches, Job(threads))
    except (BasketryError, ImportError) as error:
        yield FAILURE, error
        # Spark keeps a Python process for the next task only if it has read all its input.
        for _ in batches:
            pass


def unpack(batches: Iterable[Any]) -> Iterator[Any]:
    """Yield the value of each parcel, or raise the error that it carries."""
    for batch in batches:
        for key, payload in zip(batch["key"].to_pylist(), batch["payload"], strict=True):
            value = pickle.loads(payload.as_buffer())
            if key == FAILURE:
                raise value
            yield value


@cache
def _digest() -> str:
    """Digest the package's source, or return nothing if that is not in files."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    sources = b"".join(path.read_bytes() for path in files).replace(b"\r", b"")
    return hashlib.sha256(sources).hexdigest() if files else ""
