"""Sorting baskets into the groups that are to be compared."""

from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError, UnknownColumnError
from basketry.kernels.arrays import Ints, Longs
from basketry.messages import COLUMN, DATE, FILE, Message, mention, one_of, use
from basketry.model.baskets import Baskets
from basketry.options.analysis import Grouping
from basketry.reading.cleaning import fold_names
from basketry.reading.column_names import find_column
from basketry.reading.columns import Column, encode
from basketry.reading.dates import parse_clocks, parse_dates, parse_times
from basketry.reading.privacy import names_customers
from basketry.reading.values import without_missing
from basketry.reading.vocabulary import role_of, visit_rank

MAX_GROUPS = 10_000
MISSING_GROUP = "(missing)"

#: For each period, the date format of a group's name, and that of its sort key.
_PERIODS = {
    "hour": ("%H:00", "%H"),
    "day": ("%F", "%F"),
    "weekday": ("%a", "%u"),
    "week": ("%G-W%V", "%G-%V"),
    "month": ("%Y-%m", "%Y-%m"),
    "month_of_year": ("%b", "%m"),
    "quarter": ("%Y-Q%q", "%Y-%q"),
    "year": ("%Y", "%Y"),
}


class Groups(NamedTuple):
    """The group of each row, as a position in `names`, and the baskets in each group."""

    of_row: Ints
    names: list[str]
    sizes: Longs
    #: What the groups are of, such as "weekday of Date".
    title: str
    column: str


def read_for(
    grouping: Grouping, read: Callable[[str], Baskets], *, only_once: bool = False
) -> tuple[Baskets, Grouping]:
    """Read the baskets with the column to group by, and return them with the grouping.

    If `by` is a period such as "weekday", `read` is called again with the column of dates.
    """
    try:
        return read(grouping.by), grouping
    except UnknownColumnError as error:
        dated = _by_date(grouping, error)
    if only_once:
        raise BasketryError(
            f"There is no column {grouping.by!r}, and this input cannot be read a second time.",
            *("Give ", use(by=dated.by, period=dated.period), "."),
        )
    return read(dated.by), dated


def form_groups(baskets: Baskets, grouping: Grouping) -> Groups:
    """Sort the baskets into two groups or more. Those with no value form one of their own."""
    columns = _columns_of(baskets, grouping)
    try:
        name = find_column(grouping.by, list(columns), " in the context of these baskets")
    except UnknownColumnError as error:
        if grouping.by.lower() in _PERIODS and columns:
            return form_groups(baskets, _by_date(grouping, error))
        if baskets.context is not None:
            raise
        raise BasketryError(
            f"These baskets were read without the column {grouping.by!r}.",
            *("Keep it with ", use(context=grouping.by), "."),
        ) from None
    if _identifies_customers(columns[name].rename(name), baskets):
        raise BasketryError(
            f"{name!r} names the customers, and no test can compare groups of one customer each.",
            *("Compare by a column that describes them, from ", use(customers=FILE), ". "),
            *(
                "To treat it as any other column, and show its ids, give ",
                use(customer="none"),
                ".",
            ),
        )
    column, title = _distinct_values(columns[name]), name
    if grouping.period or grouping.split is not None:
        names, keys = _name_days(grouping, without_missing(column.values).rename(repr(name)))
        title = f"{grouping.period} of {name}" if grouping.period else name
    else:
        names, keys = column.values.cast(pl.String), _natural_order(column.values)
    return _as_groups(column.holding(names).ordered(keys), baskets, title, name)


def _identifies_customers(column: pl.Series, baskets: Baskets) -> bool:
    """Say whether a column is the customer, or another id for the customer, such as an email."""
    if column.name in baskets.audit.columns.get("customer", ()):
        return True
    if baskets.customers is None or not names_customers(column.name, baskets.audit):
        return False
    # A column called "Customer" may instead hold a few kinds of customer.
    return bool(2 * column.n_unique() > baskets.customers.max() + 1)


def _columns_of(baskets: Baskets, grouping: Grouping) -> dict[str, pl.Series]:
    """Return the context, and the times under the names of the columns that they were read from."""
    context = {} if baskets.context is None else baskets.context.to_dict()
    if baskets.times is None or baskets.times.dtype.is_integer():
        return context
    times = dict.fromkeys(baskets.audit.columns.get("time", ()), baskets.times)
    # The day and the clock may be two columns, which the times have put together.
    return context | times if grouping.period == "hour" else times | context


def _by_date(grouping: Grouping, error: UnknownColumnError) -> Grouping:
    """Read a `by` that names no column, such as "weekday", as a period of the date column."""
    period = grouping.by.lower()
    if error.name != grouping.by or period not in _PERIODS or grouping.period or grouping.split:
        raise error
    dated = [name for name in error.names if role_of(name) == "date"]
    dated = [name for name in dated if name.lower() != "time"] or dated
    if len(dated) != 1:
        ranks = {name: visit_rank("time", name) for name in error.names}
        best = min((rank for rank in ranks.values() if rank is not None), default=-1)
        dated = [name for name, rank in ranks.items() if rank == best]
    if len(dated) != 1:
        hint = f"For the {period} of a column of dates, give ", use(by=COLUMN, period=period), "."
        raise BasketryError(error.message, *hint) from None
    return grouping.but(by=dated[0], period=period)


def _name_days(grouping: Grouping, values: pl.Series) -> tuple[pl.Series, pl.Series]:
    if grouping.period == "hour" and (clocks := parse_clocks(values)).count() == values.count():
        values = clocks + datetime(2000, 1, 1)
    moments, order = parse_times(values, grouping.date_order)
    if grouping.period:
        name, key = _PERIODS[grouping.period]
        return moments.dt.strftime(name), moments.dt.strftime(key)
    first_day = _split_day(grouping.split, order)
    is_later = moments.dt.date() >= first_day
    names = {False: f"before {first_day}", True: f"from {first_day}"}
    return is_later.replace_strict(names, default=None), is_later.cast(pl.Int8)


def _distinct_values(cells: pl.Series) -> Column:
    """Give a code to each distinct value, ignoring the letter case and the padding of text."""
    if cells.dtype.is_nested():
        raise BasketryError(f"A basket must have one value of {cells.name!r}, got {cells.dtype}.")
    column = encode(cells.fill_nan(None) if cells.dtype.is_float() else cells)
    if column.values.dtype == pl.String:
        names = fold_names(column.values, column.counts())
        column = column.holding(names.replace(MISSING_GROUP, None))
    column = column.ordered()
    is_used = column.counts() > 0
    return column.recode((np.cumsum(is_used) - 1).astype(np.uint32), column.values.filter(is_used))


def _split_day(split: object, order: str | None) -> date:
    text = str(split).removesuffix("00:00:00").removesuffix("T")
    if ":" in text:
        raise BasketryError(
            Message(mention("split"), f" must be a day with no time, got {text!r}.")
        )
    day: date = parse_dates(pl.Series("split", [text]), order)[0][0]
    return day


def _natural_order(values: pl.Series) -> pl.Series:
    """Return keys that put "Store 2" before "Store 10"."""
    if values.dtype != pl.String:
        return values
    padded = values.str.replace_all(r"(\d+)", "0" * 12 + "$1").str.replace_all(r"0*(\d{12})", "$1")
    return padded.str.to_lowercase() + "\0" + values


def _as_groups(column: Column, baskets: Baskets, title: str, source: str) -> Groups:
    named = column.values.drop_nulls()
    if len(named) < 2:
        fact = f"every basket is in {named[0]!r}" if len(named) else "no basket has a value"
        raise BasketryError(
            f"There is nothing to compare by {title}: {fact}.", "It takes two groups or more."
        )
    if len(named) > MAX_GROUPS:
        raise BasketryError(
            f"The limit is {MAX_GROUPS:,} groups, and {title} gives {len(named):,}.",
            *("For dates, give ", one_of([use(period="month"), use(split=DATE)]), "."),
        )
    of_row = column.codes.astype(np.int32)
    sizes = np.bincount(of_row, baskets.weights).astype(np.int64)
    return Groups(of_row, column.values.fill_null(MISSING_GROUP).to_list(), sizes, title, source)
