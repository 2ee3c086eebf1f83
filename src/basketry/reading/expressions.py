"""The conditions of `where` and `derive`, which Polars parses as SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from basketry.errors import BasketryError, cause_of
from basketry.options.inputs import Expression
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import merge_spellings
from basketry.reading.column_names import find_column
from basketry.reading.columns import Column, encode
from basketry.reading.dates import holds_dates, is_clock, parse_times
from basketry.reading.sources.scan import Scan
from basketry.reading.values import parse_numbers, without_missing

_SYNTAX = (
    "Put text in single quotes, and a column's name in double quotes if it has spaces or dots."
)


class Formula:
    """An expression over the columns of a row."""

    def __init__(
        self, expression: Expression, names: Sequence[str], option: str, options: ReadOptions
    ) -> None:
        self.text, self._date_order = str(expression), options.date_order
        self._spellings: Mapping[str, Mapping[str, str]] | None = None
        self._title = f"{option} ({expression})"
        try:
            self._expr = (
                expression if isinstance(expression, pl.Expr) else pl.sql_expr(str(expression))
            )
        except pl.exceptions.PolarsError as error:
            raise BasketryError(
                f"{self._title} cannot be read: {cause_of(error)}.", _SYNTAX
            ) from None
        try:
            self._columns = {
                root: find_column(root, names) for root in self._expr.meta.root_names()
            }
        except BasketryError as error:
            raise BasketryError(f"In {self._title}: {error}", _SYNTAX) from None

    @property
    def columns(self) -> list[str]:
        """The columns that it reads."""
        return list(self._columns.values())

    def read_in_parts(self, spellings: Mapping[str, Mapping[str, str]]) -> None:
        """Prepare to evaluate an input part by part, with the spellings that the whole merges."""
        self._spellings = spellings

    def evaluate(self, columns: Mapping[str, Column], n_rows: int, *, folds: bool) -> pl.Series:
        """Return the value for each row.

        Text is first read as the numbers or dates that it spells, and as plain text if that fails.
        """
        used = {root: columns[name] for root, name in self._columns.items()}
        if self._spellings is not None:
            folds = False
            for root, name in self._columns.items():
                if merged := self._spellings.get(name):
                    used[root] = used[root].holding(used[root].values.replace(merged))
        text = {root: _as_text(column, folds) for root, column in used.items()}
        if "null" in self.text.lower():
            text = {root: each.holding(without_missing(each.values)) for root, each in text.items()}
        typed = {root: _as_typed(column, self._date_order) for root, column in text.items()}
        # Polars does not compare a date with a text such as '2024-01-31', so dates go as such text.
        iso = {
            root: column.holding(column.values.dt.to_string(_iso_format(column.values)))
            for root, column in typed.items()
            if column.values.dtype in (pl.Date, pl.Datetime)
        }
        errors = []
        for attempt in (typed, typed | iso, text | iso):
            frame = pl.DataFrame({root: column.cells() for root, column in attempt.items()})
            try:
                result = frame.select(self._expr).to_series()
            except pl.exceptions.PolarsError as error:
                errors.append(error)
            else:
                self._check_parts(frame.schema)
                return result if len(result) == n_rows else result.new_from_index(0, n_rows)
        hints = [_odd_value(self._columns[root], column) for root, column in typed.items()]
        raise BasketryError(
            f"{self._title} cannot be worked out: {cause_of(errors[0])}.",
            next(filter(None, hints), _SYNTAX),
        )

    def test(self, columns: Mapping[str, Column], n_rows: int, *, folds: bool) -> pl.Series:
        """Return whether each row meets the condition."""
        result = self.evaluate(columns, n_rows, folds=folds)
        if result.dtype != pl.Boolean:
            raise BasketryError(f"{self._title} must be true or false, got {result.dtype}.")
        return result.fill_null(False)

    def _check_parts(self, schema: pl.Schema) -> None:
        is_in_parts = self._spellings is not None and self._columns
        if is_in_parts and not self._expr.meta.is_row_separable(schema=schema):
            raise BasketryError(
                f"{self._title} compares rows with one another, and Spark reads them in parts.",
                "Filter the rows in Spark, and pass that DataFrame.",
            )


def parse_definitions(options: ReadOptions, names: Sequence[str]) -> dict[str, Formula]:
    """Return the formula of each derived column, which may use those before it."""
    formulas: dict[str, Formula] = {}
    for name, expression in options.derive:
        formulas[name] = Formula(expression, [*names, *formulas], "derive", options)
    return formulas


def with_derived(scan: Scan, formulas: Mapping[str, Formula], *, folds: bool) -> Scan:
    """Return the scan with a column for each formula."""
    columns = dict(scan.columns)
    for name, formula in formulas.items():
        columns[name] = encode(formula.evaluate(columns, scan.n_rows, folds=folds))
    return replace(scan, columns=columns)


def _as_text(column: Column, folds: bool) -> Column:
    values = column.values
    if folds and values.dtype == pl.String:
        values = merge_spellings(values, column.counts(), keep_case=False)
    return column.holding(values.fill_nan(None) if values.dtype.is_float() else values)


def _as_typed(column: Column, date_order: str | None) -> Column:
    if column.values.dtype != pl.String:
        return column
    values = without_missing(column.values)
    if (n_missing := values.null_count()) == len(values):
        return column
    if (numbers := parse_numbers(values)).null_count() == n_missing:
        whole = numbers.cast(pl.Int64, strict=False)
        return column.holding(whole if whole.eq_missing(numbers).all() else numbers)
    if (words := values.str.to_lowercase()).is_in(["true", "false"]).all():
        return column.holding(words == "true")
    return column.holding(_as_dates(values, date_order)) if holds_dates(values) else column


def _as_dates(values: pl.Series, date_order: str | None) -> pl.Series:
    if is_clock(values.drop_nulls()[0]):
        return values.str.replace("^([0-9]:)", "0$1")
    moments, _ = parse_times(values, date_order)
    return moments.dt.date() if moments.dt.truncate("1d").equals(moments) else moments


def _iso_format(dates: pl.Series) -> str:
    return "%F" if dates.dtype == pl.Date else "%F %T"


def _odd_value(name: str, column: Column) -> str | None:
    """Name the cell that prevents a column from being read as numbers."""
    values = without_missing(column.values)
    if values.dtype != pl.String or (numbers := parse_numbers(values)).is_null().all():
        return None
    odd = values.filter(numbers.is_null()).drop_nulls()
    return f"Column {name!r} is text, since it holds {odd[0]!r}."
