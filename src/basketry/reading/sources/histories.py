"""Sources that list each customer's visits in order: nested lists, and SPMF's sequence text.

Each visit becomes a row of items, beside the columns `customer` and `time`.
"""

import re
from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Longs, offsets_of
from basketry.reading.columns import encode
from basketry.reading.grouping import as_integers
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.python_values import pool_lists
from basketry.reading.sources.scan import Origin, PooledCells, TableSource

_VISIT_TYPES = (list, tuple, set, frozenset, np.ndarray)
# In SPMF's text, -1 ends a visit and -2 a customer. A visit may start with its time, as in <12>.
_SEQUENCE_LINE = re.compile(r"\S\s+-1\s+-2(\s+SUtility:\S+)?\s*$")
_END_OF_CUSTOMER = r"(?:^|\s)-2(?:\s+SUtility:\S+)?\s*$"


def holds_histories(rows: list[Collection[Any]]) -> bool:
    """Say whether the first rows are lists of visits, and not of items."""
    kinds = set(map(type, chain.from_iterable(rows[:MOST_ROWS])))
    return bool(kinds) and all(issubclass(kind, _VISIT_TYPES) for kind in kinds)


def open_histories(rows: list[Collection[Any]], origin: Origin) -> TableSource:
    """Open a list of visits for each customer."""
    # A customer with no visits is still one of those that a support is a share of.
    histories = [row if len(row) else [()] for row in rows]
    visits = list(chain.from_iterable(histories))
    if odd := [kind for kind in set(map(type, visits)) if not issubclass(kind, _VISIT_TYPES)]:
        example = next(visit for visit in visits if type(visit) in odd)
        raise BasketryError(
            f"Each visit must be a list of items, got {example!r}.",
            'Write customers like [[["fig", "oat"], ["tea"]], [["fig"]]].',
        )
    return _as_source(origin, np.fromiter(map(len, histories), np.int64), pool_lists(visits))


def is_sequence_line(line: str) -> bool:
    """Say whether a line of data is in SPMF's format for sequences.

    >>> is_sequence_line("1 2 -1 3 -1 -2"), is_sequence_line("1 2 3")
    (True, False)
    """
    return bool(_SEQUENCE_LINE.search(line))


def open_sequence_lines(lines: pl.Series, names: Mapping[str, str], origin: Origin) -> TableSource:
    """Open SPMF's lines of data. `names` has the name of each code that an @ITEM line gives."""
    if len(unfinished := lines.filter(~lines.str.contains(_END_OF_CUSTOMER))):
        raise BasketryError(
            f"In {origin.name}, a sequence does not end with -2: {unfinished[0][-40:]!r}.",
            "Check that the file is whole.",
        )
    # The -1 after the last visit is optional, and a utility in brackets is no part of an item.
    bodies = lines.str.replace(rf"(?:\s-1\s*)?{_END_OF_CUSTOMER}", "")
    bodies = (" " + bodies.str.replace_all(r"\[\d+\]|\t", " ") + " ").str.split(" -1 ")
    visits = bodies.explode(empty_as_null=False)
    times = visits.str.extract(r"^\s*<(\d{1,18})>").cast(pl.Int64)
    if 0 < times.null_count() < len(times):
        raise BasketryError(
            f"In {origin.name}, only some visits start with a time such as <3>.",
            "Give every visit a time, or none.",
        )
    words = visits.str.replace(r"^\s*<\d+>", "").str.split(" ")
    items = encode(words.explode(empty_as_null=False))
    cells = PooledCells(offsets_of(words.list.len().to_numpy()), items)
    cells = cells.keep(items.flags(items.values != ""))
    codes = items.values.replace("", None)
    labels = codes.replace(dict(names)) if names else as_integers(codes)
    cells = cells._replace(pooled=cells.pooled.holding(labels))
    n_visits = bodies.list.len().to_numpy().astype(np.int64)
    return _as_source(origin, n_visits, cells, None if times.has_nulls() else times)


def _as_source(
    origin: Origin, n_visits: Longs, cells: PooledCells, times: pl.Series | None = None
) -> TableSource:
    customers = np.repeat(np.arange(len(n_visits)), n_visits)
    steps = np.arange(len(customers)) - offsets_of(n_visits)[customers]
    frame = pl.DataFrame({"customer": customers + 1, "time": steps + 1 if times is None else times})
    return FrameSource(origin._replace(layout="lists", lists_customers=True), frame, cells)
