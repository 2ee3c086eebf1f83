"""Putting millions of rows in order."""

import numpy as np

from basketry.kernels.arrays import Flags, Floats, Longs


def best_first(scores: Floats, favoured: Flags | None = None) -> Longs:
    """Return the rows by falling score, NaN last and ties as they came, the favoured ones first.

    >>> best_first(np.array([1.0, np.nan, 3.0, 1.0, -np.inf])).tolist()
    [2, 0, 3, 4, 1]
    """
    # Integers that rise as the scores fall. Subtracting from 0 leaves no negative zero.
    keys = (0.0 - scores).view(np.int64)
    keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys[np.isnan(scores)] = np.iinfo(np.int64).max
    # Sorting values is several times quicker than sorting positions, so each key gives up its
    # last bits to carry its row. The few that needed those bits are then put right.
    row_bits = (1 << len(keys).bit_length()) - 1
    order = keys & ~row_bits
    order |= np.arange(len(keys))
    order.sort()
    order &= row_bits
    keys = keys[order]
    if (keys[1:] < keys[:-1]).any():
        order = order[np.argsort(keys, kind="stable")]
    if favoured is None or not favoured.any():
        return order
    is_first = favoured[order]
    return np.concatenate([order[is_first], order[~is_first]])
