"""The few values of a column that decide how all of it is read.

One "0,5" makes every comma in a column a decimal mark, and one "13/02" settles the order of day
and month. A part of an input is read as the whole would be if it is given these *witnesses*. The
witnesses of the whole are found among those of its parts.
"""

import numpy as np
import polars as pl

from basketry.reading.columns import Column
from basketry.reading.dates import find_telling_dates, holds_dates
from basketry.reading.values import find_telling_numbers, without_missing

#: A column's type is detected from this many of its first values.
_N_TYPICAL = 20


def find_witnesses(values: pl.Series) -> pl.Series:
    """Return some typical values, followed by those that decide how the column is read.

    >>> prices = pl.Series([*map(str, range(1000)), "0,5"])
    >>> witnesses = find_witnesses(prices)
    >>> "0,5" in witnesses, len(witnesses) < 30
    (True, True)
    """
    values = without_missing(values).drop_nulls().unique()
    if values.is_empty():
        return values
    typical = values.bottom_k_by(values.hash(), _N_TYPICAL)
    typical, text = typical[typical.hash().arg_sort()], values.cast(pl.String)
    places = [find_telling_dates(text)] if values.dtype == pl.String else []
    if not holds_dates(typical):
        places.append(find_telling_numbers(text))
        places.append(np.flatnonzero(~text.str.to_lowercase().is_in(["true", "false"]))[:1])
    return pl.concat([typical, *map(values.gather, places)]).unique(maintain_order=True)


def with_witnesses(column: Column, witnesses: pl.Series) -> Column:
    """Return the same cells, with the witnesses added in front of the values.

    A part of the input is then read in the same way as the whole.
    """
    frames = [witnesses.to_frame(column.values.name), column.values.to_frame()]
    values = pl.concat(frames, how="vertical_relaxed").to_series()
    return Column(column.codes + np.uint32(len(witnesses)), values)
