"""Finding the frequent extensions of a sequence among the rows of its projected database."""

import numpy as np

from basketry.kernels.bitsets import set_bit
from basketry.kernels.jit import step
from basketry.kernels.machine import lowest_bit
from basketry.kernels.sequences.stack import FOLLOWS, JOINS, LATER, N_KINDS, Stack, bitset_of
from basketry.kernels.workspace import Record, Records

_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)


@step
def tally_row(purchases: Records, row: Record, bitset: int, stack: Stack, n_touched: int) -> int:
    """Tally a row's items on its JOINS visits and on those of `bitset`.

    Return the number of items that now have a tally.
    """
    ends, follows = bitset_of(stack.own.words, row, JOINS), bitset_of(stack.own.words, row, bitset)
    if row.n_words == 1:
        end, follow = ends[0], follows[0]
        for purchase in purchases[row.start : row.stop]:
            hits = _hits(purchase.visits, end, follow)
            n_touched = _add_hits(stack, n_touched, purchase.item_id, hits)
        return n_touched
    # An item may be in several words, and must count once.
    previous, seen = np.uint32(0), np.uint64(0)
    for purchase in purchases[row.start : row.stop]:
        seen = seen if purchase.item_id == previous else np.uint64(0)
        hits = _hits(purchase.visits, ends[purchase.word], follows[purchase.word]) & ~seen
        n_touched = _add_hits(stack, n_touched, purchase.item_id, hits)
        previous, seen = purchase.item_id, seen | hits
    return n_touched


@step
def _hits(visits: np.uint64, ends: np.uint64, follows: np.uint64) -> np.uint64:
    return np.uint64(visits & ends != 0) | np.uint64(visits & follows != 0) << _HALF


@step
def _add_hits(stack: Stack, n_touched: int, item_id: int, hits: np.uint64) -> int:
    before = stack.tally[item_id]
    stack.tally[item_id] = before + hits
    stack.touched[np.uint64(n_touched)] = item_id
    return n_touched + int((before == 0) & (hits != 0))


@step
def flag_frequent(stack: Stack, n_touched: int, last_item: int, min_count: int) -> None:
    """Flag the frequent extensions, and blank the tallies.

    Only an item with a lower id joins the last one, so that each itemset is made in one way.
    """
    for item_id in stack.touched[:n_touched]:
        n_joins = np.int64(stack.tally[item_id] & _LOW_HALF)
        n_follows = np.int64(stack.tally[item_id] >> _HALF)
        stack.tally[item_id] = 0
        joins = (n_joins >= min_count) & (item_id < last_item)
        kinds = int(joins) << JOINS | int(n_follows >= min_count) << FOLLOWS
        if kinds:
            stack.kinds[item_id] = kinds
            set_bit(stack.frequent, 0, item_id)
            stack.cursors[item_id, JOINS], stack.cursors[item_id, FOLLOWS] = n_joins, n_follows


@step
def flag_later(stack: Stack, n_touched: int, min_count: int) -> None:
    """Flag the items that are frequent on LATER visits, and blank the tallies."""
    for item_id in stack.touched[:n_touched]:
        stack.kinds[item_id] |= int(np.int64(stack.tally[item_id] >> _HALF) >= min_count) << LATER
        stack.tally[item_id] = 0


@step
def list_extensions(stack: Stack, level: Record) -> None:
    """List the flagged extensions in order of item. Each cursor goes from a count to a position."""
    for place in range(stack.frequent.size):
        word, stack.frequent[place] = stack.frequent[place], 0
        while word:
            item_id = (place << 6) + lowest_bit(word)
            word &= word - np.uint64(1)
            for kind in range(N_KINDS):
                if stack.kinds[item_id] >> kind & 1:
                    extension = stack.own.extensions[level.extensions]
                    extension.item_id, extension.kind = item_id, kind
                    extension.count = stack.cursors[item_id, kind]
                    extension.start = stack.cursors[item_id, kind] = level.occurrences
                    level.extensions += 1
                    level.occurrences += extension.count


@step
def store_row(purchases: Records, row: Record, stack: Stack, level: Record) -> None:
    """Keep the purchases that a row still needs, and note which extensions occur in it."""
    own, first = stack.own, level.purchases
    ends, follows = bitset_of(own.words, row, JOINS), bitset_of(own.words, row, FOLLOWS)
    later, previous, seen = bitset_of(own.words, row, LATER), np.uint32(0), 0
    for purchase in purchases[row.start : row.stop]:
        item_id, word, visits = purchase.item_id, purchase.word, purchase.visits
        hits = int(visits & ends[word] != 0) << JOINS | int(visits & follows[word] != 0) << FOLLOWS
        shown = stack.kinds[item_id] & hits
        if not shown and not (stack.kinds[item_id] >> LATER and visits & later[word]):
            continue
        seen = seen if item_id == previous else 0
        for kind in range(N_KINDS):
            if (shown & ~seen) >> kind & 1:
                occurrence = own.occurrences[stack.cursors[item_id, kind]]
                occurrence.row, occurrence.purchase = level.rows, level.purchases
                stack.cursors[item_id, kind] += 1
        previous, seen = item_id, seen | shown
        own.purchases[level.purchases] = purchase
        level.purchases += 1
    row.start, row.stop = first, level.purchases
    level.rows += 1
