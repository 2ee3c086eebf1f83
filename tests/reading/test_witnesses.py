"""A part of a column, with the witnesses of the whole, is read as the whole is."""

import polars as pl
import pytest

from basketry import BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.columns import encode
from basketry.reading.expressions import Formula
from basketry.reading.sources.scan import Scan
from basketry.reading.values import require_numbers
from basketry.reading.visits import Visits
from basketry.reading.witnesses import find_witnesses, with_witnesses

THOUSANDS = [f"1,{n:03}" for n in range(300)]
POINTS = [f"1.{n:03}" for n in range(300)]
EARLY_DAYS = [f"{d}/{m}/{y}" for y in (2023, 2024) for m in range(1, 13) for d in range(1, 13)]
DAY_NUMBERS = [f"2024{m:02}{d:02}" for m in range(1, 13) for d in range(1, 29)]
COUNTS = [str(n) for n in range(300)]


def as_numbers(column, witnesses):
    return require_numbers(with_witnesses(column, witnesses), "price").cells()


def as_times(column, witnesses):
    visits = Visits({"time": ("x",)}, set(), ReadOptions(), time_witnesses=witnesses)
    return visits.find("time", Scan(len(column.codes), {"x": column}), None).values


def in_a_condition(column, witnesses):
    columns = {"x": with_witnesses(column, witnesses)}
    return Formula("x", ["x"], "where", ReadOptions()).evaluate(columns, len(column.codes), folds=0)


@pytest.mark.parametrize(
    ("read", "usual", "odd"),
    [
        (as_numbers, THOUSANDS, "0,5 €"),
        (as_numbers, POINTS, "985"),
        (as_times, EARLY_DAYS, "13/01/2024"),
        (as_times, EARLY_DAYS, "01/13/2024"),
        (as_times, DAY_NUMBERS, "7"),
        (in_a_condition, COUNTS, "C17"),
        (in_a_condition, COUNTS, "0.5"),
        (in_a_condition, [f"2024-01-{d:02}" for d in range(1, 32)], "2024-01-02 10:00"),
    ],
    ids=lambda value: value if isinstance(value, str) else getattr(value, "__name__", ""),
)
def test_one_value_in_another_part_decides(read, usual, odd):
    part, other = pl.Series("x", usual), pl.Series("x", [*usual, odd])
    none = part.clear()
    expected = read(encode(other), none)[:-1]
    witnesses = find_witnesses(pl.concat([find_witnesses(part), find_witnesses(other)]))
    assert len(witnesses) < 40
    assert read(encode(part), witnesses).equals(expected, check_dtypes=True)
    try:
        alone = read(encode(part), none)
    except BasketryError:
        return
    assert not alone.equals(expected, check_dtypes=True)
