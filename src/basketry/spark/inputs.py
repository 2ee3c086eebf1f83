"""Opening a DataFrame or files on Spark, and working out how to read them."""

import os
import pickle
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.messages import COLUMN, Message, mention, use
from basketry.options.reading import ReadOptions
from basketry.options.urls import scrub_passwords, without_password
from basketry.reading.assembly import settle
from basketry.reading.column_names import with_names
from basketry.reading.recipe import Recipe
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.files import format_of, origin_of, partition_columns
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.scan import Origin, TableSource, distinct_names
from basketry.reading.verification import no_rows
from basketry.reading.visits import Purpose
from basketry.spark.cluster import Cluster
from basketry.spark.parcels import Parcels
from basketry.spark.session import (
    first_cause,
    is_from_spark,
    open_session,
    require_pyspark,
    will_connect,
)
from basketry.spark.sources import LINE_COLUMNS, Lines, Rows, not_readable
from basketry.spark.worker import Parcel

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

#: Columns that the user does not name are chosen from a sample of at most so many rows and cells.
CHOOSING_ROWS, _CHOOSING_CELLS = 100_000, 2_000_000

_STAGE = "Opening the data on Spark"
_PLAIN_TYPE = r"string|(var)?char|binary|boolean|\w*int|float|double|decimal|date|time\w*|void"
_READABLE = re.compile(rf"(array<)?({_PLAIN_TYPE})\b")
_NANOSECONDS = "spark.sql.legacy.parquet.nanosAsLong"


class Input(NamedTuple):
    """Rows in Spark, with what an executor needs to read them."""

    cluster: Cluster
    frame: "DataFrame"
    opener: Rows | Lines
    recipe: Recipe
    #: The columns that hold text.
    texts: frozenset[str]
    #: The files that are on this machine.
    paths: tuple[Path, ...] = ()


class Request(NamedTuple):
    """What the user asked to be read."""

    options: ReadOptions
    purpose: Purpose


def open_input(
    data: Any, master: str | None, request: Request, stack: ExitStack, job: Job
) -> Input:
    """Open a DataFrame or paths. `stack` stops any session that had to be started."""
    require_pyspark()
    if is_spark_frame(data):
        if master is not None:
            said = " is for paths: a DataFrame has its own session."
            raise BasketryError(Message(mention("master"), said))
        if data.isStreaming:
            raise BasketryError("A streaming DataFrame cannot be mined.", "Read it as a batch.")
        return _open_frame(
            Cluster(data.sparkSession, job), data, Origin("a Spark DataFrame"), request
        )
    paths = list(data) if isinstance(data, list | tuple) else [data]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise BasketryError(
            f"basketry.spark takes a Spark DataFrame or paths, got a {type(data).__name__}.",
            "For data in this process, use bk.mine_rules, bk.mine_pairs or bk.mine_itemsets.",
        )
    is_remote = will_connect(master)
    addresses = list(dict.fromkeys(_address(path, is_remote=is_remote) for path in paths))
    cluster = Cluster(stack.enter_context(open_session(master)), job)
    try:
        return _open_files(cluster, paths, addresses, request, stack)
    except Exception as error:
        if not is_from_spark(error):
            raise
        hint = f"Set {_NANOSECONDS}, and pass a DataFrame that casts that column to a timestamp."
        cause = reduce(scrub_passwords, addresses, first_cause(error))
        fact = f"Spark cannot read {without_password(addresses[0])}: {cause}"
        raise BasketryError(fact, hint if "NANOS" in fact else "") from None


def is_spark_frame(data: Any) -> bool:
    """Say whether `data` is a DataFrame. In Spark Connect 3.5 it has no common base class."""
    return hasattr(type(data), "mapInArrow")


def _address(path: str | os.PathLike[str], *, is_remote: bool) -> str:
    """Return a path in Spark's form. One with no scheme is local, or else on the Connect server."""
    if re.match(r"\w{2,}:/", name := os.fspath(path)):
        return name
    if name == "-":
        raise BasketryError("Spark cannot read standard input.", "Give a file or a folder.")
    local = Path(name).expanduser().absolute()
    if local.exists():
        return "file:" + re.sub(r"[][{}*?\\]", r"\\\g<0>", local.as_posix())
    if is_remote:
        return name
    if not re.search(r"[*?[{]", name):
        raise BasketryError(f"There is no file {name!r}.", "Check the name and the folder.")
    return f"file:{local.as_posix()}"


def _open_files(
    cluster: Cluster, names: list[Any], addresses: list[str], request: Request, stack: ExitStack
) -> Input:
    session = cluster.session
    lines = session.read.text(addresses)
    files = [urlsplit(file) for file in sorted(cluster.act(lines.inputFiles, _STAGE))]
    paths = tuple(Path(unquote(file.path)) for file in files)
    if not paths:
        raise BasketryError(
            f"Spark finds no data in {without_password(addresses[0])}.",
            "It passes over empty files, and those whose names start with _ or a dot.",
        )
    own = tuple(p for p, file in zip(paths, files, strict=True) if file.scheme == "file")
    origin, kind = origin_of(names, paths), format_of(paths)
    if kind == "text":
        lines = lines.selectExpr(*LINE_COLUMNS)
        opener = Lines(origin._replace(is_text=True), request.options)
        n_lines = CHOOSING_ROWS + (request.options.skip_rows or 0)
        opener, recipe = _plan_on_executor(cluster, lines, n_lines, opener, request)
        return Input(cluster, lines, opener, recipe, frozenset(recipe.names), own)
    if kind != "parquet":
        raise not_readable(origin.name)
    timestamps = _timestamps_in(own[0]) if own else {}
    if any(dtype.time_unit == "ns" for dtype in timestamps.values()):
        # Spark refuses nanoseconds, which pandas writes, unless it may give them as numbers.
        stack.enter_context(_setting(cluster, _NANOSECONDS, "true"))
    frame = cluster.act(lambda: session.read.parquet(*addresses), _STAGE)
    if row_numbers := [n for n in frame.columns if re.fullmatch(r"__index_level_\d+__", n)]:
        frame = frame.drop(*row_numbers)
    origin = origin._replace(partitions=partition_columns(paths))
    return _open_frame(cluster, frame, origin, request, timestamps)._replace(paths=own)


def _timestamps_in(path: Path) -> dict[str, pl.Datetime]:
    """Return a Parquet file's timestamp columns. If it cannot be read, Spark will say why."""
    try:
        schema = pl.scan_parquet(path, glob=False).collect_schema()
    except (OSError, pl.exceptions.PolarsError):
        return {}
    return {name: dtype for name, dtype in schema.items() if isinstance(dtype, pl.Datetime)}


@contextmanager
def _setting(cluster: Cluster, name: str, value: str) -> Iterator[None]:
    settings = cluster.session.conf
    before = settings.get(name, None)
    settings.set(name, value)
    try:
        yield
    finally:
        settings.unset(name) if before is None else settings.set(name, before)


def _open_frame(
    cluster: Cluster,
    frame: "DataFrame",
    origin: Origin,
    request: Request,
    timestamps: dict[str, pl.Datetime] | None = None,
) -> Input:
    fields = list(_fields(frame.schema))
    names, options = distinct_names([name for name, _, _ in fields]), request.options
    # `mapInArrow` fails on a name with a dot in it, so the columns are renamed by position.
    frame = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    types = {name: kind for name, (_, _, kind) in zip(names, fields, strict=True)}
    paths = {name: path for name, (_, path, _) in zip(names, fields, strict=True)}
    _check_columns(with_names(options, names), [name for name, _, _ in fields], types)

    def selected(wanted: list[str]) -> tuple["DataFrame", Rows]:
        columns = (f"{paths[name]} AS d{place}" for place, name in enumerate(wanted))
        return frame.selectExpr(*columns), Rows(origin, wanted, timestamps or {})

    readable = [name for name in names if _READABLE.match(types[name])]
    if len(readable) == 1 and types[readable[0]].startswith("array"):
        # There is nothing to choose, so no row has to be computed twice.
        lists = pl.DataFrame(schema={readable[0]: pl.List(pl.String)})
        recipe = _plan(FrameSource(origin, lists), request, cluster.job, is_whole=False)
    else:
        n_rows = max(MOST_ROWS, min(CHOOSING_ROWS, _CHOOSING_CELLS // len(readable)))
        rows, opener = selected(readable)
        n_rows = MOST_ROWS if options.item and options.basket else n_rows
        _, recipe = _plan_on_executor(cluster, rows, n_rows, opener, request)
    recipe.names = names
    pooled = recipe.plan.pool.columns if recipe.plan.pool else ()
    rows, opener = selected(list(dict.fromkeys([*recipe.scanned, *pooled])))
    texts = frozenset(name for name in names if re.match(r"string|(var)?char|binary", types[name]))
    return Input(cluster, rows, opener, recipe, texts)


def _fields(record: Any, name: str = "", path: str = "") -> Iterator[tuple[str, str, str]]:
    """Yield the name, the SQL and the type of each column. A struct's fields are columns too."""
    for place, field in enumerate(record.fields):
        inner = f"{path}.`{field.name.replace('`', '``')}`" if path else f"c{place}"
        if field.dataType.typeName() == "struct":
            yield from _fields(field.dataType, f"{name}{field.name}.", inner)
        else:
            yield name + field.name, inner, field.dataType.simpleString()


def _check_columns(options: ReadOptions, labels: list[str], types: dict[str, str]) -> None:
    """Refuse a column of a type that cannot be read, if it is needed or may hold the items."""
    named = {options.item, options.quantity, *options.roles}
    has_readable = any(map(_READABLE.match, types.values()))
    for name, kind in types.items():
        if name in named and labels.count(name) > 1:
            raise BasketryError(f"Several columns are called {name!r}.", "Drop or rename the rest.")
        may_hold_items = kind.startswith("array<struct") and not options.item
        if not _READABLE.match(kind) and (name in named or may_hold_items or not has_readable):
            raise BasketryError(
                f"On Spark a column must hold plain values or arrays of them, and {name!r} is "
                f"{kind[:80]}.",
                "Explode it or drop it in Spark, and pass that DataFrame.",
            )


def _plan_on_executor(
    cluster: Cluster, frame: "DataFrame", n_rows: int, opener: Any, request: Request
) -> tuple[Any, Recipe]:
    """Have one task plan the reading from the first rows, so that no row reaches the driver."""
    work = partial(_plan_batches, opener, request, n_rows)
    planned = Parcels.of(cluster, frame.coalesce(1).limit(n_rows), work).collect(_STAGE)
    if not planned:
        raise no_rows(opener.origin.name)
    opener, recipe = pickle.loads(planned[0])
    return opener, recipe


def _plan_batches(
    opener: Rows | Lines, request: Request, most_rows: int, batches: Iterator[Any], job: Job
) -> Iterator[Parcel]:
    from pyspark import cloudpickle

    n_rows = 0

    def counted() -> Iterator[Any]:
        nonlocal n_rows
        for batch in batches:
            n_rows += len(batch)
            yield batch

    opener, source = opener.open_first(counted())
    if source is not None:
        is_whole = n_rows < most_rows and next(batches, None) is None
        # A plan holds closures, which plain pickle refuses.
        yield 0, cloudpickle.dumps((opener, _plan(source, request, job, is_whole=is_whole)))


def _plan(source: TableSource, request: Request, job: Job, *, is_whole: bool) -> Recipe:
    recipe = Recipe(source, request.options, request.purpose)
    if recipe.layout == "table":
        raise BasketryError(
            f"{source.origin.name} is read as a table of attributes, which Spark cannot do.",
            *("If it holds baskets, name the columns with ", use(basket=COLUMN, item=COLUMN), "."),
        )
    if recipe.plan.settle:
        scan = source.scan(recipe.scanned, None, job)
        if not scan.n_rows:
            raise no_rows(source.origin.name)
        settle(source, recipe, scan, job, is_whole=is_whole)
    return recipe
