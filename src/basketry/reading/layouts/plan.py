"""The plan for reading one input: which columns to scan, and how their cells become items."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from basketry.kernels.arrays import Longs
from basketry.reading.columns import Column
from basketry.reading.sample import Profile
from basketry.reading.sources.scan import Pool, Scan
from basketry.reading.vocabulary import is_id_name

#: Reads more columns of the same rows.
ReadMore = Callable[[list[str]], Mapping[str, Column]]


@dataclass(frozen=True)
class Entries:
    """The items of the rows: those between `offsets`, or with no offsets one for each row."""

    items: Column
    offsets: Longs | None = None
    n_returns: int = 0
    #: A shorter label for each of the values of `items`, where some are too long to show.
    short_labels: pl.Series | None = None
    #: The columns of a table that some rows have no value for, with the number of those rows.
    missing: dict[str, int] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How to read one input."""

    entries: Callable[[Scan], Entries]
    #: What `entries` needs.
    columns: tuple[str, ...] = ()
    pool: Pool | None = None
    #: The columns whose values gather rows into baskets. With none, each row is a basket.
    basket: tuple[str, ...] = ()
    #: Columns such as the store or the day, in each of which a guessed key may start again.
    scopes: tuple[str, ...] = ()
    #: A column that only names the rows.
    id: str | None = None
    quantity: str | None = None
    #: A column that describes each item's code.
    name: str | None = None
    #: The columns that hold the items, as the audit shows them.
    shown: dict[str, tuple[str, ...]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    #: Whether a row without items is still a basket.
    keeps_empty: bool = False
    #: If `columns` are only candidates, this chooses among them and returns the final plan. It
    #: takes their cells, any way to read others, and whether those are all the rows.
    settle: "Callable[[Mapping[str, Column], ReadMore | None, bool], Plan] | None" = None


def pooled_entries(scan: Scan) -> Entries:
    """Take each pooled cell as an item."""
    assert scan.cells is not None
    return Entries(scan.cells.pooled, scan.cells.offsets)


def find_id(columns: list[Profile]) -> str | None:
    """Return the column that names each row, if one does."""
    named = [column for column in columns if column.role == "basket"]
    first = [column for column in columns[:1] if column.role is None]
    unique = [c for c in columns if c.is_unique and (is_id_name(c.name) or c in first)]
    return next((column.name for column in named + unique if not column.is_dates), None)


def span_of(names: tuple[str, ...]) -> tuple[str, ...]:
    """Shorten a run of columns for the audit.

    >>> span_of(("tea", "jam", "fig"))
    ('3 columns, tea to fig',)
    """
    return (f"{len(names):,} columns, {names[0]} to {names[-1]}",) if len(names) > 2 else names
