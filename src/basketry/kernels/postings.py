"""An inverted index: for each item, the baskets that hold it."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets, Words
from basketry.kernels.bitsets import clear, set_bit
from basketry.kernels.jit import kernel, step, view
from basketry.kernels.machine import prefetch

#: How many rows ahead to prefetch.
LOOKAHEAD = 12
# Past this ratio of two lists' lengths, searching the longer is quicker than marking it.
_LOPSIDED = 16


class Postings(NamedTuple):
    """The rows in a chosen order, where a row's position is its *place*, and each item's places."""

    rows: Sets
    #: Where the row at each place starts and ends in `rows.item_ids`.
    starts: Ids
    ends: Ids
    #: Rising. An item that was left out of the index has none.
    places: Sets
    #: The baskets that each place stands for; empty if each is one basket.
    weights: Longs
    #: The places of each of the first few item ids again, as a row of bits.
    bitsets: Words


def in_order(rows: Sets, row_at: Ids, places: Sets, weights: Longs, n_bitsets: int = 0) -> Postings:
    """Return an index of the rows at these places, for `post_rows` and `fill_bitsets` to fill."""
    offsets = rows.offsets.astype(np.uint32)
    bitsets = np.zeros((n_bitsets, len(row_at) // 64 + 1), np.uint64)
    return Postings(rows, offsets.take(row_at), offsets[1:].take(row_at), places, weights, bitsets)


@view
def set_at(sets: Sets, row: int) -> Ids:
    """Return one of the sets."""
    return sets.item_ids[sets.offsets[row] : sets.offsets[row + 1]]


@step
def prefetch_row(postings: Postings, place: int) -> None:
    """Start to load the first two cache lines of the row at a place."""
    prefetch(postings.rows.item_ids, postings.starts[place])
    prefetch(postings.rows.item_ids, postings.starts[place] + 16)


@kernel
def post_rows(postings: Postings, start: int, stop: int, cursors: Longs, steps: Longs) -> None:
    """List the places from `start` to `stop` under their items, each at its item's cursor.

    The cursor of an item whose step is 0 stays where it is, which leaves it out without a branch.
    """
    for place in range(start, stop):
        prefetch_row(postings, min(place + LOOKAHEAD, stop - 1))
        for item_id in postings.rows.item_ids[postings.starts[place] : postings.ends[place]]:
            postings.places.item_ids[np.uint64(cursors[item_id])] = place
            cursors[item_id] += steps[item_id]


@step
def is_marked(marks: Words, place: int) -> int:
    """Return the bit of a place."""
    return int(np.int64(marks[np.uint64(place >> 6)] >> np.uint64(place & 63))) & 1


@step
def mark(marks: Words, places: Ids) -> None:
    """Set the bit of each place."""
    for place in places:
        set_bit(marks, 0, place)


@step
def unmark(marks: Words, places: Ids) -> None:
    """Clear a bitset in which only these places are set."""
    if places.size * 8 > marks.size:
        clear(marks)
    else:
        for place in places:
            marks[place >> 6] = 0


@kernel
def fill_bitsets(postings: Postings) -> None:
    """Set the bits of `bitsets`, which come clear."""
    for item_id in range(len(postings.bitsets)):
        mark(postings.bitsets[item_id], set_at(postings.places, item_id))


@kernel
def find_places(postings: Postings, item_ids: Ids, marks: Words, out: Ids) -> int:
    """Write the places that hold all the items, and return how many. `marks` stays clear."""
    places = postings.places
    found = set_at(places, item_ids[-1])
    n_found = found.size
    for i in range(n_found):
        out[i] = found[i]
    for position in range(item_ids.size - 2, -1, -1):
        other = set_at(places, item_ids[position])
        if item_ids[position] < len(postings.bitsets):
            n_found = _keep_marked(out[:n_found], postings.bitsets[item_ids[position]])
        elif other.size > _LOPSIDED * n_found:
            n_found = _keep_by_search(out[:n_found], other)
        else:
            mark(marks, other)
            n_found = _keep_marked(out[:n_found], marks)
            unmark(marks, other)
    return n_found


@step
def _keep_marked(found: Ids, marks: Words) -> int:
    n_kept = 0
    for place in found:
        found[np.uint64(n_kept)] = place
        n_kept += is_marked(marks, place)
    return n_kept


@step
def _keep_by_search(found: Ids, other: Ids) -> int:
    n_kept = 0
    for place in found:
        low, length = 0, other.size
        while length > 1:
            half = length >> 1
            low += half if other[np.uint64(low + half)] <= place else 0
            length -= half
        found[np.uint64(n_kept)] = place
        n_kept += other[np.uint64(low)] == place
    return n_kept
