"""What the text in a cell stands for."""

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Longs
from basketry.messages import Message, Part
from basketry.reading.cleaning import plain_ids, without_blanks, without_words
from basketry.reading.columns import Column, encode
from basketry.reading.grouping import as_integers

#: How programs write a missing value. In a column of items these are names like any other.
MISSING = frozenset(
    {"NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "\\N", "?", "-"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
)
YES = frozenset({"true", "t", "yes", "y", "x", "✓", "✔", "wahr", "vrai", "verdadero"})
NO = frozenset({"false", "f", "no", "n", "falsch", "faux", "falso"})

_DECORATION = r"[\p{Sc}\s'%]"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$"
_ROUNDED = r"^[1-9](?:[.,][0-9]{1,5})?E\+[1-9][0-9]$"
_POINTS = r"^-?(0|[1-9][0-9]{0,2}(\.[0-9]{3})*)$"
_DECIMAL_COMMA = r"^[+-]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][+-]?\d+)?$"


def without_missing(values: pl.Series) -> pl.Series:
    """Turn every spelling of a missing value into null."""
    if values.dtype.is_float():
        return values.fill_nan(None)
    if values.dtype != pl.String:
        return values
    return without_words(values, MISSING | {""})


def parse_numbers(values: pl.Series) -> pl.Series:
    """Read numbers as people write them. Anything else becomes null.

    A comma is the decimal mark if any value shows that it cannot be a thousands separator.

    >>> parse_numbers(pl.Series(["$1,200.50", "(3)", "tea"])).to_list()
    [1200.5, -3.0, None]
    >>> parse_numbers(pl.Series(["1.200", "0,5 €"])).to_list()
    [1200.0, 0.5]
    """
    if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null):
        return values.cast(pl.Float64).fill_nan(None)
    if values.dtype != pl.String:
        return pl.Series(values.name, dtype=pl.Float64).extend_constant(None, len(values))
    numbers = values.cast(pl.Float64, strict=False)
    if _has_thousands_points(values, numbers):
        return values.str.replace_all(".", "", literal=True).cast(pl.Float64, strict=False)
    if numbers.null_count() > values.null_count():
        text = _undecorated(values)
        numbers = _cast(text, has_decimal_comma=bool(_show_decimal_comma(text).any()))
    return numbers.fill_nan(None)


def find_telling_numbers(values: pl.Series) -> Longs:
    """Return the places of a few texts that bear on how all the others are read as numbers."""
    text, has_point = _undecorated(values), values.str.contains(".", literal=True)
    plain, stripped = values.cast(pl.Float64, strict=False), values.str.strip_suffix(".0")
    signs = [has_point, ~values.str.contains(_POINTS), _show_decimal_comma(text)]
    signs.append(stripped.cast(pl.Int64, strict=False).is_null())
    for numbers in (plain, *(_cast(text, has_decimal_comma=each) for each in (False, True))):
        signs += [
            numbers.is_null(),
            numbers.is_nan(),
            numbers.cast(pl.Int64, strict=False).ne_missing(numbers),
        ]
    for numbers in (plain.set(has_point, None), plain.set(~has_point, None)):
        signs += [numbers.eq_missing(numbers.min()), numbers.eq_missing(numbers.max())]
    return pl.concat([sign.arg_true()[:1] for sign in signs]).to_numpy().astype(np.int64)


def _undecorated(values: pl.Series) -> pl.Series:
    text = values.str.normalize("NFKC").str.replace_all(_DECORATION, "")
    return text.str.replace(r"^\((.+)\)$|^(.+)-$|^\u2212(.+)$", "-$1$2$3")


def _show_decimal_comma(text: pl.Series) -> pl.Series:
    return text.str.contains(_DECIMAL_COMMA) & ~text.str.contains(_THOUSANDS)


def _cast(text: pl.Series, *, has_decimal_comma: bool) -> pl.Series:
    if has_decimal_comma:
        text = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    else:
        is_thousands = text.str.contains(_THOUSANDS).fill_null(False)
        text = text.str.replace_all(",", "").zip_with(is_thousands, text)
    return text.cast(pl.Float64, strict=False)


def _has_thousands_points(values: pl.Series, numbers: pl.Series) -> bool:
    """Say whether the values are like 985 and 1.229, where the second is the larger."""
    has_point = values.str.contains(".", literal=True)
    if not has_point.any() or not all(v.str.contains(_POINTS).all() for v in (values[:9], values)):
        return False
    if numbers.null_count() > values.null_count():
        return True
    plain, pointed = (numbers.filter(flags).to_numpy() for flags in (~has_point, has_point))
    return bool(plain.max(initial=0) > max(100, pointed.max()))


def require_numbers(column: Column, role: str, hint: Part = "") -> Column:
    """Read a column of numbers, some of which may be missing, or name a cell that is neither."""
    values = without_missing(column.values)
    numbers = parse_numbers(values)
    refuse_values(
        column, numbers.is_null() & values.is_not_null(), f"a number for the {role}", hint
    )
    return column.holding(numbers)


def refuse_values(column: Column, is_wrong: pl.Series, wanted: str, hint: Part = "") -> None:
    """Raise an error if any cell holds one of the flagged values."""
    if is_wrong.any() and (cells := column.flags(is_wrong)).any():
        row = int(cells.argmax())
        value = column.values[int(column.codes[row])]
        raise BasketryError(
            f"Column {column.values.name!r} must hold {wanted}, "
            f"got {'nothing' if value is None else repr(value)} in data row {row + 1:,}.",
            hint or "Correct that cell.",
        )


def refuse_rounded_codes(column: Column, way_out: Part) -> None:
    """Refuse codes such as 5.01235E+12, each of which may stand for many barcodes."""
    if has_rounded_codes(column):
        cause = "A spreadsheet has cut its digits off. "
        hint = Message(cause, way_out, ", or export the column as text.")
        refuse_values(column, column.values.str.contains(_ROUNDED), "whole codes", hint)


def has_rounded_codes(column: Column) -> bool:
    """Say whether any value is a long code that a spreadsheet has turned into a power of ten."""
    values = column.values
    could_have = values.dtype == pl.String and values.str.contains("+", literal=True).any()
    return could_have and values.str.contains(_ROUNDED).any()


def customer_labels(column: Column) -> Column:
    """Spell each customer's id in one way, whichever program wrote it."""
    column = as_labels(column)
    ids = without_missing(plain_ids(column.values))
    if ids.dtype == pl.String and (is_address := ids.str.contains("@", literal=True)).any():
        ids = ids.str.to_lowercase().zip_with(is_address.fill_null(False), ids)
    return column.holding(as_integers(ids))


def as_labels(column: Column) -> Column:
    """Turn a column's values into text or integers, with null for a blank."""
    values = column.values
    if values.dtype.is_nested() or values.dtype == pl.Object:
        raise BasketryError(f"An item or an id must be text or a number, got {values.dtype}.")
    if values.dtype.is_float() or values.dtype.is_decimal():
        # pandas turns integers into floats as soon as one is missing.
        values = without_missing(values)
        whole = values.cast(pl.Int64, strict=False)
        is_whole = whole.eq_missing(values)
        text = (
            None if is_whole.all() else whole.cast(pl.String).zip_with(is_whole, values.cast(str))
        )
        distinct = encode(whole if text is None else text)
        return column.recode(distinct.codes, distinct.values)
    if values.dtype.is_integer():
        whole = values.cast(pl.Int64, strict=False)
        if whole.null_count() == values.null_count():
            return column.holding(whole)
    return column.holding(without_blanks(values.cast(pl.String)))
