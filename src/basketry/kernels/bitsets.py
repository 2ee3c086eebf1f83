"""Sets of rows as bits, 64 to a word."""

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Words
from basketry.kernels.jit import step
from basketry.kernels.machine import popcount, words_outside

_BLOCK = 8


@step
def set_bit(words: Words, start: int, bit: int) -> None:
    """Set a bit of the bitset that begins at word `start`."""
    words[np.uint64(start + (bit >> 6))] |= np.uint64(1) << np.uint64(bit & 63)


@step
def clear(words: Words | Ids | Longs) -> None:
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
def is_subset(part: Words, whole: Words) -> bool:
    """Say whether `whole` has every bit of `part`, stopping at the first block that says no."""
    last = part.size - _BLOCK
    if last < 0:
        outside = np.uint64(0)
        for i in range(part.size):
            outside |= part[i] & ~whole[i]
        return not outside
    for first in range(0, last, _BLOCK):
        if words_outside(part, whole, first):
            return False
    return not words_outside(part, whole, last)
