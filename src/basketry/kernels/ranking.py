"""Ranking rows by sorting one word for each.

Sorting values is several times quicker than sorting positions. So a word holds a row's tier, then
the leading bits of its score, then the row itself.
"""

import numpy as np

from basketry.kernels.arrays import Bytes, Flags, Floats, Ids, Longs, Words
from basketry.kernels.jit import kernel
from basketry.kernels.machine import prefetch

TIER_BITS = 4
_LOOKAHEAD = 64
_SIGN, _ALL = np.uint64(1 << 63), np.uint64(2**64 - 1)
_INFINITY = np.uint64(0x7FF << 52)


@kernel
def pack_ranks(scores: Words, tiers: Bytes, first_row: int, row_mask: int, out: Words) -> bool:
    """Write words that rise with the tier and as the score falls, given the bits of each score.

    Say whether any score had bits for which there is no room.
    """
    lost = np.uint64(0)
    for i in range(out.size):
        size = scores[i] & ~_SIGN
        lost |= size
        # The bits of a float rise with its size. Both zeros get one key, and NaN the last.
        key = _SIGN + size if scores[i] & _SIGN else _SIGN - size
        key = (_ALL if size > _INFINITY else key) >> np.uint64(TIER_BITS)
        if tiers.size:
            key |= np.uint64(tiers[i]) << np.uint64(64 - TIER_BITS)
        out[i] = (key & ~np.uint64(row_mask)) | np.uint64(first_row + i)
    return bool(
        lost << np.uint64(64 - TIER_BITS) or lost >> np.uint64(TIER_BITS) & np.uint64(row_mask)
    )


@kernel
def unpack_ranks(packed: Words, scores: Floats, row_mask: int, out: Longs, is_late: Flags) -> None:
    """Write the rows of `packed`, and flag each that beats the one before in the bits cut off.

    `packed` may start with one word more, which only serves as the one before.
    """
    mask, n_before = np.uint64(row_mask), packed.size - out.size
    before = packed[0]
    score_before = scores[before & mask]
    for i in range(out.size):
        word = packed[i + n_before]
        # With no branch, many of these scattered reads are under way at once.
        out[i], score = word & mask, scores[word & mask]
        is_late[i] = ((word ^ before) <= mask) & (score > score_before)
        before, score_before = word, score


@kernel
def take_cells(cells: Ids, width: int, rows: Longs, out: Ids) -> None:
    """Copy out some rows of a column whose values take one cell each, or two."""
    for i in range(rows.size):
        if i + _LOOKAHEAD < rows.size:
            prefetch(cells, width * rows[i + _LOOKAHEAD])
        place = np.uint64(width * rows[i])
        out[np.uint64(width * i)] = cells[place]
        if width == 2:
            out[np.uint64(width * i + 1)] = cells[place + np.uint64(1)]
