"""The array types that kernels take. Each is C-contiguous and writable."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.host.memory import allocate

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
# Ids are unsigned because Numba tests every signed index for being negative.
Ids = NDArray[np.uint32]
Words = NDArray[np.uint64]


def offsets_of(sizes: NDArray[np.integer] | Flags) -> Longs:
    """Return where each run starts, and where the last ends, when runs are laid end to end.

    >>> offsets_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    offsets = allocate(len(sizes) + 1, np.int64)
    offsets[0] = 0
    np.cumsum(sizes, out=offsets[1:])
    return offsets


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
        starts = self.offsets[rows]
        sizes = self.offsets[rows + 1] - starts
        offsets = offsets_of(sizes)
        shifts = np.repeat(starts - offsets[:-1], sizes)
        return Sets(offsets, self.item_ids[shifts + np.arange(offsets[-1])])

    def keep(self, entries: Flags) -> "Sets":
        """Return the same sets with only the flagged entries of `item_ids`."""
        return Sets(offsets_of(entries)[self.offsets], self.item_ids[entries])
