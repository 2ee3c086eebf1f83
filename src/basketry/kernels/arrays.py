"""The array types that kernels take. Each is C-contiguous and writable."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.host.memory import Scalar, allocate
from basketry.kernels.jit import kernel
from basketry.kernels.machine import copy_ids, prefetch

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# Ids are unsigned because Numba tests every signed index for being negative.
Ids = NDArray[np.uint32]
Words = NDArray[np.uint64]

#: Kernels read and write this many ids at once, so some arrays have as many to spare at the end.
SLACK = 16
_LOOKAHEAD = 24


def offsets_of(sizes: NDArray[np.integer] | Flags) -> Longs:
    """Return where each run starts, and where the last ends, when runs are laid end to end.

    >>> offsets_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    offsets = allocate(len(sizes) + 1, np.int64)
    offsets[0] = 0
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def with_slack(length: int, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Return an empty array that has `SLACK` more cells after its end."""
    return allocate(length + SLACK, dtype)[:length]


class Sets(NamedTuple):
    """Sets of items, laid end to end: set `i` is `item_ids[offsets[i]:offsets[i + 1]]`, rising."""

    offsets: Longs
    item_ids: Ids

    @property
    def n_sets(self) -> int:
        """The number of sets."""
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Longs:
        """The number of items in each set."""
        return np.diff(self.offsets)

    def take(self, rows: NDArray[np.integer]) -> "Sets":
        """Return the sets at `rows`, in that order."""
        unsigned = rows.view(np.uint32) if rows.dtype == np.int32 else rows
        picks: Ids = np.require(unsigned, np.uint32, ["C", "W"])
        sized = Sets(allocate(len(rows) + 1, np.int64), np.empty(0, np.uint32))
        taken = sized._replace(item_ids=with_slack(_take_sets(self, picks, sized), np.uint32))
        _take_sets(self, picks, taken)
        return taken

    def keep(self, entries: Flags) -> "Sets":
        """Return the same sets with only the flagged entries of `item_ids`."""
        return Sets(offsets_of(entries)[self.offsets], self.item_ids[entries])


@kernel
def _take_sets(sets: Sets, rows: Ids, out: Sets) -> int:
    """Fill in the offsets of `out` and return the last, or its items once it has room for them."""
    offsets, item_ids = sets
    out.offsets[0] = end = 0
    if not out.item_ids.size:
        for i in range(rows.size):
            out.offsets[i + 1] = end = end + offsets[rows[i] + 1] - offsets[rows[i]]
        return end
    for i in range(rows.size):
        if i + 2 * _LOOKAHEAD < rows.size:
            prefetch(offsets, rows[i + 2 * _LOOKAHEAD])
            prefetch(item_ids, offsets[rows[i + _LOOKAHEAD]])
        start, place, end = offsets[rows[i]], end, out.offsets[i + 1]
        if start + end - place + SLACK > item_ids.size:
            for offset in range(end - place):
                out.item_ids[place + offset] = item_ids[start + offset]
            continue
        copy_ids(item_ids, start, out.item_ids, place)
        while end - place > SLACK:
            start, place = start + SLACK, place + SLACK
            copy_ids(item_ids, start, out.item_ids, place)
    return end
