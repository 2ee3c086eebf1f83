"""What kind of column of a table this is, told from all its values."""

from functools import cached_property

import polars as pl

from basketry.reading.columns import Column
from basketry.reading.dates import holds_dates
from basketry.reading.values import parse_numbers, without_missing
from basketry.reading.vocabulary import is_id_name, role_of

FEW_VALUES = 12
_FEW_ROWS = 8
_LONG_TEXT = 50


class Attribute:
    """One column of a table."""

    def __init__(self, name: str, column: Column) -> None:
        self.name = name
        #: How many rows hold each of `values`, which are null where missing or in no row.
        self.rows = column.counts()
        self.values = without_missing(column.values).set(pl.Series(self.rows == 0), None)
        self._filled = self.values.drop_nulls()
        self._n_filled = self._n_rows_with(self.values.is_not_null())

    @cached_property
    def numbers(self) -> pl.Series | None:
        """The values as numbers, if nearly all cells are, and none is a code such as 007."""
        values, enough = self.values, max(1, 0.8 * self._n_filled)
        if values.dtype != pl.String:
            return parse_numbers(values) if values.dtype.is_numeric() else None
        if self._n_rows_with(values.str.contains("^[^A-Za-z]")) < enough:
            return None
        numbers = parse_numbers(values)
        is_numeric = self._n_rows_with(numbers.is_not_null()) >= enough
        return numbers if is_numeric and not values.str.contains("^0[0-9]").any() else None

    def is_order_number(self) -> bool:
        """Say whether the values repeat as the keys of order lines do."""
        if self._n_distinct <= FEW_VALUES or self._is_unique or self.values.dtype.is_float():
            return False
        role, repeats = role_of(self.name), 1.5 < self._n_filled / self._n_distinct < 100
        if role == "basket" or (repeats and is_id_name(self.name) and role != "item"):
            return True
        if role or not repeats:
            return False
        # Orders are numbered nearly without a gap, and measures seldom are.
        digits = self._filled.cast(pl.String).str.extract("^[A-Za-z_#-]*([0-9]{1,18})$")
        if digits.has_nulls():
            return False
        serials = digits.cast(pl.Int64).unique().sort()
        is_large = len(serials) > 1000 or serials[0] >= 10_000
        return bool(is_large and serials[-1] - serials[0] < 1.2 * len(serials))

    def reason_to_leave(self) -> str | None:
        """Say why the column would give no useful items, if it would not."""
        if not self._n_filled:
            return "it is empty"
        is_many = self._n_distinct > FEW_VALUES
        if is_id_name(self.name) and (self._is_unique or is_many):
            return "it is an id"
        if is_many and role_of(self.name) == "date" and self._is_unique:
            return "it holds dates"
        if self.numbers is not None:
            low, high = self.numbers.min(), self.numbers.max()
            counts_rows = (low, high) in ((0, self._n_filled - 1), (1, self._n_filled))
            is_index = is_many and self._is_unique and counts_rows
            return "it numbers the rows" if is_index else None
        text = self._filled.cast(pl.String)
        if is_many and holds_dates(self._filled):
            return "it holds dates"
        if self._is_unique and self._n_filled >= _FEW_ROWS:
            return "it is an id or free text"
        most = 0.1 if is_many and text.str.len_chars().to_numpy().mean() > _LONG_TEXT else 0.5
        is_varied = is_many and self._n_distinct > most * self._n_filled
        return "it is an id or free text" if is_varied else None

    @cached_property
    def _n_distinct(self) -> int:
        return self._filled.n_unique()

    @property
    def _is_unique(self) -> bool:
        return self._n_distinct == self._n_filled > 1

    def _n_rows_with(self, flags: pl.Series) -> int:
        return int(self.rows[flags.fill_null(False).to_numpy()].sum())
