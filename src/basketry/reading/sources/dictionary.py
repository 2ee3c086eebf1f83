"""Codes for the distinct pieces of a text."""

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.host.memory import allocate
from basketry.kernels.arrays import Bytes, Ids
from basketry.kernels.entries import translate
from basketry.kernels.names import empty_table, intern
from basketry.kernels.text import Spans

_MAX_BYTES = 2**32 - 2**16
_BLOCK_CODES = 2**23
_BINARY = na.c_schema(na.large_binary())
_NO_RUNS = np.empty(0, np.uint32)


class Dictionary:
    """Numbers each distinct name as it is first met. It serves one thread."""

    def __init__(self) -> None:
        self._table = empty_table(2**12, 2**17)
        self._n_known = 1
        #: Code 0 is the empty name. This is 1 until that has been met.
        self.first_used = 1
        self._spare, self._n_coded = np.empty(0, np.uint32), 0

    def encode(self, text: Bytes, names: Spans, runs: Ids = _NO_RUNS) -> Ids:
        """Return the code of each of the names in `text`, or of those that `runs` numbers."""
        # Codes are cut from blocks that double in size, since the allocator gives only large
        # blocks back to the system.
        size = len(runs) or len(names.starts)
        if size > len(self._spare):
            self._spare = allocate(max(size, min(self._n_coded, _BLOCK_CODES)), np.uint32)
        codes, self._spare = self._spare[:size], self._spare[size:]
        self._n_coded += size
        found = self._encode_into(np.empty_like(names.starts) if len(runs) else codes, text, names)
        if self.first_used and not found.all():
            self.first_used = 0
        if len(runs):
            translate(runs, found, codes)
        return codes

    def _encode_into(self, codes: Ids, text: Bytes, names: Spans) -> Ids:
        done = 0
        while True:
            rest = Spans(names.starts[done:], names.stops[done:])
            n_done, self._n_known = intern(text, rest, self._table, self._n_known, codes[done:])
            done += n_done
            if done == len(codes):
                return codes
            self._grow()

    def absorb(self, other: "Dictionary") -> Ids:
        """Learn the names of `other`, and return the code here for each code there."""
        self._spare = np.empty(0, np.uint32)
        self.first_used = min(self.first_used, other.first_used)
        codes = np.arange(other._n_known, dtype=np.uint32)
        return (
            codes if other is self else self._encode_into(codes, other._table.text, other._spans())
        )

    def names(self) -> pl.Series:
        """Return the name for each code. Polars raises an error if one is not UTF-8."""
        offsets = self._table.offsets[: self._n_known + 1].astype(np.int64)
        buffers = [None, offsets, self._table.text[: offsets[-1]]]
        names = pl.Series(na.c_array_from_buffers(_BINARY, self._n_known, buffers, 0))
        return names.cast(pl.String)

    def has_quotes(self) -> bool:
        """Say whether any name has a double quote in it."""
        return bool((self._bytes() == ord('"')).any())

    def may_have_blanks(self) -> bool:
        """Say whether any name starts or ends with anything but visible ASCII."""
        signed, bounds = self._bytes().view(np.int8), self._table.offsets[1 : self._n_known + 1]
        if signed.min(initial=127) > ord(" "):
            return False
        return bool(min(signed[bounds[:-1]].min(), signed[bounds[1:] - 1].min()) <= ord(" "))

    def _bytes(self) -> Bytes:
        return self._table.text[: self._table.offsets[self._n_known]]

    def _spans(self) -> Spans:
        offsets = self._table.offsets
        return Spans(offsets[: self._n_known], offsets[1 : self._n_known + 1])

    def _grow(self) -> None:
        text, known, room = self._table.text, self._spans(), len(self._table.keys)
        if self._n_known < room and len(text) >= _MAX_BYTES:
            raise BasketryError("The distinct values of one column take more than 4 GB.")
        n_names = room if self._n_known < room else room * (8 if room < 2**18 else 2)
        # Memory that is never written to costs nothing, so the text can have plenty.
        n_bytes = min(_MAX_BYTES, len(text) * (n_names // room if n_names > room else 4))
        self._table, self._n_known = empty_table(n_names, n_bytes), 1
        self._encode_into(np.empty(len(known.starts), np.uint32), text, known)
