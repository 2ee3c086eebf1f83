"""Polars frames, eager or lazy, as a source."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.errors import BasketryError
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, offsets_of
from basketry.kernels.text import PADDING, Picked, Spans, split_cells
from basketry.reading.cleaning import trim
from basketry.reading.columns import Column, encode
from basketry.reading.grouping import group
from basketry.reading.sample import FEWEST_ROWS, MOST_ROWS, SAMPLE_CELLS, Sample
from basketry.reading.sources.dictionary import Dictionary
from basketry.reading.sources.nested import flatten, holds_records
from basketry.reading.sources.scan import Origin, Pool, PooledCells, Scan

_STAGE = "Reading"
_SMALL_ENTRIES = 2**17
_ROWS_PER_SPLIT = 2**14


class FrameSource:
    """A frame, perhaps beside `cells` that hold each row's items already."""

    def __init__(
        self,
        origin: Origin,
        frame: pl.DataFrame | pl.LazyFrame,
        cells: PooledCells | None = None,
        *,
        item: str | None = None,
    ) -> None:
        """Take a frame. If its rows hold several lists of records, `item` says which to open."""
        with blame(origin.name, OSError):
            self._schema = frame.collect_schema()
            if any(map(holds_records, self._schema.values())):
                flat = flatten(frame.lazy(), origin.name, item)
                frame = flat.collect() if isinstance(frame, pl.DataFrame) else flat
                self._schema = frame.collect_schema()
        self.origin, self._frame, self._cells = origin, frame, cells
        n_cells = frame.height * frame.width if isinstance(frame, pl.DataFrame) else _SMALL_ENTRIES
        self.is_small = (n_cells if cells is None else len(cells.pooled.codes)) < _SMALL_ENTRIES

    @cached_property
    def sample(self) -> Sample:
        """The names of the columns, with the first rows."""
        top = self._frame.head(
            min(MOST_ROWS, max(FEWEST_ROWS, SAMPLE_CELLS // max(1, len(self._schema))))
        )
        lists = [
            name for name, dtype in self._schema.items() if isinstance(dtype, pl.List | pl.Array)
        ]
        with blame(self.origin.name, OSError, OverflowError):
            top = top.collect(engine="in-memory") if isinstance(top, pl.LazyFrame) else top
            rows = (
                pl.DataFrame(map(_plain, top)).rows()
                if any(map(_is_opaque, top.dtypes))
                else top.rows()
            )
        return Sample(self._schema.names(), rows, list_columns=lists)

    def scan(self, columns: list[str], pool: Pool | None, job: Job) -> Scan:
        """Read `columns` and `pool` for every row."""
        frame = self._frame
        if isinstance(frame, pl.LazyFrame):
            pooled = set(pool.columns if pool else ())
            # Text is coded as it streams in, so that it is never in memory as a whole.
            coded: dict[Any, Any] = {
                name: pl.Categorical(pl.Categories.random())
                for name in columns
                if self._schema[name] == pl.String and name not in pooled
            }
            wanted = frame.select(pl.selectors.by_name(pooled.union(columns))).cast(coded)
            frame = job.run(blame(self.origin.name, OSError)(wanted.collect), _STAGE)
        encoded = job.map(lambda name: self._encode(frame[name]), columns, _STAGE)
        scan = Scan(len(frame), dict(zip(columns, encoded, strict=True)))
        if self._cells is not None:
            return replace(scan, n_rows=len(self._cells.offsets) - 1, cells=self._cells)
        if pool is None:
            return scan
        series = [_plain(frame.get_column(name)) for name in pool.columns]
        if series[0].dtype.is_nested():
            cells = job.run(lambda: self._unnest(series[0]), _STAGE)
            return replace(scan, cells=cells).drop(series[0].is_null().to_numpy(), "without_item")
        if pool.split:
            return replace(scan, cells=job.run(lambda: split_lists(series[0], pool, job), _STAGE))
        return replace(scan, cells=job.run(lambda: self._stack(series, pool, job), _STAGE))

    def _encode(self, cells: pl.Series) -> Column:
        cells = _plain(cells)
        column = encode(cells)
        if column.values.has_nulls() and not cells.has_nulls():
            # The last value is a null that no cell holds. Without it, no basket starts out empty.
            column = column.holding(column.values[:-1])
        if cells.dtype == pl.Duration:
            return column.holding(column.values.dt.to_string("polars"))
        needs_trim = self.origin.is_text and column.values.dtype == pl.String
        return column.holding(trim(column.values)) if needs_trim else column

    def _unnest(self, lists: pl.Series) -> PooledCells:
        lists = lists.arr.to_list() if isinstance(lists.dtype, pl.Array) else lists
        items = lists.explode(empty_as_null=False, keep_nulls=False)
        return PooledCells(
            offsets_of(lists.list.len().fill_null(0).to_numpy()), self._encode(items)
        )

    def _stack(self, series: list[pl.Series], pool: Pool, job: Job) -> PooledCells:
        """Pool the cells of several columns, one column at a time so that nothing is dense."""
        is_numeric = all(s.dtype.is_numeric() or s.dtype in (pl.Boolean, pl.Null) for s in series)
        if is_numeric and pool.absent is not None:
            rows, signs = zip(*map(_signs, series), strict=True)
            pooled = Column(np.concatenate(signs, dtype=np.uint32), pl.Series([-1, 1]))
        else:
            if not is_numeric:
                series = [
                    cells.cast(pl.String).replace(pool.absent or "", None) for cells in series
                ]
            rows = tuple(np.flatnonzero(cells.is_not_null().to_numpy()) for cells in series)
            filled = [cells.drop_nulls().to_frame("item") for cells in series]
            pooled = self._encode(pl.concat(filled, how="vertical_relaxed").to_series())
        row_of = np.concatenate(rows, dtype=np.uint32, casting="unsafe")
        offsets, order = group(row_of, len(series[0]), np.arange(len(row_of), dtype=np.uint32), job)
        places = np.repeat(np.arange(len(series), dtype=np.uint32), [len(each) for each in rows])
        in_rows = Column(pooled.codes[order], pooled.values)
        return PooledCells(offsets, in_rows, None if pool.absent is None else places[order])


@contextmanager
def blame(name: str, *kinds: type[Exception]) -> Iterator[None]:
    """Put the errors of a library call down to the input: those of Polars, and these `kinds`."""
    try:
        yield
    except BaseException as error:
        # Each library in Rust has a class of its own for a panic.
        is_panic = type(error).__name__ == "PanicException"
        is_foreign = isinstance(error, (pl.exceptions.PolarsError, UnicodeEncodeError, *kinds))
        if isinstance(error, BasketryError) or not (is_panic or is_foreign):
            raise
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise BasketryError(f"{name} cannot be read: {cause}") from None


def _is_opaque(dtype: pl.DataType) -> bool:
    return dtype == pl.Binary or isinstance(dtype, pl.BaseExtension)


def _plain(cells: pl.Series) -> pl.Series:
    """Turn a driver's own types into plain ones, and bytes into text or else into hex digits."""
    if isinstance(cells.dtype, pl.BaseExtension):
        cells = cells.ext.storage()
    if cells.dtype != pl.Binary:
        return cells
    with suppress(pl.exceptions.PolarsError):
        return cells.cast(pl.String)
    return cells.bin.encode("hex")


def _signs(cells: pl.Series) -> tuple[NDArray[np.intp], Flags]:
    """Return the rows where an amount is not zero, and whether each is above it."""
    is_plain = not cells.has_nulls() and not cells.dtype.is_decimal()
    amounts = (cells if is_plain else cells.cast(pl.Float64)).to_numpy()
    is_above = amounts > 0
    rows = np.flatnonzero(is_above | (amounts < 0))
    return rows, is_above[rows]


def concat_frames(frames: list[pl.LazyFrame]) -> pl.LazyFrame:
    """Join the frames of several files, whatever the order of their columns."""
    if len(frames) == 1:
        return frames[0]
    names = [set(frame.collect_schema()) for frame in frames]
    if odd := set.union(*names) - set.intersection(*names):
        raise BasketryError(
            f"Files read together must have the same columns; not all have {min(odd)!r}."
        )
    return pl.concat(frames, how="diagonal_relaxed")


def split_lists(lists: pl.Series, pool: Pool, job: Job | None = None) -> PooledCells:
    """Cut cells of text into items, just as the cells of a file are cut."""
    dictionary, codes, sizes = Dictionary(), [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
    for rows in spans(len(lists), _ROWS_PER_SPLIT):
        if job and job.stop[0]:
            break
        cells = lists[rows].cast(pl.String).fill_null("")
        text = np.frombuffer(
            bytearray(cells.str.join("").item().encode() + bytes(PADDING)), np.uint8
        )
        bounds = offsets_of(cells.str.len_bytes().to_numpy()).astype(np.uint32)
        picked = Picked(*np.empty((4, len(text) + len(cells)), np.uint32))
        whole = Spans(bounds[:-1], bounds[1:])
        n_items = split_cells(text, whole, ord(pool.split or ","), pool.bracketed, picked)
        codes.append(
            dictionary.encode(text, Spans(picked.starts[:n_items], picked.stops[:n_items]))
        )
        sizes.append(picked.sizes[: len(cells)].copy())
    items = Column(np.concatenate(codes), trim(dictionary.names()))
    return PooledCells(offsets_of(np.concatenate(sizes)), items)
