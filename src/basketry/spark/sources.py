"""The Arrow batches of a partition, opened as sources for the local reader."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.sample import MOST_ROWS
from basketry.reading.sources.files import is_delimited
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.head import Head, read_head
from basketry.reading.sources.scan import Origin, TableSource
from basketry.reading.sources.streams import part_of_bytes
from basketry.reading.sources.text import TextSource
from basketry.spark.worker import in_runs

BLOCK_BYTES = 1 << 25
#: The columns that are selected from Spark's text reader. `is_end` marks a split that reaches a
#: file's last 8 KB, where a row of totals may be.
LINE_COLUMNS = (
    "binary(value) AS line",
    "xxhash64(_metadata.file_path, _metadata.file_block_start) AS split",
    "_metadata.file_block_start = 0 AS is_top",
    "_metadata.file_block_start + _metadata.file_block_length + 8192 > _metadata.file_size"
    " AS is_end",
)


class Rows(NamedTuple):
    """How to open the rows of a DataFrame, whose columns have been renamed by position."""

    origin: Origin
    names: list[str]
    #: The type of each timestamp column in the Parquet file, since Spark converts those columns.
    timestamps: Mapping[str, pl.Datetime]

    def open_first(self, batches: Iterator[Any]) -> tuple["Rows", TableSource | None]:
        """Return this opener, and a source for the first block if there are any rows."""
        return self, next(self.open(batches), None)

    def open(self, batches: Iterator[Any]) -> Iterator[TableSource]:
        """Yield a source for each block."""
        for table in _tables(batches):
            frame = pl.DataFrame(table.rename_columns(self.names))
            stored = [
                _as_stored(frame[n], dtype) for n, dtype in self.timestamps.items() if n in frame
            ]
            yield FrameSource(self.origin, frame.with_columns(stored))


class Lines(NamedTuple):
    """How to open the lines of text files, which come as `LINE_COLUMNS`."""

    origin: Origin
    options: ReadOptions
    #: The format that was detected in the first file, and the lines that come before its data.
    head: Head | None = None
    top: tuple[bytes, ...] = ()

    def open_first(self, batches: Iterator[Any]) -> tuple["Lines", TableSource | None]:
        """Return this opener with its `head` filled in, and a source for the first block."""
        import pyarrow as pa

        if (table := next(_tables(batches), None)) is None:
            return self, None
        tops = table.filter(table["is_top"])
        first = tops["line"][: (self.options.skip_rows or 0) + 2 * MOST_ROWS].to_pylist()
        first = first[: int(np.sum(tops["split"].to_numpy() == tops["split"][0].as_py()))]
        start = b"\n".join([*first, b""])
        if self.options.skip_rows is None and not is_delimited(self.origin.paths[0].name, start):
            raise not_readable(self.origin.name)
        head = read_head(self.origin.name, io.BytesIO(start), self.options)
        opened = self._replace(head=head._replace(rest=b""), top=tuple(first[: head.n_lines]))
        blocks = list(opened._blocks(iter(table.to_batches())))
        lines = pa.chunked_array(
            [chunk for lines, _, _ in blocks for chunk in lines.chunks], table["line"].type
        )
        return opened, opened._as_source(lines, is_top=True, is_end=blocks[-1][2])

    def open(self, batches: Iterator[Any]) -> Iterator[TableSource]:
        """Yield a source for each block."""
        for lines, is_top, is_end in self._blocks(batches):
            yield self._as_source(lines, is_top=is_top, is_end=is_end)

    def _blocks(self, batches: Iterator[Any]) -> Iterator[tuple[Any, bool, bool]]:
        """Yield lines of data, with whether they are the first and the last of their file."""
        for _, runs in groupby(_split_runs(batches), lambda run: run["split"][0].as_py()):
            tables = _tables(runs)
            table, is_first = next(tables), True
            while table is not None:
                following, lines = next(tables, None), table["line"]
                if is_top := is_first and table["is_top"][0].as_py():
                    self._check_top(lines[: len(self.top)].to_pylist())
                    lines = lines[len(self.top) :]
                yield lines, is_top, following is None and table["is_end"][0].as_py()
                table, is_first = following, False

    def _as_source(self, lines: Any, *, is_top: bool, is_end: bool) -> TextSource:
        assert self.head is not None
        head = self.head._replace(n_titles=self.head.n_titles * is_top, has_end=is_end)
        part = part_of_bytes(self.origin.name, _join(lines))
        return TextSource(self.origin, [part], self.options, ExitStack(), head)

    def _check_top(self, lines: list[bytes]) -> None:
        """Refuse a file whose header differs from that of the file that was sampled."""
        assert self.head is not None
        last = slice(len(self.top) - 1 if self.head.sample.has_header else 0, None)
        if self.top and lines[last] != list(self.top[last]):
            found, wanted = (b" ".join(each).decode(errors="replace") for each in (lines, self.top))
            raise BasketryError(
                f"On Spark, text files that are read together must start alike, "
                f"got {found[:80]!r} and {wanted[:80]!r}.",
                "Load them as DataFrames and join those with unionByName.",
            )


def not_readable(name: str) -> BasketryError:
    """Return the error for a format that is read on one machine only."""
    return BasketryError(
        f"On Spark a path must be Parquet or delimited text, and {name} is not.",
        "Load it as a DataFrame, or mine on one machine.",
    )


def _as_stored(cells: pl.Series, dtype: pl.Datetime) -> pl.Series:
    """Convert timestamps from the time zone of the Spark session back to that of their file."""
    if cells.dtype.is_integer():
        cells = cells.cast(pl.Datetime("ns"))
    return cells.dt.convert_time_zone(dtype.time_zone or "UTC").dt.replace_time_zone(None)


def _tables(batches: Iterable[Any]) -> Iterator[Any]:
    """Gather Arrow batches into tables of about a block's size."""
    import pyarrow as pa

    runs = in_runs(filter(len, batches), lambda batch: batch.nbytes, BLOCK_BYTES)
    return map(pa.Table.from_batches, runs)


def _split_runs(batches: Iterator[Any]) -> Iterator[Any]:
    """Cut batches of lines wherever another split of the files starts."""
    for batch in filter(len, batches):
        splits = batch["split"].to_numpy()
        for start, end in pairwise([0, *np.flatnonzero(np.diff(splits)) + 1, len(splits)]):
            yield batch.slice(start, end - start)


def _join(lines: Any) -> bytes:
    """Join an Arrow column of lines back into the bytes of a text file."""
    import pyarrow as pa
    import pyarrow.compute as pc

    whole = pa.ListArray.from_arrays([0, len(lines)], lines.cast(pa.binary()).combine_chunks())
    return bytes(pc.binary_join(whole, b"\n")[0].as_py()) + b"\n" * bool(len(lines))
