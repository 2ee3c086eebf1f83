"""A large Arrow table as a source, whose text is coded without being copied into Polars."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes
from basketry.kernels.entries import translate
from basketry.kernels.text import PADDING, Spans
from basketry.reading.columns import Column
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.dictionary import Dictionary
from basketry.reading.sources.frame import FrameSource, blame
from basketry.reading.sources.scan import Origin, Pool, Scan, TableSource, distinct_names

_STAGE = "Reading"
_FEWEST_ROWS = 2**16
_BLOCK_ROWS = 2**15
_OFFSETS = {"string": np.int32, "large_string": np.int64}


def open_arrow(origin: Origin, table: Any) -> TableSource:
    """Open a PyArrow table. A small one, or one with lists or records, is read as a frame."""
    table = table.rename_columns(distinct_names(table.column_names))
    with blame(origin.name):
        top = pl.DataFrame(table.slice(0, MOST_ROWS))
        if table.num_rows < _FEWEST_ROWS or any(dtype.is_nested() for dtype in top.dtypes):
            return FrameSource(origin, pl.DataFrame(table))
    return _ArrowSource(origin, table, top)


class _ArrowSource:
    is_small = False

    def __init__(self, origin: Origin, table: Any, top: pl.DataFrame) -> None:
        self.origin, self._table = origin, table
        self.sample = FrameSource(origin, top).sample

    def scan(self, columns: list[str], pool: Pool | None, job: Job) -> Scan:
        """Read `columns` and `pool` for every row."""
        table = self._table
        texts = [name for name in columns if str(table[name].type) in _OFFSETS]
        others = [name for name in columns if name not in texts]
        wanted = list(dict.fromkeys([*others, *(pool.columns if pool else ())]))
        with blame(self.origin.name):
            frame = pl.DataFrame(pl.from_arrow(table.select(wanted), rechunk=False))
        scan = FrameSource(self.origin, frame).scan(others, pool, job)
        found = scan.columns | {name: _encode_text(name, table[name], job) for name in texts}
        return replace(scan, n_rows=table.num_rows, columns={name: found[name] for name in columns})


def _encode_text(name: str, texts: Any, job: Job) -> Column:
    """Code an equal share of the rows on each thread, and then give all of them the same codes."""
    codes = allocate(len(texts), np.uint32)

    def encode_share(rows: slice) -> Dictionary:
        dictionary, row = Dictionary(), rows.start
        for chunk in texts[rows].chunks:
            for some in spans(len(chunk), _BLOCK_ROWS):
                found = dictionary.encode(*_padded_text(chunk[some]))
                codes[row : row + len(found)] = found
                row += len(found)
        return dictionary

    shares = spans(len(texts), len(texts) // job.threads + 1)
    whole, *others = job.map(encode_share, shares, _STAGE)
    for rows, other in zip(shares[1:], others, strict=True):
        translate(codes[rows], whole.absorb(other), codes[rows])
    values = whole.names().rename(name)
    if texts.null_count:
        codes[pl.Series(texts.is_null()).to_numpy()] = len(values)
    return Column(codes, values.extend_constant(None, 1))


def _padded_text(texts: Any) -> tuple[Bytes, Spans]:
    """Copy the bytes of an Arrow array of text, since the kernels read a little past their end."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, _OFFSETS[str(texts.type)], texts.offset + len(texts) + 1)
    bounds = bounds[texts.offset :]
    text = allocate(bounds[-1] - bounds[0] + PADDING, np.uint8)
    text[:-PADDING] = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    bounds = (bounds - bounds[0]).astype(np.uint32)
    return text, Spans(bounds[:-1], bounds[1:])
