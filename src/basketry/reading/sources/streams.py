"""The bytes of a file or a stream, unpacked, and what their start says they are."""

import bz2
import codecs
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from isal import igzip, isal_zlib

from basketry.errors import BasketryError

PEEK_BYTES = 2**14

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1\0",
    "sqlite": rb"SQLite format 3\0",
    "duckdb": rb".{8}DUCK..\0\0",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb".{257}ustar[\0 ]",
    "PDF": rb"%PDF-\d",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % each for each in _SIGNATURES.values()), re.DOTALL)
_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    "gzip": igzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_DAMAGE: tuple[Any, ...] = (
    EOFError,
    OSError,
    isal_zlib.error,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NOT_DATA = re.compile(r"(?i)(^|/)(__MACOSX/|\.|readme|licen[cs]e)|/$|\.(md|pdf|html)$")
_STREAM_BYTES = 2**22


class Part(NamedTuple):
    """One file, sheet or stream."""

    name: str
    open: Callable[[], AbstractContextManager[io.BufferedReader]]
    #: Roughly how many bytes it will give.
    size: int
    #: Whether it can be read from the start a second time.
    can_reopen: bool = True
    #: The file that holds these very bytes, if one does.
    path: Path | None = None

    def start(self) -> bytes:
        """Return the first bytes, and leave them to be read again."""
        with self.open() as stream:
            return stream.peek(PEEK_BYTES)

    def read(self) -> bytes:
        """Return all the bytes."""
        with self.open() as stream:
            return stream.read()


def part_of_bytes(name: str, content: bytes) -> Part:
    """Return a part for bytes that are in memory."""
    return Part(name, lambda: io.BufferedReader(io.BytesIO(content), PEEK_BYTES), len(content))


def part_of_stream(name: str, stream: Any) -> Part:
    """Return a part for an open file, which belongs to the caller and so is never closed."""
    reader = _reader(_Pieces(iter(partial(stream.read, 2**18), b"")), f"{name} cannot be read")
    return Part(name, lambda: nullcontext(reader), _STREAM_BYTES, can_reopen=False)


def part_of_file(path: Path, stack: ExitStack) -> Part:
    """Return a part for a file, or for a pipe that has a file's name."""

    def open_file() -> io.BufferedReader:
        try:
            return _reader(path.open("rb", buffering=0), f"{path.name} cannot be read")
        except OSError as error:
            raise BasketryError(f"{path} cannot be read: {error.strerror}.") from None

    if path.is_file():
        return Part(path.name, open_file, path.stat().st_size, path=path)
    return part_of_stream(path.name, stack.enter_context(open_file()))


def unpack(part: Part, stack: ExitStack) -> tuple[Part, str | None]:
    """Return what a part holds once it is uncompressed, and the binary format of that, if any."""
    kind = _format_of(part)
    if kind == "zip":
        return _unzip(part, stack)
    if kind is None or kind not in _UNPACKERS:
        return part, kind
    unpacker, failure = _UNPACKERS[kind], f"{part.name} is a damaged {kind} file"
    size = _gzip_size(part.path) if kind == "gzip" and part.path else 5 * part.size
    inner = _filtered(part, lambda packed: _reader(unpacker(packed), failure), stack)
    return inner._replace(size=max(size, part.size)), _format_of(inner)


def as_utf8(part: Part, encoding: str | None, stack: ExitStack) -> Part:
    """Return the part with its text turned from `encoding` into UTF-8."""

    def transcode(stream: io.BufferedReader) -> Iterator[bytes]:
        try:
            for text in codecs.iterdecode(iter(partial(stream.read, 2**16), b""), str(encoding)):
                yield text.encode()
        except UnicodeError:
            raise BasketryError(f"{part.name} is not text in the encoding {encoding}.") from None

    if encoding is None:
        return part
    return _filtered(
        part, lambda raw: io.BufferedReader(_Pieces(transcode(raw)), PEEK_BYTES), stack
    )


def _filtered(
    part: Part, wrap: Callable[[io.BufferedReader], io.BufferedReader], stack: ExitStack
) -> Part:
    @contextmanager
    def open_filtered() -> Iterator[io.BufferedReader]:
        with part.open() as stream, wrap(stream) as filtered:
            yield filtered

    if part.can_reopen:
        return part._replace(open=open_filtered, path=None)
    only = stack.enter_context(open_filtered())
    return part._replace(open=lambda: nullcontext(only))


def _format_of(part: Part) -> str | None:
    found = _SIGNATURE.match(part.start())
    return list(_SIGNATURES)[found.lastindex - 1] if found and found.lastindex else None


def _unzip(part: Part, stack: ExitStack) -> tuple[Part, str | None]:
    """Return the one table in an archive. A workbook is an archive too, and stays whole."""
    if part.path is None:
        part = part_of_bytes(part.name, part.read())
    failure = f"{part.name} is a damaged zip file"
    try:
        archive = stack.enter_context(zipfile.ZipFile(part.path or io.BytesIO(part.read())))
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return part, "workbook"
        names = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
        if len(names) == 1:
            archive.open(names[0]).close()
    except (*_DAMAGE, RuntimeError) as error:
        raise BasketryError(f"{part.name} cannot be unzipped: {error}.") from None
    if len(names) != 1:
        listed = f": {', '.join(names[:5])}" if names else ""
        raise BasketryError(
            f"A zip file must hold one table, and {part.name} holds {len(names):,}{listed}.",
            "Unzip it, and give the files that you mean.",
        )
    name, size = PurePosixPath(names[0]).name, archive.getinfo(names[0]).file_size
    member = Part(name, lambda: _reader(archive.open(names[0]), failure), size)
    kind = _format_of(member)
    return member, "workbook" if kind == "zip" else kind


def _gzip_size(path: Path) -> int:
    with path.open("rb") as file:
        # A gzip file ends with the size of its text, which wraps at 4 GB.
        file.seek(max(-4, -path.stat().st_size), os.SEEK_END)
        return int.from_bytes(file.read(), "little")


def _reader(stream: Any, failure: str) -> io.BufferedReader:
    return io.BufferedReader(_Guarded(stream, failure), PEEK_BYTES)


class _Guarded(io.RawIOBase):
    """A stream that reports its own read errors as faults in the user's file."""

    def __init__(self, stream: Any, failure: str) -> None:
        self._stream, self._failure = stream, failure

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))
        except _DAMAGE as error:
            raise BasketryError(f"{self._failure}: {error}.") from None

    def readall(self) -> bytes:
        return b"".join(iter(partial(self.read, 2**22), b""))

    def close(self) -> None:
        self._stream.close()
        super().close()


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
