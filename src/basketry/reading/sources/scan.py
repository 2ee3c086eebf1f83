"""What a source offers to the layouts."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ids, Longs, offsets_of
from basketry.reading.columns import Column
from basketry.reading.sample import Sample


class Pool(NamedTuple):
    """A request for the cells of some columns, pooled row by row, without the empty ones."""

    columns: tuple[str, ...]
    #: Whether a row may run on past the last column.
    is_open: bool = False
    #: Cut each cell at this character, and inside its brackets if it is `bracketed`.
    split: str | None = None
    bracketed: bool = False
    #: If the cells are amounts, the usual spelling of none. The source may pass those over.
    absent: str | None = None


class PooledCells(NamedTuple):
    """Row `i` holds the cells of `pooled` from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Longs
    pooled: Column
    #: For amounts, the place of each cell's column in the pool.
    places: Ids | None = None

    def keep(self, cells: Flags) -> "PooledCells":
        """Return the same rows with only the flagged cells."""
        places = None if self.places is None else self.places[cells]
        return PooledCells(offsets_of(cells)[self.offsets], self.pooled.keep(cells), places)

    def keep_rows(self, rows: Flags) -> "PooledCells":
        """Return the flagged rows."""
        sizes = np.diff(self.offsets)
        return self.keep(np.repeat(rows, sizes))._replace(offsets=offsets_of(sizes[rows]))


@dataclass(frozen=True)
class Scan:
    """The columns and pooled cells that were read from a source, for all its rows."""

    n_rows: int
    columns: dict[str, Column]
    cells: PooledCells | None = None
    #: The rows that are not among `n_rows`, by their fate in the audit.
    dropped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    #: The number of rows before the first condition of `where`, and after each one.
    n_meeting: tuple[int, ...] = ()

    def drop(self, rows: Flags, fate: str) -> "Scan":
        """Return the scan without the flagged rows."""
        if not (n_dropped := int(np.count_nonzero(rows))):
            return self
        kept = ~rows
        return replace(
            self,
            n_rows=self.n_rows - n_dropped,
            columns={name: column.keep(kept) for name, column in self.columns.items()},
            cells=self.cells and self.cells.keep_rows(kept),
            dropped=self.dropped | {fate: self.dropped.get(fate, 0) + n_dropped},
        )


class Origin(NamedTuple):
    """The name and the properties of the input that the rows came from."""

    name: str
    paths: tuple[Path, ...] = ()
    #: Whether a person may have typed the names, so that they need cleaning.
    is_text: bool = False
    separator: str | None = None
    #: The layout, where the kind of source settles it and its cells are pooled already.
    layout: str | None = None
    #: Each column's own label, where that is not its name: an integer, or one that is repeated.
    labels: dict[str, str | int] = {}  # noqa: RUF012
    #: Whether its rows can be scanned more than once.
    can_reread: bool = True
    #: Whether its columns `customer` and `time` only number its lists, and the visits in each.
    lists_customers: bool = False
    #: The columns that the names of its folders gave.
    partitions: tuple[str, ...] = ()
    #: The columns that the file declares to hold categories, even if those are numbers.
    nominal: frozenset[str] = frozenset()
    #: The columns that the file declares to be remarks, and no attributes.
    metas: frozenset[str] = frozenset()


class TableSource(Protocol):
    """An input that is open."""

    origin: Origin
    #: Whether it is so small that starting threads would cost more than they save.
    is_small: bool

    @property
    def sample(self) -> Sample:
        """The names of the columns, with the first rows."""

    def scan(self, columns: list[str], pool: Pool | None, job: Job) -> Scan:
        """Read `columns` and `pool` for every row. Text comes trimmed, with null for a blank."""


def empty_input(name: str) -> BasketryError:
    """Return the error for a file with nothing in it."""
    return BasketryError(f"{name} is empty.", "There must be at least one basket.")


def distinct_names(labels: list[str]) -> list[str]:
    """Name the columns so that each can be told from the others.

    >>> distinct_names(["", "tea", "tea"])
    ['unnamed_1', 'tea', 'tea (3)']
    """
    names: dict[str, None] = {}
    for number, label in enumerate(labels, 1):
        name = label or f"unnamed_{number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
