"""One thread's work on a run of lines."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from basketry.errors import BasketryError
from basketry.kernels.arrays import Ids
from basketry.kernels.text import Lines, Picked, Spans, pick_cells, pick_column, split_cells
from basketry.messages import Message, use
from basketry.reading.sources.chunks import Chunk
from basketry.reading.sources.dictionary import Dictionary
from basketry.reading.sources.head import MOST_FOOTERS, Head, count_footer
from basketry.reading.sources.scan import Pool

_NOTHING = np.empty(0, np.uint32)


class Request:
    """The columns that are wanted from one file, by their place in it."""

    def __init__(
        self,
        name: str,
        head: Head,
        columns: list[int],
        pool: Pool | None,
        pooled: list[int],
        width: int,
    ) -> None:
        self.name, self.head, self.columns = name, head, columns
        self.pool, self.pooled, self.width = pool, pooled, width
        self.wanted = np.zeros(width + 1, np.bool_)
        self.wanted[pooled] = True
        self.place_in_pool = np.zeros(width + 1, np.uint32)
        self.place_in_pool[pooled] = np.arange(len(pooled))
        absent = ((pool and pool.absent) or "").encode()
        self.absent = int.from_bytes(absent, "little") | len(absent) << 56 if len(absent) < 8 else 0


class Piece(NamedTuple):
    """What one run of lines held, in the codes of the scanner that read it."""

    turn: int
    scanner: "Scanner"
    n_rows: int
    n_blank: int
    n_totals: int
    #: The codes for each column asked for, then for the pool.
    codes: dict[int, Ids]
    sizes: Ids
    places: Ids


class Scanner:
    """Turns runs of lines into codes, with a dictionary for each column."""

    def __init__(self, n_slots: int) -> None:
        self.chunk = Chunk()
        self.dictionaries = {slot: Dictionary() for slot in range(n_slots)}
        self._has_runs = set(self.dictionaries)

    def scan(self, request: Request) -> Piece:
        """Read the lines that are in the chunk."""
        chunk, lines = self.chunk, self.chunk.lines()
        n_filled = len(lines.firsts)
        if chunk.is_last and n_filled and request.head.has_end:
            edges = [*lines.bounds[lines.firsts[-MOST_FOOTERS:]], chunk.size]
            last = [chunk.text[start:stop].tobytes() for start, stop in pairwise(edges)]
            end = n_filled - count_footer(last, request.head.sample.has_header)
            lines = Lines(lines.bounds, lines.firsts[:end], lines.widths[:end])
        n_rows = len(lines.firsts)
        if not request.wanted[-1] and lines.widths.max(initial=0) > request.width:
            raise self._too_wide(lines, request)
        picked = chunk.room_to_pick(is_split=bool(request.pool and request.pool.split))
        codes = {
            slot: self._encode(lines, column, slot, picked)
            for slot, column in enumerate(request.columns)
        }
        sizes = places = _NOTHING
        if request.pool is not None:
            slot, n_cells = len(codes), self._pick_pool(lines, request, request.pool, picked)
            spans = Spans(picked.starts[:n_cells], picked.stops[:n_cells])
            codes[slot] = self.dictionaries[slot].encode(chunk.text, spans)
            sizes = picked.sizes[:n_rows].copy()
            if request.pool.absent is not None:
                places = request.place_in_pool.take(picked.columns[:n_cells])
        n_blank, n_totals = chunk.n_lines - n_filled, n_filled - n_rows
        return Piece(chunk.turn, self, n_rows, n_blank, n_totals, codes, sizes, places)

    def _encode(self, lines: Lines, column: int, slot: int, room: Picked) -> Ids:
        """Return the codes of one column. A run of equal cells is looked up only once."""
        text, starts, stops, n_rows = self.chunk.text, room.starts, room.stops, len(lines.firsts)
        runs = room.sizes[: n_rows if slot in self._has_runs else 0]
        n_picked = pick_column(text, lines, column, Spans(starts, stops), runs)
        if 2 * n_picked > n_rows:
            self._has_runs.discard(slot)
        return self.dictionaries[slot].encode(
            text, Spans(starts[:n_picked], stops[:n_picked]), runs
        )

    def _pick_pool(self, lines: Lines, request: Request, pool: Pool, picked: Picked) -> int:
        text = self.chunk.text
        if pool.split is None:
            return pick_cells(text, lines, request.wanted, request.absent, picked)
        cells = Spans(*np.empty((2, len(lines.firsts)), np.uint32))
        pick_column(text, lines, request.pooled[0], cells, _NOTHING)
        return split_cells(text, cells, ord(pool.split), pool.bracketed, picked)

    def _too_wide(self, lines: Lines, request: Request) -> BasketryError:
        line = int(np.argmax(lines.widths > request.width))
        return BasketryError(
            f"{request.name} has {request.width} columns, but {lines.widths[line]} cells in "
            f"{self.chunk.quote(int(lines.bounds[lines.firsts[line]]))}.",
            f"Put quotes around a cell that holds {request.head.separator!r}. ",
            Message("If each line is a basket, give ", use(layout="lines"), "."),
        )
