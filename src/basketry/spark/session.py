"""Finding a Spark session, or starting one."""

import os
import re
import shutil
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from basketry.errors import BasketryError
from basketry.host.resources import free_memory

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

OLDEST_VERSION = (3, 5)

_MASTER = re.compile(r"local(\[(\*|\d+)(, *\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|\w+://.+")
_MASTER_HINT = "Write it like local[*], local[4], yarn, spark://HOST:7077 or sc://HOST:15002."
_JAVA_HINT = "Install Java 17 or later (apt install default-jre-headless), or set JAVA_HOME."
_ANSWER_SECONDS = 30


def require_pyspark() -> None:
    """Say what to install, if a Python package is missing or too old."""
    if missing := [name for name in ("pyspark", "pyarrow", "pandas") if not find_spec(name)]:
        raise BasketryError(
            f"Mining on Spark needs {' and '.join(missing)}, which this Python does not have.",
            "Install the extra, in a clone of basketry: pip install '.[spark]'",
        )
    with without_pyspark_warnings():
        import pyspark
    _check_version("PySpark", pyspark.__version__)


def require_java() -> None:
    """Say what to install, if Spark would find no Java."""
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        place = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise BasketryError(f"Spark needs Java, and there is none {place}.", _JAVA_HINT)


def release_of(version: str) -> tuple[int, ...]:
    """Return the major and the minor number.

    >>> release_of("3.5.1-amzn-0")
    (3, 5)
    """
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def is_connect(session: "SparkSession") -> bool:
    """Say whether a session reaches its cluster through Spark Connect."""
    return type(session).__module__.startswith("pyspark.sql.connect")


def check_server(session: "SparkSession") -> None:
    """Refuse a Spark Connect server that is too old. A classic session has PySpark's version."""
    if is_connect(session):
        _check_version("the server's Spark", session.version)


def running_session() -> "SparkSession | None":
    """Return the session that the user has started, if there is one."""
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    with suppress(PySparkException):
        return SparkSession.active()
    return None


def will_connect(master: str | None) -> bool:
    """Say whether `open_session` would reach its cluster through Spark Connect."""
    if master is not None:
        return master.startswith("sc://")
    running = running_session()
    return is_connect(running) if running else "SPARK_REMOTE" in os.environ


@contextmanager
def open_session(master: str | None, **settings: str) -> Iterator["SparkSession"]:
    """Yield the running session, or else start one on `master` and stop it afterwards."""
    require_pyspark()
    if master is not None and not _MASTER.fullmatch(master):
        raise BasketryError(f"{_shown(master)!r} is not a Spark master.", _MASTER_HINT)
    is_remote = will_connect(master)
    if (running := running_session()) and not (master and is_remote):
        place = "Spark Connect" if is_connect(running) else running.conf.get("spark.master")
        if master not in (None, place):
            raise BasketryError(
                f"Spark is running on {place} already, so it cannot start on {master}.",
                "Stop that session, or leave out the master.",
            )
        yield running
        return
    on_interrupt, asked_at = signal.getsignal(signal.SIGINT), int(1000 * time.time())
    with without_pyspark_warnings():
        if is_remote:
            session = _connect(master or os.environ["SPARK_REMOTE"])
        else:
            session = _start(master, settings)
    if not is_connect(session) and int(session.conf.get("spark.app.startTime")) < asked_at:
        # The user's program had started Spark without a session, and it is theirs to stop.
        yield session
        return
    try:
        yield session
    finally:
        with _environment({}):
            session.stop()
        # PySpark leaves a handler for Ctrl-C that fails once its session has stopped.
        if on_interrupt is not None and signal.getsignal(signal.SIGINT) is not on_interrupt:
            signal.signal(signal.SIGINT, on_interrupt)


@contextmanager
def without_pyspark_warnings() -> Iterator[None]:
    """Undo the filters that PySpark adds, and hide its warnings about its own dependencies."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        warnings.filterwarnings("ignore", "distutils Version classes are deprecated")
        yield


def is_from_spark(error: Exception) -> bool:
    """Say whether an error was raised by Spark, in Java or on a server."""
    return type(error).__module__.startswith(("py4j", "pyspark"))


def first_cause(error: Exception) -> str:
    """Return the first line of the root cause of a Spark error, without its Java stack trace."""
    java = getattr(error, "java_exception", None)
    while java is not None and java.getCause() is not None:
        java = java.getCause()
    return str(error if java is None else java.getMessage()).strip().split("\n")[0]


def _check_version(what: str, version: str) -> None:
    if release_of(version) < OLDEST_VERSION:
        raise BasketryError(
            f"Mining on Spark needs version 3.5 or later, and {what} is {version}.",
            "Upgrade Spark, or save the data as Parquet and mine it on one machine.",
        )


def _shown(master: str) -> str:
    """Cut off the parameters of an address, which may hold a token."""
    return master.partition(";")[0]


def _connect(address: str) -> "SparkSession":
    try:
        from pyspark.sql.connect.session import SparkSession
    except ImportError as error:
        raise BasketryError(
            f"This Python cannot use Spark Connect: {first_cause(error)}",
            "Install its client: pip install 'pyspark[connect]'",
        ) from None
    fact = f"Spark Connect at {_shown(address)} cannot be reached"
    try:
        with _environment({}):
            session = SparkSession.builder.remote(address).create()
    except ValueError:
        raise BasketryError(f"{fact}: the address is malformed.", _MASTER_HINT) from None
    faults = [f"no answer in {_ANSWER_SECONDS} seconds."]

    def ask() -> None:
        try:
            _ = session.version
            faults.clear()
        except Exception as error:
            faults.append(first_cause(error))

    # Left to itself, the client would go on trying for ten minutes.
    (asking := threading.Thread(target=ask, daemon=True)).start()
    asking.join(_ANSWER_SECONDS)
    if cause := "".join(faults[-1:]):
        session.client.close()
        raise BasketryError(f"{fact}: {cause}", "Check the address, and that the server is up.")
    return session


def _start(master: str | None, settings: dict[str, str]) -> "SparkSession":
    from pyspark.sql import SparkSession

    require_java()
    # spark-submit has started the JVM, and has named the master.
    if master is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        master = "local[*]"
    is_local = master is not None and master.startswith("local")
    usual = {"spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    usual |= {"spark.master": master} if master else {}
    usual |= {"spark.ui.enabled": "false"} if is_local else {}
    builder = SparkSession.Builder().appName("basketry").config(map={**usual, **settings})
    try:
        with _environment(_for_this_machine() if is_local else {}):
            return builder.getOrCreate()
    except Exception as error:
        if not is_from_spark(error):
            raise
        has_java = type(error).__module__.startswith("py4j")
        hint = "" if has_java else "Java has printed the cause above. Spark needs Java 17 or later."
        fact = f"Spark did not start on {master!r}: {first_cause(error)}"
        raise BasketryError(fact, hint) from None


def _for_this_machine() -> dict[str, str]:
    """Return environment variables that make a local master use this Python, on loopback only."""
    import pyspark

    home = os.environ.get("SPARK_HOME") or str(Path(pyspark.__file__).parent)
    libraries = [path.name.split("-")[2] for path in Path(home).glob("jars/scala-library-*")]
    variables = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    # Spark reads this last, so a spark.driver.memory of the user's own comes first.
    variables["SPARK_DRIVER_MEMORY"] = f"{max(1024, free_memory() // 4 >> 20)}m"
    if libraries:
        # Without these two, local-cluster cannot launch its executors.
        variables |= {"SPARK_HOME": home, "SPARK_SCALA_VERSION": libraries[0].rsplit(".", 2)[0]}
    return variables


@contextmanager
def _environment(defaults: Mapping[str, str]) -> Iterator[None]:
    """Set the variables that are unset, and afterwards undo every change to Spark's variables."""

    def of_spark() -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if "SPARK" in name}

    before = of_spark()
    os.environ.update({**defaults, **before})
    try:
        yield
    finally:
        for name in of_spark().keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
