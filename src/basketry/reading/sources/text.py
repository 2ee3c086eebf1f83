"""Delimited text, scanned on threads with memory for its entries alone."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ids, offsets_of
from basketry.kernels.entries import translate
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import trim
from basketry.reading.column_names import find_column
from basketry.reading.columns import Column
from basketry.reading.sources.chunks import CHUNK_BYTES, Chunks
from basketry.reading.sources.dictionary import Dictionary
from basketry.reading.sources.head import (
    FORMULA_CELL,
    NO_SEPARATOR,
    QUOTED_CELL,
    Head,
    not_text,
    read_head,
)
from basketry.reading.sources.scan import Origin, Pool, PooledCells, Scan
from basketry.reading.sources.scanner import Piece, Request, Scanner
from basketry.reading.sources.streams import Part

_CHUNKS_PER_TASK = 32
_SMALL_BYTES = 2**20
# Each keeps its own dictionaries, and more could not be fed from one stream anyway.
_MOST_SCANNERS = 8
_STAGE = "Reading"


class TextSource:
    """One or more parts with the same columns. The first says what those are."""

    def __init__(
        self,
        origin: Origin,
        parts: Sequence[Part],
        options: ReadOptions,
        stack: ExitStack,
        head: Head | None = None,
    ) -> None:
        """Open the first part. If its `head` is given, it holds only what comes after that."""
        self._parts = parts
        self._stream: BinaryIO | None = stack.enter_context(parts[0].open())
        self._head = head = head or read_head(parts[0].name, self._stream, options)
        self._options = options
        self.sample = head.sample
        self.is_small = sum(part.size for part in parts) < _SMALL_BYTES
        self.origin = origin._replace(
            can_reread=all(part.can_reopen for part in parts),
            is_text=True,
            separator=None if head.separator == NO_SEPARATOR else head.separator,
            labels={
                n: label for n, label in zip(self.sample.names, head.labels, strict=True) if label
            },
        )

    def scan(self, columns: list[str], pool: Pool | None, job: Job) -> Scan:
        """Read `columns` and `pool` for every row."""
        n_threads = 1 if self.is_small else min(job.threads, _MOST_SCANNERS)
        scanners = [Scanner(len(columns) + 1) for _ in range(n_threads)]
        pieces: list[Piece] = []
        n_titles, later_options = 0, self._options
        if len(self._parts) > 1:
            later_options = later_options.but(header=self.sample.has_header)
        for part in self._parts:
            with ExitStack() as stack:
                # The first scan goes on from where the head was read.
                stream, head, self._stream = self._stream, self._head, None
                if stream is None:
                    stream = stack.enter_context(part.open())
                    options = self._options if part is self._parts[0] else later_options
                    head = read_head(part.name, stream, options, head.separator)
                request = self._request(part.name, head, columns, pool)
                chunks = Chunks(part.name, stream, head.rest, head.separator, head.n_lines)
                pieces += _scan_part(chunks, part.size, request, scanners, job)
                n_titles += head.n_titles
        n_rows = sum(piece.n_rows for piece in pieces)
        dropped = {
            "blank": sum(piece.n_blank for piece in pieces),
            "headings": n_titles + sum(piece.n_totals for piece in pieces),
        }

        joined, cells = self._join(pieces, scanners, columns, pool, job), None
        if pool is not None:
            nothing = [np.empty(0, np.uint32)]
            offsets = offsets_of(np.concatenate(nothing + [piece.sizes for piece in pieces]))
            places = np.concatenate(nothing + [piece.places for piece in pieces])
            cells = PooledCells(offsets, joined.pop(), None if pool.absent is None else places)
        return Scan(n_rows, dict(zip(columns, joined, strict=True)), cells, dropped)

    def _join(
        self,
        pieces: list[Piece],
        scanners: list[Scanner],
        columns: list[str],
        pool: Pool | None,
        job: Job,
    ) -> list[Column]:
        """Put each column together from the codes that the threads gave it, and then the pool."""
        slots = [(name, None) for name in columns] + ([("item", pool)] if pool else [])
        merged = dict(enumerate(job.map(partial(_merge, scanners), range(len(slots)), _STAGE)))
        joined = []
        for slot, (name, kind) in enumerate(slots):
            dictionary, new_codes = merged.pop(slot)
            codes, copies = _plan_copies(pieces, slot, new_codes)
            tasks: list[Callable[[], Any]] = [partial(self._text, dictionary, kind), *copies]
            values, *_ = job.map(lambda task: task(), tasks, _STAGE)
            joined.append(Column(codes, values.rename(name)))
        return joined

    def _request(self, part: str, head: Head, columns: list[str], pool: Pool | None) -> Request:
        """Find the columns in a part, which may have them in another order than the first."""
        names = head.sample.names if head.sample.has_header else self.sample.names
        places = {name: place for place, name in enumerate(names)}

        def place_of(name: str) -> int:
            return places[name if name in places else find_column(name, names, f" in {part}")]

        if pool and pool.absent is not None and len(names) > len(self.sample.names):
            raise BasketryError(
                f"{part} has more columns than {self._parts[0].name}.",
                "One-hot tables that are read together must have the same columns.",
            )
        if pool and pool.is_open:
            others = [place_of(name) for name in set(self.sample.names) - set(pool.columns)]
            pooled = sorted(set(range(len(names) + 1)) - set(others))
        else:
            pooled = [place_of(name) for name in pool.columns] if pool else []
        return Request(part, head, [place_of(name) for name in columns], pool, pooled, len(names))

    def _text(self, dictionary: Dictionary, pool: Pool | None) -> pl.Series:
        try:
            text = dictionary.names()[dictionary.first_used :]
        except pl.exceptions.PolarsError:
            raise not_text(self.origin.name) from None
        if dictionary.may_have_blanks():
            text = trim(text)
        elif not dictionary.first_used:
            text = text.scatter(0, None)
        if (pool and pool.bracketed) or not dictionary.has_quotes():
            return text
        if pool and pool.split:
            return text.str.replace_all('""', '"', literal=True)
        inner = text.str.extract(QUOTED_CELL).str.replace_all('""', '"', literal=True)
        return trim(inner.fill_null(text).str.replace(FORMULA_CELL, "$1"))


def _scan_part(
    chunks: Chunks, size: int, request: Request, scanners: list[Scanner], job: Job
) -> list[Piece]:
    idle: SimpleQueue[Scanner] = SimpleQueue()
    for scanner in scanners:
        idle.put(scanner)

    def scan(most: int | None) -> list[Piece]:
        scanner, pieces = idle.get(), list[Piece]()
        try:
            while len(pieces) != most and not job.stop[0] and chunks.fill(scanner.chunk):
                pieces.append(scanner.scan(request))
        finally:
            idle.put(scanner)
        return pieces

    # Tasks of a set length give the progress bar its steps. The last ones run to the end.
    shares = [_CHUNKS_PER_TASK] * (size // (CHUNK_BYTES * _CHUNKS_PER_TASK))
    tasks = job.map(scan, [*shares, *[None] * len(scanners)], _STAGE)
    return sorted((piece for pieces in tasks for piece in pieces), key=lambda piece: piece.turn)


def _merge(scanners: list[Scanner], slot: int) -> tuple[Dictionary, dict[Scanner, Ids]]:
    """Make one dictionary of those that the threads kept, with the new codes for each thread's."""
    whole = scanners[0].dictionaries[slot]
    new_codes = {each: whole.absorb(each.dictionaries.pop(slot)) for each in scanners}
    for codes in new_codes.values():
        codes -= whole.first_used
    return whole, new_codes


def _plan_copies(
    pieces: list[Piece], slot: int, new_codes: dict[Scanner, Ids]
) -> tuple[Ids, list[Callable[[], Any]]]:
    """Return room for a whole column, and tasks that move the pieces into it."""
    places = offsets_of(np.array([len(piece.codes[slot]) for piece in pieces], np.int64))
    codes = allocate(places[-1], np.uint32)

    def copy(turns: slice) -> None:
        for piece, place in zip(pieces[turns], places[turns], strict=True):
            translate(piece.codes.pop(slot), new_codes[piece.scanner], codes[place:])

    return codes, [partial(copy, turns) for turns in spans(len(pieces), 4 + len(pieces) // 64)]
