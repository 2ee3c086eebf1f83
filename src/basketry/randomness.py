"""Random numbers that stay the same from one release of NumPy to the next."""

import zlib

import numpy as np
from numpy.typing import NDArray

#: NumPy promises that the streams of this class are frozen. Those of `Generator` may change.
Random = np.random.RandomState
Numbers = NDArray[np.int64]


def stream(seed: int, purpose: str) -> Random:
    """Return an independent stream for each purpose, so that adding one changes no other."""
    return Random(np.random.PCG64([seed, zlib.crc32(purpose.encode())]))


def draw_below(random: Random, limit: int | Numbers, size: int) -> Numbers:
    """Draw whole numbers uniformly from 0 up to a limit, which may differ for each."""
    # The default type, and with it the stream, differs on Windows.
    return random.randint(limit, size=size, dtype=np.int64)
