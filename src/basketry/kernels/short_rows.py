"""Rows of at most 64 entries, each kept as one word with a bit for each entry."""

from typing import NamedTuple

import numpy as np

from basketry.host.memory import allocate
from basketry.kernels.arrays import Ids, Words
from basketry.kernels.bitsets import clear
from basketry.kernels.jit import kernel, step, view
from basketry.kernels.machine import bits_at, choose, lowest_bit
from basketry.kernels.projected_rows import HEADER, scatter_hash
from basketry.kernels.workspace import DROPPED

MOST_ENTRIES = 64
_MOST_SLOTS = 1 << 15
_CELLS_PER_ENTRY_TO_MERGE = 128
_ONE = np.uint64(1)


class ShortRows(NamedTuple):
    """The entries and the weight of each row, and working space."""

    masks: Words
    weights: Words
    spare: Words


@step
def words_for(n_rows: int) -> int:
    """Return the words that `short_rows_in` needs."""
    return 2 * (n_rows + 2) + 2 * _MOST_SLOTS


@view
def short_rows_in(words: Words) -> ShortRows:
    """Share out `words`, whose number came from `words_for`."""
    room = words.size // 2 - _MOST_SLOTS
    return ShortRows(words[:room], words[room : 2 * room], words[2 * room :])


@step
def is_worth_merging(n_cells: int, n_entries: int) -> bool:
    """Say whether rows fit a word, and are so many that some are likely to be equal."""
    return n_entries <= MOST_ENTRIES and n_cells >= _CELLS_PER_ENTRY_TO_MERGE * n_entries


@step
def pack_rows(rows: Ids, renumbered: Ids, out: ShortRows) -> int:
    """Write the rows that hold a pair, and count them. A header must end `rows`.

    The last cell of `renumbered` is for the headers, and must be DROPPED.
    """
    # The bits are never cleared, so a row is the difference between its header and the next.
    n_headers, so_far, headers = np.uint64(0), np.uint64(0), np.uint32(renumbered.size - 1)
    for cell in rows:
        index = renumbered[min(cell, headers)]
        so_far ^= np.uint64(index != DROPPED) << np.uint64(index & 63)
        out.masks[n_headers], out.weights[n_headers] = so_far, cell
        n_headers += np.uint64(cell >= HEADER)
    n_rows = np.uint64(0)
    for row in range(int(np.int64(n_headers)) - 1):
        mask = out.masks[row] ^ out.masks[row + 1]
        out.masks[n_rows], out.weights[n_rows] = mask, out.weights[row] - np.uint64(HEADER)
        n_rows += np.uint64(mask & (mask - _ONE) != 0)
    return int(np.int64(n_rows))


@step
def merge_rows(rows: ShortRows, n_rows: int) -> int:
    """Fold equal rows into one heavier row, and return how many are left.

    A slot remembers only the last row that fell in it. A missed merge costs time, not accuracy.
    """
    n_slots = 256
    while n_slots < min(n_rows, _MOST_SLOTS):
        n_slots *= 2
    masks, weights, slots = rows
    clear(slots[: 2 * n_slots])
    n_kept = 0
    for row in range(n_rows):
        mask, weight = masks[row], weights[row]
        slot = np.uint64(2 * scatter_hash(mask ^ (mask >> np.uint64(32)), n_slots))
        is_new = slots[slot] != mask
        place = np.uint64(choose(is_new, n_kept, slots[slot + _ONE]))
        slots[slot], slots[slot + _ONE] = mask, place
        masks[np.uint64(n_kept)], weights[np.uint64(n_kept)] = mask, 0
        weights[place] += weight
        n_kept += is_new
    return n_kept


@step
def unpack_rows(rows: ShortRows, n_rows: int, out: Ids) -> int:
    """Write the rows as cells again, and return their end."""
    end = 0
    for row in range(n_rows):
        out[np.uint64(end)], mask = HEADER + rows.weights[row], rows.masks[row]
        end += 1
        while mask:
            out[np.uint64(end)] = lowest_bit(mask)
            mask &= mask - _ONE
            end += 1
    out[end] = HEADER
    return end


@step
def count_words(weights: Words) -> int:
    """Return the words that `transpose_rows` gives each bitset."""
    n_words = 0
    for plane in range(_count_planes(weights)):
        n_bits = np.uint64(0)
        for row in range(weights.size):
            n_bits += weights[row] >> np.uint64(plane) & _ONE
        n_words += (int(np.int64(n_bits)) + 63) >> 6
    return n_words


@step
def transpose_rows(rows: ShortRows, n_rows: int, out: Words, shifts: Words) -> None:
    """Fill `out` with a bitset for each entry. A bit of word `i` counts `2 ** shifts[i]`.

    A row of weight 5 gets a bit in the words that count 1 each, and one in those that count 4.
    """
    block, word, n_entries = rows.spare, 0, out.size // shifts.size
    for plane in range(_count_planes(rows.weights[:n_rows])):
        row = 0
        while True:
            n_held = 0
            while row < n_rows and n_held < 64:
                block[np.uint64(n_held)] = rows.masks[np.uint64(row)]
                n_held += int(np.int64(rows.weights[np.uint64(row)]) >> plane) & 1
                row += 1
            if not n_held:
                break
            in_use = ~np.uint64(0) >> np.uint64(64 - n_held)
            for entry in range(n_entries):
                out[np.uint64(entry * shifts.size + word)] = bits_at(block, entry) & in_use
            shifts[word] = plane
            word += 1


@step
def _count_planes(weights: Words) -> int:
    """Return the number of binary digits of the greatest weight."""
    every, n_planes = np.uint64(0), 0
    for row in range(weights.size):
        every |= weights[row]
    while every >> np.uint64(n_planes):
        n_planes += 1
    return n_planes


@kernel
def _merge_cells(rows: Ids, end: int, same: Ids, words: Words) -> int:
    short = short_rows_in(words)
    return unpack_rows(short, merge_rows(short, pack_rows(rows[: end + 1], same, short)), rows)


def merge_equal_rows(rows: Ids, end: int, n_rows: int, n_entries: int) -> int:
    """Merge the equal ones among at most `n_rows`, if that is worth it, and return the new end."""
    if not is_worth_merging(end, n_entries):
        return end
    same = np.append(np.arange(n_entries), DROPPED).astype(np.uint32)
    return _merge_cells(rows, end, same, allocate(words_for(n_rows), np.uint64))
