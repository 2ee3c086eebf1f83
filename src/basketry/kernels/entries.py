"""Kernels that turn raw entries into sorted rows of distinct item ids."""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import SLACK, Ids, Longs, Sets, Words
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import ids_below, lowest_bit, popcount, prefetch, sort_16, sort_64

_LOOK_AHEAD = 24
_WIDEST_NETWORK = 64


class Tally(NamedTuple):
    """What `tally_rows` fills. The first two have a cell for each item and one for "no item"."""

    counts: Longs
    last_row: Longs
    sizes: Longs
    item_ids: Ids


@kernel
def count_codes(codes: Ids, counts: Longs) -> None:
    """Add one to the count of each code."""
    for code in codes:
        counts[code] += 1


@kernel
def translate(codes: Ids, new_codes: Ids, out: Ids) -> None:
    """Overwrite `out` with the new code for each code."""
    for i in range(codes.size):
        out[i] = new_codes[codes[i]]


@kernel
def group_codes(groups: Ids, codes: Ids, first: int, places: Longs, out: Ids) -> None:
    """Put each code at the next place of its group, for the groups from `first` that have one."""
    for i in range(groups.size):
        if i + _LOOK_AHEAD < groups.size:
            prefetch(places, groups[i + _LOOK_AHEAD] - first)
        group = groups[i] - first
        if 0 <= group < places.size:
            out[places[group]] = codes[i]
            places[group] += 1


@kernel
def tally_rows(rows: Sets, item_of: Ids, weights: Longs, tally: Tally) -> None:
    """List the distinct items of each row end to end, and count them.

    `weights` is empty if each row is one basket.
    """
    counts, last_row, sizes, item_ids = tally
    no_item = counts.size - 1
    kept = item_ids[:]
    for row in range(sizes.size):
        weight = weights[row] if weights.size else 1
        last_row[no_item] = row
        size = 0
        for code in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            item = item_of[code]
            if last_row[item] != row:
                last_row[item] = row
                counts[item] += weight
                kept[size] = item
                size += 1
        sizes[row] = size
        kept = kept[size:]


@step
def _sort_by_rank(ids: Ids, size: int, out: Ids) -> None:
    """Put each id in the place given by the number of smaller ones, counted 16 at a time."""
    last = (size - 1) & ~15
    in_last = (1 << (size - last)) - 1
    for item_id in ids[:size]:
        place = popcount(ids_below(ids, last, item_id) & in_last)
        for first in range(0, last, 16):
            place += popcount(ids_below(ids, first, item_id))
        out[np.uint64(place)] = item_id


@step
def _sort_by_bits(ids: Ids, bits: Words, out: Ids) -> None:
    """Set a bit for each id, then read the bits back in order and clear them."""
    for item_id in ids:
        bits[item_id >> 6] |= np.uint64(1) << np.uint64(item_id & 63)
    place = 0
    for i in range(bits.size):
        word, bits[i] = bits[i], 0
        while word:
            out[place] = 64 * i + lowest_bit(word)
            word &= word - np.uint64(1)
            place += 1


@step
def sort_ids(ids: Ids, size: int, bits: Words, out: Any) -> None:
    """Write the first `size` of some distinct ids to `out`, rising. `bits` is a zero for each id.

    `ids` must have `SLACK` readable cells after those.
    """
    if size * size > 24 * (size + bits.size):
        _sort_by_bits(ids[:size], bits, out)
    else:
        _sort_by_rank(ids, size, out)


@kernel
def sort_rows(sizes: Longs, items: Ids, id_of: Ids, bits: Words, out: Ids) -> None:
    """Write the ids of each row's distinct `items` to `out`, rising. `bits` is a zero for each id.

    `items` is overwritten, and has `SLACK` readable cells after its end.
    """
    for i in range(out.size):
        items[i] = id_of[items[i]]
    start = 0
    for size in sizes:
        if size > _WIDEST_NETWORK or start + _WIDEST_NETWORK > out.size:
            sort_ids(items[start:], size, bits, out[start:])
        elif size > SLACK:
            sort_64(items, start, size, out, start)
        else:
            sort_16(items, start, size, out, start)
        start += size
