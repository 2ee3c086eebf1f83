"""Polars frames, eager or lazy, as a source."""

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
from basketry.reading.sources.grid import Cells, Origin, Pool, Scan

_STAGE = "Reading"
_SMALL_ENTRIES = 2**17
_ROWS_PER_SPLIT = 2**14


class FrameGrid:
    """A frame, perhaps beside `cells` that hold each row's items already."""

    def __init__(
        self, origin: Origin, frame: pl.DataFrame | pl.LazyFrame, cells: Cells | None = None
    ) -> None:
        self.origin, self._frame, self._cells = origin, frame, cells
        self._schema = frame.collect_schema()
        self.is_small = cells is not None and len(cells.pooled.codes) < _SMALL_ENTRIES

    @cached_property
    def sample(self) -> Sample:
        """The names of the columns, with the first rows."""
        top = self._frame.head(
            min(MOST_ROWS, max(FEWEST_ROWS, SAMPLE_CELLS // max(1, len(self._schema))))
        )
        lists = [
            name for name, dtype in self._schema.items() if isinstance(dtype, pl.List | pl.Array)
        ]
        rows = (top.collect() if isinstance(top, pl.LazyFrame) else top).rows()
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
            frame = job.run(wanted.collect, _STAGE)
        encoded = job.map(lambda name: self._encode(frame[name]), columns, _STAGE)
        scan = Scan(len(frame), dict(zip(columns, encoded, strict=True)))
        if self._cells is not None:
            return replace(scan, n_rows=len(self._cells.offsets) - 1, cells=self._cells)
        if pool is None:
            return scan
        series = [frame.get_column(name) for name in pool.columns]
        if series[0].dtype.is_nested():
            cells = job.run(lambda: self._unnest(series[0]), _STAGE)
            return replace(scan, cells=cells).drop(series[0].is_null().to_numpy(), "without_item")
        if pool.split:
            return replace(scan, cells=job.run(lambda: _split(series[0], pool, job), _STAGE))
        return replace(scan, cells=job.run(lambda: self._stack(series, pool, job), _STAGE))

    def _encode(self, cells: pl.Series) -> Column:
        column = encode(cells)
        if cells.dtype == pl.Duration:
            return column.holding(column.values.dt.to_string("polars"))
        needs_trim = self.origin.is_text and column.values.dtype == pl.String
        return column.holding(trim(column.values)) if needs_trim else column

    def _unnest(self, lists: pl.Series) -> Cells:
        lists = lists.arr.to_list() if isinstance(lists.dtype, pl.Array) else lists
        items = lists.explode(empty_as_null=False, keep_nulls=False)
        return Cells(offsets_of(lists.list.len().fill_null(0).to_numpy()), self._encode(items))

    def _stack(self, series: list[pl.Series], pool: Pool, job: Job) -> Cells:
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
        return Cells(offsets, in_rows, None if pool.absent is None else places[order])


def _signs(cells: pl.Series) -> tuple[NDArray[np.intp], Flags]:
    """Return the rows where an amount is not zero, and whether each is above it."""
    is_plain = not cells.has_nulls() and not cells.dtype.is_decimal()
    amounts = (cells if is_plain else cells.cast(pl.Float64)).to_numpy()
    is_above = amounts > 0
    rows = np.flatnonzero(is_above | (amounts < 0))
    return rows, is_above[rows]


def concat_frames(frames: list[pl.LazyFrame]) -> pl.LazyFrame:
    """Join the frames of several files, whatever the order of their columns."""
    names = [set(frame.collect_schema()) for frame in frames]
    if odd := set.union(*names) - set.intersection(*names):
        raise BasketryError(
            f"Files read together must have the same columns; not all have {min(odd)!r}."
        )
    return pl.concat(frames, how="diagonal_relaxed")


def _split(lists: pl.Series, pool: Pool, job: Job) -> Cells:
    """Cut cells of text into items, just as the cells of a file are cut."""
    dictionary, codes, sizes = Dictionary(), [np.empty(0, np.uint32)], [np.empty(0, np.uint32)]
    for rows in spans(len(lists), _ROWS_PER_SPLIT):
        if job.stop[0]:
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
    return Cells(offsets_of(np.concatenate(sizes)), items)
