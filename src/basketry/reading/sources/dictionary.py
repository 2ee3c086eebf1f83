"""Codes for the distinct pieces of a text."""

import nanoarrow as na
import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Bytes, Ids
from basketry.kernels.names import empty_table, intern
from basketry.kernels.text import Spans

_MAX_BYTES = 2**32 - 2**16


class Dictionary:
    """Numbers each distinct name as it is first met. It serves one thread."""

    def __init__(self) -> None:
        self._table = empty_table(2**12, 2**17)
        self._n_known = 1

    def encode(self, text: Bytes, names: Spans) -> Ids:
        """Return the code of each of the names in `text`."""
        codes = np.empty(len(names.starts), np.uint32)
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
        if other is self:
            return np.arange(self._n_known, dtype=np.uint32)
        return self.encode(other._table.text, other._spans())

    def names(self) -> pl.Series:
        """Return the name for each code. Polars raises an error if one is not UTF-8."""
        offsets = self._table.offsets[: self._n_known + 1].astype(np.int64)
        buffers = [None, offsets, self._table.text[: offsets[-1]]]
        names = pl.Series(na.c_array_from_buffers(na.large_binary(), self._n_known, buffers, 0))
        return names.cast(pl.String)

    def has_quotes(self) -> bool:
        """Say whether any name has a double quote in it."""
        return bool((self._bytes() == ord('"')).any())

    def may_have_blanks(self) -> bool:
        """Say whether any name has more than visible ASCII in it, as order numbers seldom do."""
        return bool(self._bytes().view(np.int8).min(initial=127) <= ord(" "))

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
        self.encode(text, known)
