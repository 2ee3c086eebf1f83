"""Finding Spark, or starting it."""

import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from basketry.errors import BasketryError
from basketry.host.resources import free_memory

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_LOOPBACK = "127.0.0.1"
_MASTER = re.compile(r"local(\[(\*|\d+)(, *\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|\w+://.+")
_MASTER_HINT = "Write it like local[*], local[4], yarn or spark://HOST:7077."
_JAVA_HINT = "Install Java 17 or later (apt install default-jre-headless), or set JAVA_HOME."


def require_pyspark() -> None:
    """Say what to install, if a Python package is missing."""
    if missing := [name for name in ("pyspark", "pyarrow", "pandas") if not find_spec(name)]:
        raise BasketryError(
            f"Mining on Spark needs {' and '.join(missing)}, which this Python does not have.",
            "Install the extra, in a clone of basketry: pip install '.[spark]'",
        )


def require_java() -> None:
    """Say what to install, if Spark would find no Java."""
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        place = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise BasketryError(f"Spark needs Java, and there is none {place}.", _JAVA_HINT)


@contextmanager
def open_session(master: str | None, **settings: str) -> Iterator["SparkSession"]:
    """Yield the session that is running, or else one on `master` that stops with the block."""
    require_pyspark()
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    if master is not None and not _MASTER.fullmatch(master):
        raise BasketryError(f"{master!r} is not a Spark master.", _MASTER_HINT)
    if running := SparkContext._active_spark_context:
        if master not in (None, running.master):
            raise BasketryError(
                f"Spark is running on {running.master} already, so it cannot start on {master}.",
                "Stop that session, or leave out the master.",
            )
        yield SparkSession.builder.getOrCreate()
        return
    require_java()
    session = _start(master, settings)
    try:
        yield session
    finally:
        session.stop()


def _start(master: str | None, settings: dict[str, str]) -> "SparkSession":
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    quiet = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    builder = SparkSession.Builder().appName("basketry").config(map=dict(quiet))
    # spark-submit has started the JVM, and has named the master.
    if master is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        master = "local[*]"
    if master is not None:
        builder = builder.master(master)
        if master.startswith("local"):
            settings = _keep_to_this_machine() | settings
    try:
        with without_pandas_warning():
            return builder.config(map=dict(settings)).getOrCreate()
    except Py4JError as error:
        raise BasketryError(f"Spark did not start on {master!r}: {first_cause(error)}") from None
    except PySparkException as error:
        hint = "Java has printed the cause above. Spark needs Java 17 or later."
        raise BasketryError(f"Spark did not start: {first_cause(error)}", hint) from None


def _keep_to_this_machine() -> dict[str, str]:
    """Have a local master run this Python and listen on loopback only; return its settings."""
    from pyspark.find_spark_home import _find_spark_home

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
    # Without these two, local-cluster cannot launch its executors.
    os.environ.setdefault("SPARK_HOME", _find_spark_home())
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    heap = max(1024, free_memory() // 4 >> 20)
    return {"spark.ui.enabled": "false", "spark.driver.memory": f"{heap}m"}


@contextmanager
def without_pandas_warning() -> Iterator[None]:
    """Silence PySpark's warning about pandas 3, since no pandas frame is ever made."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        yield


def first_cause(error: Exception) -> str:
    """Return the sentence of an error from Spark, without its Java stack."""
    java = getattr(error, "java_exception", None)
    while java is not None and java.getCause() is not None:
        java = java.getCause()
    return str(error if java is None else java.getMessage()).strip().split("\n")[0]
