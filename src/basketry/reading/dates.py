"""Dates and times as people write them."""

import re
from itertools import combinations
from typing import get_args

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Longs
from basketry.messages import one_of, use
from basketry.options.reading import DateOrder
from basketry.reading.columns import Column, encode

DATE_ORDERS: tuple[str, ...] = get_args(DateOrder)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*"
_NUMBER = r"([0-9]{4}|[0-9]{1,2})"
_ORDINAL = r"(?:st|nd|rd|th)?"
_GAP = r"[-/.,\s]{0,3}"
#: Each way to write a day has three groups.
_DAYS = (
    rf"{_NUMBER}[-/.年] ?([0-9]{{1,2}})[-/.月] ?{_NUMBER}[.日]?",
    rf"{_NUMBER}{_ORDINAL}(?: of)?{_GAP}{_MONTH}{_GAP}{_NUMBER}\.?",
    rf"{_MONTH}{_GAP}([0-9]{{1,2}}){_ORDINAL}[-/.,\s]{{1,3}}{_NUMBER}\.?",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]{1,3})?"
_HOUR = r"(?:(?:t|[\s,]{1,3}(?:at )?)(?P<hour>[0-9]{1,2}) ?(?:(?P<half>[ap])m)?)?"
# A moment is read in two parts, before and after its first colon. However many moments there
# are, each part has few distinct values.
_TO_COLON = rf"^{_WEEKDAY}(?:{'|'.join(_DAYS)}){_HOUR}$"
_FROM_COLON = r"^([0-5][0-9])(?::([0-5][0-9]))?[0-9.,]*\s?(?:([ap])\.?m\b)?"
_MOMENT = re.compile(_TO_COLON, re.IGNORECASE)
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")
_ISO_FORMATS = {10: "%F", 16: "%F %R", 19: "%F %T"}
_CLOCK_FORMATS = {5: "%R", 8: "%T"}
_LAST_SHORT_YEAR = 68
_SERIAL_OF_1970 = 25_569
_MOMENTS = pl.Datetime("us")


def is_date(cell: str) -> bool:
    """Say whether a cell is written as a date, with or without its time.

    >>> is_date("March 4th, 2025"), is_date("31.01.25 9:30"), is_date("22.1")
    (True, True, False)
    """
    return bool(_MOMENT.match(cell.partition(":")[0]))


def is_clock(cell: str) -> bool:
    """Say whether a cell is written as a time of day alone."""
    return bool(_CLOCK.match(cell))


def holds_dates(values: pl.Series) -> bool:
    """Say whether nearly all the first values of a series are dates or times."""
    if values.dtype != pl.String:
        return values.dtype.is_temporal()
    cells = values[:100].drop_nulls()[:20].to_list()
    return bool(cells) and sum(is_date(cell) or is_clock(cell) for cell in cells) >= 0.9 * len(
        cells
    )


def without_clock(text: pl.Series) -> pl.Series:
    """Cut the time of day off each text that has one."""
    return text.str.replace(r"(?:^|[Tt ])[0-9]{1,2}:[0-9]{2}.*", "")


def parse_dates(values: pl.Series, order: str | None = None) -> tuple[pl.Series, str | None]:
    """Do what `parse_times` does, and drop the time of day."""
    moments, order = parse_times(values, order)
    return moments.dt.date(), order


def parse_times(values: pl.Series, order: str | None = None) -> tuple[pl.Series, str | None]:
    """Return each moment as the local clock showed it, and the order of day, month and year.

    One value that fits only one order settles it for the rest. If none does, `order` must.

    >>> moments, order = parse_times(pl.Series(["01/02/2025", "13.2.25 9:30 pm"]))
    >>> moments.dt.to_string("%F %R").to_list(), order
    (['2025-02-01 00:00', '2025-02-13 21:30'], 'dmy')
    """
    if values.dtype == pl.Date:
        return values.cast(_MOMENTS), order
    if values.dtype == pl.Datetime:
        return values.dt.replace_time_zone(None).cast(_MOMENTS), order
    text = values.cast(pl.String)
    if (moments := _parse_iso(text)) is not None:
        return moments, order
    heads, tails = _cut_at_colon(text.str.strip_suffix(".0") if values.dtype.is_float() else text)
    readings = _read_every_way(heads.values)
    chosen, order = _settle_order(readings, heads, values, order)
    clock = _since_midnight(readings.select("hour", "half"), heads, tails)
    days = readings[chosen].cast(_MOMENTS).gather(heads.codes)
    return (days + clock.fill_null(strategy="zero")).rename(values.name), order


def find_telling_dates(text: pl.Series) -> Longs:
    """Return the places of a few texts that bear on how `parse_times` reads all the others."""
    heads, tails = _cut_at_colon(text)
    readings = _read_every_way(heads.values)
    misfits = [pl.col(name).is_null() for name in DATE_ORDERS]
    signs = [*misfits, pl.all_horizontal(misfits)]
    signs += [pl.col(first) != pl.col(second) for first, second in combinations(DATE_ORDERS, 2)]
    flags = [heads.flags(readings.select(sign).to_series()) for sign in signs]
    clock = _since_midnight(readings.select("hour", "half"), heads, tails)
    flags.append(clock.to_physical().fill_null(0).to_numpy() > 0)
    return np.concatenate([np.flatnonzero(each)[:1] for each in flags])


def parse_serials(values: pl.Series) -> pl.Series | None:
    """Read a spreadsheet's numbers for days, if all the values are such numbers for 1982 to 2064.

    >>> str(parse_serials(pl.Series(["45717.75"]))[0])
    '2025-03-01 18:00:00'
    """
    days = values.cast(pl.String).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if days.null_count() > values.null_count() or not days.is_between(30_000, 60_000).all():
        return None
    seconds = ((days - _SERIAL_OF_1970) * 86_400).round().cast(pl.Int64)
    return (seconds * 1_000_000).cast(_MOMENTS)


def parse_clocks(values: pl.Series) -> pl.Series:
    """Return each time of day as the time since midnight. Anything else becomes null."""
    text = values.cast(pl.String)
    if form := _CLOCK_FORMATS.get(len(str(text[:50].drop_nulls().first()))):
        clocks = text.str.to_time(form, strict=False, cache=False)
        if clocks.null_count() == text.null_count():
            return (clocks.to_physical() // 1_000).cast(pl.Duration("us"))
    heads, tails = _cut_at_colon(text)
    hours = heads.values.cast(pl.Int64, strict=False)
    return _since_midnight(pl.DataFrame({"hour": hours, "half": None}), heads, tails)


def _parse_iso(text: pl.Series) -> pl.Series | None:
    """Read the usual spelling of programs quickly, or give up."""
    first = text[:50].drop_nulls().first()
    if not isinstance(first, str) or first[4:5] != "-" or len(first) not in _ISO_FORMATS:
        return None
    form = _ISO_FORMATS[len(first)].replace(" ", "T" if "T" in first else " ")
    moments = text.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    return moments if moments.null_count() == text.null_count() else None


def _cut_at_colon(text: pl.Series) -> tuple[Column, Column]:
    heads, tails = map(encode, text.str.splitn(":", 2).struct.unnest())
    return heads.holding(heads.values.str.strip_chars().str.to_lowercase()), tails


def _read_every_way(heads: pl.Series) -> pl.DataFrame:
    """Return the hour, and a day for each order. A spelling that shows its order fits them all."""
    # Digits alone, or parted by spaces, are a date only where one is expected.
    heads = heads.str.replace(r"^(\d{4})(\d\d)(\d\d)\b", "$1-$2-$3")
    heads = heads.str.replace(r"^(\d+)[ ,]+(\d+)[ ,]+(\d+)", "$1-$2-$3")
    groups = heads.str.extract_groups(_TO_COLON).struct.unnest()
    first, second, third = (
        pl.coalesce(groups.columns[place : 3 * len(_DAYS) : 3]) for place in range(3)
    )
    shown = (
        pl.when(first.str.len_bytes() == 4)
        .then("ymd")
        .when(first.is_in(_MONTHS))
        .then("mdy")
        .when(second.is_in(_MONTHS))
        .then("dmy")
    )
    # Only with hyphens is a short year commonly put first.
    is_short_year_first = pl.lit(heads).str.contains(r"^\d\d-\d\d-\d\d\b")
    return groups.with_columns(
        dmy=_as_date(third, second, first),
        mdy=_as_date(third, first, second),
        ymd=_as_date(first, second, third),
    ).select(
        pl.col("hour").cast(pl.Int64),
        "half",
        dmy=pl.coalesce(shown, "dmy"),
        mdy=pl.coalesce(shown, "mdy"),
        ymd=pl.coalesce(shown, pl.when(is_short_year_first).then("ymd")),
    )


def _as_date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    number = year.cast(pl.Int32, strict=False)
    century = pl.when(number > _LAST_SHORT_YEAR).then(1900).otherwise(2000)
    digits = year.str.len_bytes()
    full_year = pl.when(digits == 4).then(number).when(digits == 2).then(century + number)
    month = month.replace(_MONTHS, [str(n) for n in range(1, 13)])
    return pl.concat_str(full_year, month, day, separator="-").str.to_date("%Y-%m-%d", strict=False)


def _settle_order(
    readings: pl.DataFrame, heads: Column, values: pl.Series, order: str | None
) -> tuple[str, str | None]:
    """Return the reading that fits every value, and the order if the values or the user tell it."""

    def example(is_odd: pl.Series) -> str:
        return repr(values[int(heads.flags(is_odd).argmax())])

    misfits = {name: heads.values.is_not_null() & readings[name].is_null() for name in DATE_ORDERS}
    if (is_unread := misfits["dmy"] & misfits["mdy"] & misfits["ymd"]).any():
        raise BasketryError(
            f"{values.name} must hold dates, got {example(is_unread)}.",
            "Dates such as 2025-01-31, 31/01/2025, 1/31/25 9:30 and 31 Jan 2025 can be read.",
        )
    fitting = [name for name in DATE_ORDERS if not misfits[name].any()]
    if order in fitting:
        return order, order
    if order or not fitting:
        tried = [order] if order else DATE_ORDERS[:2]
        listed = " and ".join(f"{example(misfits[name])} cannot be {name}" for name in tried)
        raise BasketryError(
            f"The dates of {values.name} do not fit one order of day, month and year: {listed}.",
            "Write them all in the same order.",
        )
    first = readings[fitting[0]]
    for other in fitting[1:]:
        if (differs := first != readings[other]).any():
            head = int(heads.codes[heads.flags(differs).argmax()])
            raise BasketryError(
                f"The order of day and month in {values.name} is ambiguous: "
                f"{example(differs)} could be {first[head]} or {readings[other][head]}.",
                "Say which with ",
                one_of(use(date_order=name) for name in (fitting[0], other)),
                ".",
            )
    return fitting[0], fitting[0] if len(fitting) == 1 else None


def _since_midnight(hours: pl.DataFrame, heads: Column, tails: Column) -> pl.Series:
    """Put together the `hour` and `half` of the day before each colon, and what comes after it."""
    rest = tails.values.str.to_lowercase().str.extract_groups(_FROM_COLON).struct.unnest()
    minutes, seconds = (rest[group].cast(pl.Int64).fill_null(0) for group in "12")
    # The hours that "am" and "pm" add to an hour of 0 to 11.
    halves = (hours["half"].cast(pl.String), rest["3"])
    before, after = (12 * (half == "p").cast(pl.Int64) for half in halves)
    added = before.gather(heads.codes).fill_null(after.gather(tails.codes))
    hour = hours["hour"].gather(heads.codes)
    hour = (hour % 12 + added).fill_null(hour)
    total = 3600 * hour + (60 * minutes + seconds).gather(tails.codes)
    return (total * 1_000_000).cast(pl.Duration("us"))
