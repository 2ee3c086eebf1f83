"""Arrays whose memory is quick to get.

The system hands out memory a page at a time, as it is first written to. In a short job that costs
as much as the work does. So large arrays are laid on huge pages, and a few freed blocks are kept
for the next array, which leaves the process's own allocator as it is.
"""

import math
import weakref
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)

#: The most memory that is kept once its arrays are gone.
KEPT_BYTES = 1 << 26
_SMALLEST_BLOCK = 1 << 17
_LARGEST_KEPT = KEPT_BYTES // 4
_HUGE_PAGE = 1 << 21

# Each step on these lists is atomic. A lock could be met again by a finalizer, or lost in a fork.
_free: dict[int, list[NDArray[np.uint8]]] = {
    1 << bits: [] for bits in range(_SMALLEST_BLOCK.bit_length() - 1, _LARGEST_KEPT.bit_length())
}


def allocate(length: int, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Do what `np.empty` does."""
    n_bytes = int(length) * np.dtype(dtype).itemsize
    if n_bytes <= _SMALLEST_BLOCK // 2:
        return np.empty(length, dtype)
    if n_bytes > _LARGEST_KEPT:
        return _new_block(n_bytes)[:n_bytes].view(dtype)
    size = 1 << (n_bytes - 1).bit_length()
    try:
        block = _free[size].pop()
    except IndexError:
        block = _new_block(size)
    # Every view of an array that is made from a buffer keeps that array alive.
    array = np.frombuffer(block.data, dtype, int(length))
    weakref.finalize(array, _keep, block).atexit = False
    return array


def zeros(shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """Do what `np.zeros` does, for a table that will be written all over."""
    array = allocate(math.prod(shape), dtype)
    array.fill(0)
    return array.reshape(shape)


def _new_block(n_bytes: int) -> NDArray[np.uint8]:
    """On Linux NumPy asks for huge pages, which are given only where a whole one fits."""
    if n_bytes < _HUGE_PAGE // 2:
        return np.empty(n_bytes, np.uint8)
    whole = np.empty(n_bytes + -n_bytes % _HUGE_PAGE + _HUGE_PAGE, np.uint8)
    return whole[-whole.ctypes.data % _HUGE_PAGE :][:n_bytes]


def _keep(block: NDArray[np.uint8]) -> None:
    """Keep a block. If that is too much, let the largest go, as huge pages are soon had again."""
    _free[len(block)].append(block)
    excess = sum(size * len(blocks) for size, blocks in _free.items()) - KEPT_BYTES
    for size in reversed(_free):
        with suppress(IndexError):
            while excess > 0:
                _free[size].pop()
                excess -= size
        if excess <= 0:
            return
