"""Making the rows of a sequence's projected database from those of the sequence that it extends."""

import numpy as np

from basketry.kernels.arrays import Words
from basketry.kernels.bitsets import clear, set_bit
from basketry.kernels.jit import step
from basketry.kernels.machine import lowest_bit
from basketry.kernels.sequences.stack import (
    FOLLOWS,
    JOINS,
    LATER,
    N_BITSETS,
    Gaps,
    Projection,
    Stack,
    bitset_of,
)
from basketry.kernels.workspace import Record

_ALL = np.uint64(2**64 - 1)
_ONE = np.uint64(1)


@step
def copy_row(row: Record, parent: Record, level: Record) -> None:
    """Give a new row its customer, room for its bitsets and, for now, its parent's purchases."""
    row.customer, row.first_visit, row.n_words = parent.customer, parent.first_visit, parent.n_words
    row.bitsets, row.start, row.stop = level.words, parent.start, parent.stop
    level.words += N_BITSETS * np.int64(row.n_words)


@step
def mark_ends(source: Projection, occurrence: Record, extension: Record, ends: Words) -> None:
    """Overwrite `ends` with the visits on which the extended sequence can end."""
    row = source.rows[occurrence.row]
    allowed = bitset_of(source.words, row, int(np.int64(extension.kind)))
    clear(ends)
    for purchase in source.purchases[occurrence.purchase : row.stop]:
        if purchase.item_id != extension.item_id:
            break
        ends[purchase.word] = purchase.visits & allowed[purchase.word]


@step
def mark_followers(words: Words, row: Record, gaps: Gaps) -> None:
    """Work out the visits that can come next from those on which a row's sequence ends."""
    ends, follows = bitset_of(words, row, JOINS), bitset_of(words, row, FOLLOWS)
    clear(follows)
    # Both bounds rise from visit to visit, so no bit needs to be set twice.
    marked = 0
    for place in range(ends.size):
        word = ends[place]
        while word:
            visit = np.int64(row.first_visit) + (place << 6) + lowest_bit(word)
            _set_bits(follows, max(marked, gaps.soonest[visit]), gaps.latest[visit])
            if not gaps.is_bounded:
                return
            marked = gaps.latest[visit]
            word &= word - _ONE


@step
def mark_later(words: Words, row: Record) -> None:
    """Work out a row's LATER visits from those that can come next."""
    follows, later = bitset_of(words, row, FOLLOWS), bitset_of(words, row, LATER)
    has_begun = False
    for place in range(follows.size):
        word = follows[place]
        later[place] = _ALL if has_begun else word | ~(word - _ONE)
        has_begun |= word != 0


@step
def _set_bits(words: Words, start: int, stop: int) -> None:
    while start < stop:
        n_bits = min(stop - start, 64 - (start & 63))
        words[start >> 6] |= (_ALL >> np.uint64(64 - n_bits)) << np.uint64(start & 63)
        start += n_bits


@step
def gather_reached(top: Projection, row: Record, gaps: Gaps, stack: Stack, start: int) -> None:
    """Copy the customer's purchases on the row's marked visits to the stack, from `start` on."""
    own, reached, offsets = stack.own, stack.reached, gaps.purchases.offsets
    ends, follows = bitset_of(own.words, row, JOINS), bitset_of(own.words, row, FOLLOWS)
    for place in range(ends.size):
        word = ends[place] | follows[place]
        while word:
            visit = np.int64(row.first_visit) + (place << 6) + lowest_bit(word)
            for number in gaps.purchases.item_ids[offsets[visit] : offsets[visit + 1]]:
                set_bit(reached, 0, number)
            word &= word - _ONE
    whole = top.rows[row.customer]
    purchases, stop = top.purchases[whole.start : whole.stop], start
    for place in range((purchases.size + 63) >> 6):
        word, reached[place] = reached[place], 0
        while word:
            own.purchases[np.uint64(stop)] = purchases[np.uint64((place << 6) + lowest_bit(word))]
            stop += 1
            word &= word - _ONE
    row.start, row.stop = start, stop
