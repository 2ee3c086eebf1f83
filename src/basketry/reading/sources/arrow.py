"""A large Arrow table as a source, whose text is coded without being copied into Polars."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.host.memory import allocate
from basketry.jobs import Job
from basketry.kernels.arrays import offsets_of
from basketry.kernels.entries import translate
from basketry.reading.columns import Column, encode
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.frame import FrameSource, blame
from basketry.reading.sources.scan import Origin, Pool, Scan, TableSource, distinct_names

_STAGE = "Reading"
_FEWEST_ROWS = 2**16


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
        texts = [name for name in columns if table[name].type in ("string", "large_string")]
        others = [name for name in columns if name not in texts]
        wanted = list(dict.fromkeys([*others, *(pool.columns if pool else ())]))
        with blame(self.origin.name):
            frame = pl.DataFrame(pl.from_arrow(table.select(wanted), rechunk=False))
        scan = FrameSource(self.origin, frame).scan(others, pool, job)
        found = scan.columns | {name: _encode_text(name, table[name].chunks, job) for name in texts}
        return replace(scan, n_rows=table.num_rows, columns={name: found[name] for name in columns})


def _encode_text(name: str, chunks: list[Any], job: Job) -> Column:
    """Code each chunk on a thread, and then give the values of all the chunks one set of codes."""
    parts = job.map(lambda chunk: chunk.dictionary_encode("encode"), chunks, _STAGE)
    whole = encode(pl.concat([pl.Series(name, part.dictionary) for part in parts]))
    codes = allocate(sum(map(len, parts)), np.uint32)
    rows = offsets_of(np.array([len(part) for part in parts]))
    firsts = offsets_of(np.array([len(part.dictionary) for part in parts]))
    for part, row, first in zip(parts, rows, firsts, strict=False):
        # PyArrow's own `to_numpy` would import pandas, which takes longer than the whole read.
        own = np.from_dlpack(part.indices).astype(np.uint32)
        translate(own, whole.codes[first:], codes[row:])
    return Column(codes, whole.values)
