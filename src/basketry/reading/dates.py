"""Dates as people write them."""

import polars as pl

from basketry.errors import BasketryError

DATE_ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"({'|'.join(_MONTHS)})[a-z]*"
_TIME = r"(?:t|[\s,]+(?:at\s+)?)\d{1,2}(?::\d\d|\s*[ap]m\b).*$"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]+"
_PART = r"(\d{1,4}|[a-z]{3})"
_PARTS = rf"^{_PART}[-/.,\s]+{_PART}[-/.,\s]+{_PART}\.?$"
_LAST_SHORT_YEAR = 68


def parse_dates(values: pl.Series, order: str | None = None) -> tuple[pl.Series, str | None]:
    """Return the day of each value as it is written, and the order that numeric dates are in.

    One value that fits only one order settles it for the rest. If none does, `order` must.

    >>> days, order = parse_dates(pl.Series(["01/02/2025", "13.2.25 9:30", "March 4th, 2025"]))
    >>> days.cast(pl.String).to_list(), order
    (['2025-02-01', '2025-02-13', '2025-03-04'], 'dmy')
    """
    if values.dtype in (pl.Date, pl.Datetime):
        return values.dt.date(), order
    text = values.cast(pl.String)
    readings = _read_every_way(text.str.strip_suffix(".0") if values.dtype.is_float() else text)
    is_given = values.is_not_null()
    is_unread = is_given & readings.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if is_unread.any():
        raise BasketryError(
            f"{values.name} must hold dates, got {values.filter(is_unread)[0]!r}.",
            "Dates such as 2025-01-31, 31/01/2025, 1/31/25 9:30 and 31 Jan 2025 can be read.",
        )
    whole = [name for name in DATE_ORDERS if readings[name].null_count() == values.null_count()]
    if order in whole:
        return readings[order], order
    if order or not whole:
        misfits = {
            name: values.filter(is_given & readings[name].is_null())[0]
            for name in ([order] if order else DATE_ORDERS[:2])
        }
        listed = " and ".join(f"{value!r} cannot be {name}" for name, value in misfits.items())
        raise BasketryError(
            f"The dates of {values.name} do not fit one order of day, month and year: {listed}.",
            "Write them all in the same order.",
        )
    first = readings[whole[0]]
    for other in whole[1:]:
        if (row := (first != readings[other]).arg_true().first()) is not None:
            assert isinstance(row, int)
            raise BasketryError(
                f"The order of day and month in {values.name} is ambiguous: "
                f"{values[row]!r} could be {first[row]} or {readings[other][row]}.",
                f"Say which with date_order={whole[0]!r} or date_order={other!r}.",
            )
    return first, whole[0] if len(whole) == 1 else None


def _read_every_way(text: pl.Series) -> pl.DataFrame:
    """Return a column of dates for each order. A spelling that shows its order fits them all."""
    tidy = (
        pl.first()
        .str.strip_chars()
        .str.to_lowercase()
        .str.replace(_WEEKDAY, "")
        .str.replace(_TIME, "")
        .str.replace(r"(\d)(?:st|nd|rd|th)\b(?: of)?", "$1")
        .str.replace(_MONTH_NAME, " $1 ")
        .str.strip_chars()
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    )
    parts = text.to_frame().select(tidy.alias("text"))
    parts = parts.with_columns(pl.col("text").str.extract_groups(_PARTS).struct.unnest())
    first, second, third = pl.col("1"), pl.col("2"), pl.col("3")
    parts = parts.with_columns(
        dmy=_as_date(third, second, first),
        mdy=_as_date(third, first, second),
        ymd=_as_date(first, second, third),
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
    is_short_year_first = pl.col("text").str.contains(r"^\d\d-\d\d-\d\d$")
    return parts.select(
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
