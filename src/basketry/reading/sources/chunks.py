"""A stream of text, handed out to threads in runs of whole lines."""

import re
import threading
from typing import BinaryIO

import numpy as np

from basketry.errors import BasketryError
from basketry.host.memory import allocate
from basketry.kernels.arrays import Ids
from basketry.kernels.text import PADDING, Lines, Marks, Picked, list_lines, mark_breaks

MAX_LINE_BYTES = 2**24
#: With its padding it is a power of two, which wastes none of the memory that it is given.
CHUNK_BYTES = 2**19 - PADDING

_TAIL_BYTES = 2**13


class Chunk:
    """One thread's run of lines, with the working space to take it apart."""

    def __init__(self) -> None:
        self.reserve(CHUNK_BYTES)
        self._cells: dict[str, Ids] = {}
        #: Which run of its file this is, and how many lines came before it.
        self.turn = self.lines_before = 0
        self.size = self.n_lines = self._n_fields = 0
        self.is_last = False

    def reserve(self, capacity: int) -> None:
        """Make room for this many bytes, forgetting what was held."""
        self.capacity = capacity
        self.text = allocate(capacity + PADDING, np.uint8)
        self.marks = Marks(*np.empty((2, capacity // 64 + 2), np.uint64))

    def lines(self) -> Lines:
        """List the lines that are not blank."""
        self._n_fields = int(np.bitwise_count(self.marks.fields[: self.size // 64 + 1]).sum())
        bounds = self._room("bounds", self._n_fields)
        firsts, widths = (self._room(name, self.n_lines) for name in ("firsts", "widths"))
        n_filled = list_lines(self.text, self.size, self.marks, Lines(bounds, firsts, widths))
        return Lines(bounds, firsts[:n_filled], widths[:n_filled])

    def room_to_pick(self, *, is_split: bool = False) -> Picked:
        """Return room for every field of the `lines` or, if fields are split, for every piece."""
        n_most = self.size if is_split else self._n_fields
        lengths = (n_most, n_most, self._n_fields, self.n_lines)
        return Picked._make(map(self._room, Picked._fields, lengths))

    def _room(self, name: str, length: int) -> Ids:
        """Return working space, which is kept for the next run of lines."""
        if len(self._cells.get(name, ())) < length + PADDING:
            self._cells[name] = allocate(length + length // 8 + PADDING, np.uint32)
        return self._cells[name]

    def quote(self, at: int) -> str:
        """Give the number and the start of the line that holds byte `at`, for a message."""
        before = self.text[:at].tobytes()
        start = max(before.rfind(b"\n"), before.rfind(b"\r")) + 1
        line = re.split(b"[\r\n]", self.text[start : start + 80].tobytes())[0]
        number = self.lines_before + len(before[:start].splitlines()) + 1
        return f"line {number:,} ({line.decode(errors='replace')!r})"


class Chunks:
    """Cuts a stream at line ends that are outside quotes."""

    def __init__(self, name: str, stream: BinaryIO, start: bytes, separator: str, n_lines: int):
        self._name, self._stream, self._separator = name, stream, ord(separator)
        self._rest, self._n_lines = start, n_lines
        self._turn, self._is_spent = 0, False
        self._lock = threading.Lock()

    def fill(self, chunk: Chunk) -> bool:
        """Put the next lines into `chunk`, or say that there are none."""
        with self._lock:
            chunk.turn, chunk.lines_before, chunk.size = self._turn, self._n_lines, 0
            while not chunk.size and (self._rest or not self._is_spent):
                self._cut(chunk)
            chunk.is_last = self._is_spent
            self._turn += 1
            self._n_lines += chunk.n_lines
        return chunk.size > 0

    def _cut(self, chunk: Chunk) -> None:
        size = len(self._rest)
        if 2 * size > chunk.capacity:
            chunk.reserve(2 * size)
        text = chunk.text.data
        text[:size] = self._rest
        while not self._is_spent and size < chunk.capacity:
            n_read = self._stream.readinto(text[size : chunk.capacity])  # type: ignore[attr-defined]
            size, self._is_spent = size + n_read, not n_read
        text[size : size + 2] = b"\n\n"
        size += self._is_spent and size > 0 and text[size - 1] != ord("\n")
        # The last lines may be totals, so they are kept for the last chunk, wherever it starts.
        n_marked = size if self._is_spent else size - min(_TAIL_BYTES, size // 4)
        chunk.size, chunk.n_lines, stray = mark_breaks(
            chunk.text, n_marked, self._separator, chunk.marks
        )
        self._rest = text[chunk.size : size].tobytes()
        if stray >= 0 or (self._is_spent and self._rest):
            place = chunk.quote(stray if stray >= 0 else chunk.size)
            raise quote_left_open(self._name, place)
        if n_marked - chunk.size > MAX_LINE_BYTES:
            raise line_too_long(self._name, f"{chunk.quote(chunk.size)} is longer")


def quote_left_open(name: str, place: str) -> BasketryError:
    """Return the error for a quote that swallows the lines after it."""
    return BasketryError(
        f"A quote is opened and not closed in {name}, {place}.",
        'Close it. Inside quotes, write a quote twice: "7"" tablet".',
    )


def line_too_long(name: str, which: str) -> BasketryError:
    """Return the error for a line past the limit."""
    return BasketryError(
        f"A line may have up to {MAX_LINE_BYTES >> 20} MB, and in {name} {which}.",
        "Check that this is a text file of baskets, and that no quote is left open.",
    )
