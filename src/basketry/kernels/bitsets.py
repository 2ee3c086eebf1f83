"""Sets of rows as bits, 64 to a word."""

import numpy as np

from basketry.kernels.arrays import Words
from basketry.kernels.jit import step
from basketry.kernels.machine import popcount


@step
def set_bit(words: Words, start: int, bit: int) -> None:
    """Set a bit of the bitset that begins at word `start`."""
    words[np.uint64(start + (bit >> 6))] |= np.uint64(1) << np.uint64(bit & 63)


@step
def clear(words: Words) -> None:
    """Unset every bit."""
    for i in range(words.size):
        words[i] = 0


@step
def intersect(left: Words, right: Words, out: Words) -> int:
    """Overwrite `out` with the shared bits, and count them."""
    count = 0
    for i in range(out.size):
        shared = left[i] & right[i]
        out[i] = shared
        count += popcount(shared)
    return count


@step
def intersect_weighted(left: Words, right: Words, shifts: Words, out: Words) -> int:
    """Overwrite `out` with the shared bits, and count each bit of word `i` as `2 ** shifts[i]`."""
    count = 0
    for i in range(out.size):
        shared = left[i] & right[i]
        out[i] = shared
        count += popcount(shared) << np.int64(shifts[i])
    return count
