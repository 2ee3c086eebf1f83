"""What is to be timed, as plain data."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

#: Generated inputs are written here once.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "basketry-benchmarks"

#: The module that opens each kind of database file.
DRIVERS = {".sqlite": "sqlite3", ".duckdb": "duckdb"}
#: The contender that only reads the input's bytes and writes as many as the result has.
FLOOR = "floor"


class Call(NamedTuple):
    """A function of this package, by name, so that only the process that runs it imports it."""

    function: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Data:
    """An input file."""

    name: str
    path: Path
    #: What `bk.read` is told. Files with `basket` and `item` are order lines.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: What lies between the items of a file with a basket a line. None is any blank.
    separator: str | None = None
    #: Whether names differ in letter case, so that a peer must merge them as basketry does.
    mixed_case: bool = False
    #: What writes the file, if it is generated.
    recipe: Call | None = None


class Contender(NamedTuple):
    """One way to do a job. Of several with one name, the fastest stands for them all."""

    name: str
    call: Call
    #: The modules that it cannot run without, "arules" for the R package, or "lcm".
    needs: tuple[str, ...] = ()


def contender(name: str, function: str, *needs: str, **arguments: Any) -> Contender:
    """Return the contender that `function`, of `benchmarks.contenders`, sets up."""
    return Contender(name, Call(f"contenders.{function}", arguments), needs)


@dataclass(frozen=True)
class Job:
    name: str
    ours: Contender
    #: The ratio is the time of the fastest of these over ours.
    rivals: Sequence[Contender] = ()
    #: These are shown and checked, but no target depends on them.
    others: Sequence[Contender] = ()
    #: The seconds that one run of a peer may take.
    timeout: float = 20


@dataclass(frozen=True)
class Table:
    """Jobs that share a target. Each target is judged on two threads."""

    title: str
    jobs: Sequence[Job]
    #: The lowest ratio allowed for any job, and for the geometric mean of them all.
    each: float | None = None
    mean: float | None = None
    max_seconds: float | None = None
    max_megabytes: float | None = None
    threads: tuple[int, ...] = (1, 2)


class Answer(NamedTuple):
    """What a contender found. Digests that are None are not compared."""

    n_rows: int | None = None
    digest: int | str | None = None
    #: A sentence to print under the table.
    remark: str = ""


class Trial(NamedTuple):
    """What a contender's function returns, once it has done the set-up that is not timed."""

    run: Callable[[], Any]
    answer: Callable[[Any], Answer] = lambda _: Answer()
    #: Whether the first run is slow for loading code, so that a second is always needed.
    warms_up: bool = False
    #: The seconds that a run took, where the clock around it would count too much.
    seconds: Callable[[Any], float] | None = None
