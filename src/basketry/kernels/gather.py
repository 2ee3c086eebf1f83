"""Copying chosen sets into the buffers of a list column."""

import numpy as np

from basketry.kernels.arrays import Bytes, Ints, Longs
from basketry.kernels.jit import kernel
from basketry.kernels.machine import copy_block

_BLOCK = 16


@kernel
def total_size(offsets: Longs, picks: Ints) -> int:
    """Add up the sizes of the picked sets."""
    total = 0
    for pick in picks:
        total += offsets[np.uint64(pick + 1)] - offsets[np.uint32(pick)]
    return total


@kernel
def gather_sets(
    source: tuple[Longs, Bytes], width: int, picks: Ints, start: int, ends: Longs, out: Bytes
) -> None:
    """Fill `out` with the picked sets of `width`-byte values, and `ends` with where each ends.

    `ends` counts values, going on from `start`.
    """
    offsets, values = source
    place = 0
    for row in range(picks.size):
        first = offsets[np.uint32(picks[row])]
        size = offsets[np.uint64(picks[row] + 1)] - first
        ends[row] = start = start + size
        first, size = first * width, size * width
        if place + size + _BLOCK <= out.size and first + size + _BLOCK <= values.size:
            # Whole blocks run past the set, and the next set overwrites the excess.
            for i in range(0, size, _BLOCK):
                copy_block(values, first + i, out, place + i)
        else:
            for i in range(size):
                out[place + i] = values[first + i]
        place += size
