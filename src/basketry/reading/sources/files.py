"""Files, patterns of files and streams, opened by their format."""

import codecs
import glob
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

import polars as pl
from isal import igzip, isal_zlib

from basketry.errors import BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.sources.frame import FrameGrid, concat_frames
from basketry.reading.sources.grid import Grid, Origin
from basketry.reading.sources.json_files import open_json
from basketry.reading.sources.text import Part, TextGrid

_FORMATS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".arrow", ".feather", ".ipc"], "arrow"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
    ".json": "json",
}
_GZIP_ERRORS: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error)
_STREAM_BYTES = 2**22


def open_files(names: list[str | os.PathLike[str]], options: ReadOptions, stack: ExitStack) -> Grid:
    """Open the files that `names` give or match. They must all be of one format."""
    if names == ["-"] or names == [Path("-")]:
        stdin = getattr(sys.stdin, "buffer", sys.stdin)
        return open_stream("standard input", stdin, options, stack)
    paths = tuple(dict.fromkeys(path for name in names for path in _expand(Path(name))))
    name = paths[0].name if len(paths) == 1 else f"{len(paths)} files from {paths[0].name} on"
    origin, kind = Origin(name, paths), format_of(paths)
    if options.sheet is not None and kind != "workbook":
        raise BasketryError(f"sheet is for a workbook, and {name} is not one.")
    if kind == "workbook":
        from basketry.reading.sources.workbook import open_workbooks

        return open_workbooks(origin, options, stack)
    if kind in ("parquet", "arrow"):
        scan = pl.scan_parquet if kind == "parquet" else pl.scan_ipc
        return FrameGrid(origin, concat_frames([scan(path, glob=False) for path in paths]))
    parts = [_part(path, options.encoding) for path in paths]
    if kind == "text":
        return TextGrid(name, paths, parts, options, stack)
    return open_json(origin._replace(is_text=True), parts, options, stack)


def format_of(paths: Iterable[Path]) -> str:
    """Return the one format that the names of these files show."""
    kinds = {
        _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix, "text") for path in paths
    }
    if len(kinds) > 1:
        raise BasketryError(
            f"Files read together must have one format, got {' and '.join(sorted(kinds))}."
        )
    return kinds.pop()


def open_stream(name: str, stream: Any, options: ReadOptions, stack: ExitStack) -> Grid:
    """Open delimited text, or JSON Lines, from a file that is open already."""
    if isinstance(stream.read(0), str):
        stream, options = io.BytesIO(stream.read().encode()), replace(options, encoding=None)
    text = stack.enter_context(_as_utf8(name, _buffered(stream), options.encoding))
    parts = [Part(name, lambda: nullcontext(text), _STREAM_BYTES)]
    if cast(io.BufferedReader, text).peek(2).startswith(b'{"'):
        return open_json(Origin(name, is_text=True), parts, options, stack)
    return TextGrid(name, (), parts, options, stack)


def _expand(path: Path) -> list[Path]:
    path = path.expanduser()
    if path.is_dir():
        raise BasketryError(f"{path} is a folder.", f"To read its files, give '{path / '*.csv'}'.")
    if path.exists():
        return [path]
    if matches := sorted(filter(Path.is_file, map(Path, glob.glob(str(path), recursive=True)))):  # noqa: PTH207
        return matches
    raise BasketryError(f"There is no file {str(path)!r}.", "Check the name and the folder.")


def _part(path: Path, encoding: str | None) -> Part:
    @contextmanager
    def open_text() -> Iterator[BinaryIO]:
        with path.open("rb") as file, _as_utf8(path.name, file, encoding) as text:
            yield text

    return Part(path.name, open_text, _text_size(path) if path.is_file() else _STREAM_BYTES)


def _text_size(path: Path) -> int:
    size = path.stat().st_size
    if path.suffix.lower() != ".gz" or size < 4:
        return size
    with path.open("rb") as file:
        # A gzip file ends with the size of its text, which wraps at 4 GB.
        file.seek(-4, os.SEEK_END)
        return max(size, int.from_bytes(file.read(), "little"))


@contextmanager
def _as_utf8(name: str, file: io.BufferedReader, encoding: str | None) -> Iterator[BinaryIO]:
    stream: Any = igzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # type: ignore[no-untyped-call]
    if encoding is not None:
        pieces = codecs.iterdecode(iter(partial(stream.read, 2**16), b""), encoding)
        stream = io.BufferedReader(_Pieces(piece.encode() for piece in pieces))
    try:
        yield stream
    except _GZIP_ERRORS as error:
        raise BasketryError(f"{name} is a damaged gzip file: {error}.", "Fetch it again.") from None
    except UnicodeError:
        raise BasketryError(f"{name} is not text in the encoding {encoding}.") from None


def _buffered(stream: BinaryIO) -> io.BufferedReader:
    """Wrap a stream that belongs to the caller, and so must not be closed."""
    return io.BufferedReader(_Pieces(iter(partial(stream.read, 2**18), b"")))


class _Pieces(io.RawIOBase):
    """A stream of the bytes that an iterator gives."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
