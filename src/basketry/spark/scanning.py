"""The first pass over the input: its rows become blocks of codes, by the local reader's rules."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Longs, Sets
from basketry.options.reading import ReadOptions
from basketry.reading.filtering import filter_rows
from basketry.reading.layouts.plan import Plan
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.head import Head
from basketry.reading.sources.scan import Origin, Pool, Scan, TableSource
from basketry.reading.sources.streams import part_of_bytes
from basketry.reading.sources.text import TextSource
from basketry.reading.values import as_labels
from basketry.spark.worker import REPORT, Parcel

_BLOCK_BYTES = 1 << 25


class Block(NamedTuple):
    """Rows whose entries are places in `names`. Rows with equal `keys` are one basket."""

    rows: Sets
    names: pl.Series
    keys: pl.DataFrame | None


class Names(NamedTuple):
    """The distinct names of some blocks as text, with the `count` of entries for each."""

    table: pl.DataFrame
    are_integers: bool
    n_cells: int

    def plus(self, other: "Names") -> "Names":
        """Return the names of both."""
        table = pl.concat([self.table, other.table]).group_by("name").sum()
        return Names(table, self.are_integers and other.are_integers, self.n_cells + other.n_cells)


class Top(NamedTuple):
    """How the text files start: their head, and the lines that stand above the data."""

    head: Head
    lines: list[bytes]

    def grid(self, name: str, text: bytes, options: ReadOptions) -> TextSource:
        """Open lines of data from anywhere in the files."""
        return TextSource(
            Origin(name), [part_of_bytes(name, text)], options, ExitStack(), self.head
        )


class Reader(NamedTuple):
    """How to read any part of one input."""

    origin: Origin
    plan: Plan
    options: ReadOptions
    top: Top | None = None

    @property
    def columns(self) -> list[str]:
        """The columns to read, apart from those that are pooled."""
        names = (*self.plan.columns, *self.plan.basket, self.plan.quantity)
        return list(dict.fromkeys(filter(None, names)))

    @property
    def wanted(self) -> list[str]:
        """All the columns to read."""
        return list(dict.fromkeys([*self.columns, *(self.plan.pool or Pool(())).columns]))

    def scan(self, batches: Iterator[Any], job: Job) -> Iterator[Parcel]:
        """Yield the blocks of a partition, then a report of their names."""
        seen: Names | None = None
        for grid in self._text_grids(batches, self.top) if self.top else self._grids(batches):
            try:
                block, names = self._read(grid, job)
            except BasketryError as error:
                hint = "Spark reads in parts, and rows are counted from the start of one."
                raise BasketryError(str(error), hint) from None
            seen = seen.plus(names) if seen else names
            yield 0, block
        if seen:
            yield REPORT, seen

    def _grids(self, batches: Iterator[Any]) -> Iterator[TableSource]:
        for table in _tables(batches):
            yield FrameSource(self.origin, pl.DataFrame(table.rename_columns(self.wanted)))

    def _text_grids(self, batches: Iterator[Any], top: Top) -> Iterator[TableSource]:
        for _, runs in groupby(_split_runs(batches), lambda run: run["split"][0].as_py()):
            for turn, table in enumerate(_tables(runs)):
                lines = table["line"]
                if turn == 0 and table["is_top"][0].as_py():
                    self._check_top(lines[: len(top.lines)].to_pylist(), top)
                    lines = lines[len(top.lines) :]
                yield top.grid(self.origin.name, _join(lines), self.options)

    def _check_top(self, lines: list[bytes], top: Top) -> None:
        """Refuse a file that is laid out otherwise than the one that was sampled."""
        last = slice(len(top.lines) - 1 if top.head.sample.has_header else 0, None)
        if top.lines and lines[last] != top.lines[last]:
            found, wanted = (
                b" ".join(each).decode(errors="replace") for each in (lines, top.lines)
            )
            raise BasketryError(
                f"On Spark, text files that are read together must start alike, "
                f"got {found[:80]!r} and {wanted[:80]!r}.",
                "Load them as DataFrames and join those with unionByName.",
            )

    def _read(self, grid: TableSource, job: Job) -> tuple[Block, Names]:
        raw = grid.scan(self.columns, self.plan.pool, job)
        scan = filter_rows(raw, self.plan, [], self.options, self.origin.is_text)
        entries = self.plan.entries(scan)
        items = as_labels(entries.items)
        counts = items.counts()
        used = items.values.set(pl.Series(counts == 0), None)
        names = pl.DataFrame({"name": used.cast(pl.String), "count": counts})
        offsets = np.arange(scan.n_rows + 1) if entries.offsets is None else entries.offsets
        keys = None
        if self.plan.basket:
            keys, firsts = _key_runs(raw, scan, self.plan.basket)
            offsets = np.append(offsets[firsts], offsets[-1])
        block = Block(Sets(offsets, items.codes), names["name"], keys)
        are_integers = used.dtype.is_integer() or used.null_count() == len(used)
        table = names.drop_nulls().group_by("name").sum()
        return block, Names(table, are_integers, len(items.codes) + len(offsets))


def _key_runs(raw: Scan, scan: Scan, names: tuple[str, ...]) -> tuple[pl.DataFrame, Longs]:
    """Return the key of each run of rows that are in one basket, and the row where it starts."""
    is_first = np.arange(scan.n_rows) == 0
    for name in names:
        is_first[1:] |= scan.columns[name].codes[1:] != scan.columns[name].codes[:-1]
    firsts, keys = np.flatnonzero(is_first), list[pl.Series]()
    for name in names:
        cells = scan.columns[name].keep(is_first).cells()
        # Whether floats are labelled as integers depends on the block, and a key's type must not.
        cells = cells if raw.columns[name].values.dtype.is_integer() else cells.cast(pl.String)
        keys.append(cells.rename(f"key {len(keys)}"))
    return pl.DataFrame(keys), firsts


def _tables(batches: Iterable[Any]) -> Iterator[Any]:
    """Gather Arrow batches into tables of about a block's size."""
    import pyarrow as pa

    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _BLOCK_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def _split_runs(batches: Iterator[Any]) -> Iterator[Any]:
    """Cut batches of lines wherever another split of the files starts."""
    for batch in filter(len, batches):
        splits = batch["split"].to_numpy()
        for start, end in pairwise([0, *np.flatnonzero(np.diff(splits)) + 1, len(splits)]):
            yield batch.slice(start, end - start)


def _join(lines: Any) -> bytes:
    """Return Arrow's binary lines as the text that they were."""
    import pyarrow as pa
    import pyarrow.compute as pc

    whole = pa.ListArray.from_arrays([0, len(lines)], lines.cast(pa.binary()).combine_chunks())
    return bytes(pc.binary_join(whole, b"\n")[0].as_py())
