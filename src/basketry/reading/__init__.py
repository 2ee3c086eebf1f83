"""Baskets from files and from Python objects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Literal

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.model.baskets import Baskets
from basketry.progress import Progress
from basketry.reading.assembly import assemble
from basketry.reading.options import Expression, Options, Pattern, check_options
from basketry.reading.sources.opening import open_source


def read(
    source: Any,
    *,
    layout: str | None = None,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | Literal[False] | None = None,
    weight: str | None = None,
    exclude: Pattern | Iterable[Pattern] | None = None,
    where: Expression | Sequence[Expression] | None = None,
    derive: Expression | Sequence[Expression] | Mapping[str, Expression] | None = None,
    columns: str | Sequence[str] | None = None,
    bins: int | str | Sequence[str] | Mapping[str, int | Sequence[float]] | None = None,
    price: str | None = None,
    category: str | None = None,
    catalog: Any = None,
    level: str | None = None,
    context: str | Sequence[str] | None = None,
    keep_case: bool = False,
    separator: str | None = None,
    item_separator: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Baskets:
    """Read baskets from a file, several files, a DataFrame, a matrix or a list of lists.

    The layout and the columns are told from the data, and `.audit` says what was picked. Where the
    data leaves it open, the error lists the choices.

    >>> read([["tea", "jam"], ["tea"]]).items
    ['tea', 'jam']

    layout: "long" (order lines), "lines" (a basket a line), "lists" (a list in each cell),
        "onehot" (a column for each item) or "table" (attributes, as `column=value`).
    basket, item: The column or columns that name the basket, and the one that holds the items.
    quantity: A line with 0 or less here is no purchase. False takes every line.
    weight: The column that says how many baskets a row stands for.
    exclude: Items to leave out: names, patterns such as "gift*", or compiled regular expressions.
    where: A condition that rows must meet, in SQL or as a Polars expression.
    derive: Items to add to a table, such as "busy: hires >= 300".
    columns: The columns to use, or the names for the columns of a matrix.
    bins: How to cut a table's numbers: 4 quantile ranges, or for example {"age": [30, 50]}.
    price, category: Columns of the order lines, or of the catalogue, to keep for each item.
    catalog: A file or frame with a row for each item, which gives its name and its categories.
    level: The column of categories to mine in place of the items.
    context: Columns to keep for each basket, such as the store or the date.
    keep_case: Tell the names in a text file or a workbook apart by letter case.
    separator, item_separator: What parts the cells of a line, and the items in a cell.
    header, skip_rows: Whether the first line names the columns, and how many lines come before it.
    encoding: The encoding of text that is not UTF-8.
    sheet: The name of a workbook's sheet, its number from 1, or "all".
    """
    given = {name: value for name, value in locals().items() if name in Options.__annotations__}
    options = check_options(**given)
    with start_job(threads, progress) as job:
        return _read(source, options, job)


def as_baskets(source: Any, job: Job) -> Baskets:
    """Return `source` if it is baskets already, or else read it with no options."""
    return _read(source, Options(), job)


def _read(source: Any, options: Options, job: Job) -> Baskets:
    if isinstance(source, Baskets):
        if options.catalog is not None or options.where or options != Options():
            raise BasketryError(
                "These baskets are read already.", "Give the options with their source."
            )
        return source
    try:
        with ExitStack() as stack:
            grid = open_source(source, options, stack)
            work = partial(assemble, grid, options, job)
            # Inside a task, the job's other steps run on that one thread.
            return job.run(work, "Reading") if grid.is_small else work()
    except OSError as error:
        raise BasketryError(
            f"{error.filename or 'The input'} cannot be read: {error.strerror or error}."
        ) from None
    except (pl.exceptions.PolarsError, UnicodeEncodeError) as error:
        name = source if isinstance(source, str | os.PathLike) else "The input"
        raise BasketryError(
            f"{name} cannot be read: {str(error).strip().splitlines()[0]}"
        ) from error
