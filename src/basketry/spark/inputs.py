"""Opening a DataFrame or files, with the reader's own rules for what their columns mean."""

import io
import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.messages import COLUMN, Message, mention, use
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import with_names
from basketry.reading.detection import find_layout
from basketry.reading.recipe import Recipe
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.files import format_of
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.head import read_head
from basketry.reading.sources.scan import Origin, TableSource
from basketry.spark.parcels import act
from basketry.spark.scanning import Reader, Top
from basketry.spark.session import first_cause, open_session, require_pyspark

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_SUPPORTED = {"layout", "basket", "item", "quantity", "exclude", "columns", "keep_case"}
_SUPPORTED |= {"separator", "item_separator", "header", "skip_rows"}
_LOCAL_HINT = "Do that step in Spark and pass the DataFrame, or mine on one machine."
_STAGE = "Opening the data on Spark"


class Input(NamedTuple):
    """Rows in Spark, with what an executor needs to read them."""

    frame: "DataFrame"
    reader: Reader
    layout: str


def check_reading(options: ReadOptions, items: str | None) -> ReadOptions:
    """Return the options that say how to read, and refuse by name those that Spark lacks."""
    reading = ReadOptions.sharing(options, threads=None, progress=None)
    if items is not None:
        if reading.item is not None:
            both = mention("item"), " for order lines or ", mention("items"), " for arrays"
            raise BasketryError(Message("Give ", *both, ", not both."))
        reading = reading.but(item=items, layout="lists")
    if refused := reading.given().keys() - _SUPPORTED:
        fact = Message(mention(min(refused)), " is not supported on Spark.")
        raise BasketryError(fact, _LOCAL_HINT)
    return reading


def open_input(
    data: Any, master: str | None, options: ReadOptions, stack: ExitStack, job: Job
) -> Input:
    """Open a DataFrame or paths. `stack` stops any session that had to be started."""
    require_pyspark()
    from pyspark.sql import DataFrame

    if isinstance(data, DataFrame):
        if master is not None:
            raise BasketryError("master is for paths: a DataFrame has its own session.")
        if data.isStreaming or not hasattr(data, "_jdf"):
            raise BasketryError("Streaming DataFrames and Spark Connect are not supported.")
        return _open_frame(data, Origin("a Spark DataFrame"), options, job)
    paths = list(data) if isinstance(data, list | tuple) else [data]
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise BasketryError(
            f"basketry.spark takes a Spark DataFrame or paths, got a {type(data).__name__}.",
            "For data in this process, use bk.mine_rules or bk.mine_itemsets.",
        )
    addresses = list(dict.fromkeys(map(_address, paths)))
    return _open_files(stack.enter_context(open_session(master)), addresses, options, job)


def _address(path: str | os.PathLike[str]) -> str:
    """Return a path as Spark takes it. One with no scheme is on the driver's file system."""
    if re.match(r"\w{2,}:/", name := os.fspath(path)):
        return name
    if name == "-":
        raise BasketryError("Spark cannot read standard input.", "Give a file or a folder.")
    local = Path(name).expanduser().absolute()
    if local.exists():
        return "file:" + re.sub(r"[][{}*?\\]", r"\\\g<0>", local.as_posix())
    if not re.search(r"[*?[{]", name):
        raise BasketryError(f"There is no file {name!r}.", "Check the name and the folder.")
    return f"file:{local.as_posix()}"


def _open_files(
    session: "SparkSession", addresses: list[str], options: ReadOptions, job: Job
) -> Input:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        lines = act(session, lambda: session.read.text(addresses), job, _STAGE)
        files = [urlsplit(file) for file in sorted(lines.inputFiles())]
        paths = [Path(unquote(file.path)) for file in files]
        if not paths:
            raise BasketryError(
                f"Spark finds no data in {addresses[0]}.",
                "It passes over empty files, and those whose names start with _ or a dot.",
            )
        name = paths[0].name if len(paths) == 1 else f"{len(paths)} files from {paths[0].name} on"
        own = tuple(path for path, file in zip(paths, files, strict=True) if file.scheme == "file")
        if (kind := format_of(paths)) == "text":
            return _open_text(lines, Origin(name, own, is_text=True), options, job)
        if kind != "parquet":
            raise BasketryError(
                f"On Spark a path must be Parquet or delimited text, and {name} is not.",
                "Load it as a DataFrame, or mine on one machine.",
            )
        frame = act(session, lambda: session.read.parquet(*addresses), job, _STAGE)
        return _open_frame(frame, Origin(name, own), options, job)
    except (Py4JJavaError, PySparkException) as error:
        raise BasketryError(f"Spark cannot read {addresses[0]}: {first_cause(error)}") from None


def _open_frame(frame: "DataFrame", origin: Origin, options: ReadOptions, job: Job) -> Input:
    from pyspark.sql.types import ArrayType

    options = with_names(options, frame.columns)
    for name in {options.item, options.quantity, *options.basket}:
        if frame.columns.count(name) > 1:
            raise BasketryError(f"Several columns are called {name!r}.", "Drop or rename the rest.")
    is_array = bool(options.item) and isinstance(frame.schema[options.item].dataType, ArrayType)
    if is_array or (options.item and options.basket and options.layout != "lists"):
        # The names settle it, so no row has to be computed twice or come to the driver.
        top = pl.DataFrame(schema=dict.fromkeys(frame.columns, pl.String))
        top = top.cast({options.item or "": pl.List(pl.String)} if is_array else {})
    else:
        top = pl.DataFrame(act(frame.sparkSession, frame.limit(MOST_ROWS).toArrow, job, _STAGE))
    reader, layout = _plan(FrameSource(origin, top), options)
    # `mapInArrow` stumbles over a name with a dot in it, so the columns travel by number.
    numbered = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    places = {name: place for place, name in enumerate(frame.columns)}
    return Input(numbered.select([f"c{places[name]}" for name in reader.wanted]), reader, layout)


def _open_text(lines: "DataFrame", origin: Origin, options: ReadOptions, job: Job) -> Input:
    lines = lines.selectExpr(
        "binary(value) AS line",
        "xxhash64(_metadata.file_path, _metadata.file_block_start) AS split",
        "_metadata.file_block_start = 0 AS is_top",
    )
    first = lines.where("is_top").limit((options.skip_rows or 0) + 2 * MOST_ROWS)
    rows = pl.DataFrame(act(lines.sparkSession, first.toArrow, job, _STAGE))
    sampled = rows.filter(pl.col("split") == pl.col("split").first())["line"].to_list()
    head = read_head(origin.name, io.BytesIO(b"\n".join([*sampled, b""])), options)
    top = Top(head._replace(rest=b""), sampled[: head.n_lines])
    grid = top.grid(origin.name, b"", options)
    grid.origin = grid.origin._replace(paths=origin.paths)
    reader, layout = _plan(grid, with_names(options, head.sample.names))
    return Input(lines, reader._replace(top=top), layout)


def _plan(grid: TableSource, options: ReadOptions) -> tuple[Reader, str]:
    layout = find_layout(grid.sample, options, grid.origin)
    if layout == "table":
        raise BasketryError(
            f"{grid.origin.name} is read as a table of attributes, and layout='table' is not "
            "supported on Spark.",
            *("If it holds baskets, name the columns with ", use(basket=COLUMN, item=COLUMN), "."),
        )
    recipe, sample = Recipe(grid, options, "items"), grid.sample
    if recipe.plan.settle:
        recipe.settle(sample.columns(recipe.plan.columns), sample.columns, is_whole=False)
    return Reader(grid.origin, recipe.plan, options), layout
