"""The depth-first search for frequent sequences.

A sequence grows by one item at a time, which either *joins* its last itemset or *follows* it as a
new itemset. As in PrefixSpan, each sequence has a projected database: a row for each customer who
has the sequence, with only the items that could still extend it. As in SPAM, the visits on which
a customer bought an item are bits, so one AND tests an extension, with or without gap limits.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Ids, Ints, Longs, Words
from basketry.kernels.bitsets import clear, set_bit
from basketry.kernels.jit import kernel, step, view
from basketry.kernels.machine import lowest_bit, poll
from basketry.kernels.workspace import Record, Records

#: The visits on which a customer bought an item, among the 64 visits that `word` stands for.
PURCHASE = np.dtype([("item_id", np.uint32), ("word", np.uint32), ("visits", np.uint64)])
ROW = np.dtype(
    [
        ("first_visit", np.uint32),
        ("n_words", np.uint32),  # in each of its bitsets
        ("bitsets", np.uint32),  # where they start, in `Projection.words`
        ("start", np.uint32),  # of its purchases, which are in order of item, then word
        ("stop", np.uint32),
    ]
)
#: A row in which an extension occurs, and the first purchase there that shows it.
OCCURRENCE = np.dtype([("row", np.uint32), ("purchase", np.uint32)])
EXTENSION = np.dtype(
    [("item_id", np.uint32), ("kind", np.uint32), ("count", np.uint32), ("start", np.uint32)]
)
#: The last item of a sequence that was found. The rest of it is `to_parent` nodes earlier. It has
#: `size` items in `n_steps` itemsets, the last of which has `width` items.
NODE = np.dtype(
    [(name, np.int32) for name in ("item_id", "count", "size", "n_steps", "width", "to_parent")]
)

# A row's bitsets: the visits on which the sequence can end, those on which a further itemset can
# follow, and those on which one could if there were no max_gap. The first two name the kinds of
# extension as well.
JOINS, FOLLOWS, LATER = range(3)
N_BITSETS = 3
# Why a search returns. After a PAUSED or a FULL, the next call goes on from the same place.
DONE, PAUSED, FULL = range(3)

_ALL = np.uint64(2**64 - 1)
_ONE = np.uint64(1)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)


class Projection(NamedTuple):
    """Projected databases, stacked, each with the frequent extensions of its sequence."""

    rows: Records
    words: Words
    purchases: Records
    extensions: Records
    occurrences: Records


#: One sequence on the stack. It has the end of its part of each array of a Projection.
LEVEL = np.dtype(
    [(name, np.int64) for name in (*Projection._fields, "turn", "node", "n_steps", "width")]
)


class SearchLimits(NamedTuple):
    """What to find. A visit may be followed by its customer's from `soonest` up to `latest`."""

    soonest: Ints
    latest: Ints
    has_max_gap: bool
    min_count: int
    max_size: int
    stop: Longs


class Stack(NamedTuple):
    """One thread's memory. Level 0 is the empty sequence, whose projection all threads share."""

    levels: Records
    own: Projection
    #: The depth and the number of nodes so far, kept between calls.
    place: Longs
    # For each item; blank between steps. A tally holds the count as a join in its low half.
    tally: Words
    touched: Ids
    frequent: Words
    kept: Bytes
    cursors: Ids


@kernel
def search_sequences(
    top: Projection, stack: Stack, limits: SearchLimits, out: Records
) -> tuple[int, int]:
    """Write each sequence before those that extend it. Return a status and the number written."""
    depth, n_written, status = stack.place[0], 0, DONE
    while depth >= 0:
        level, child = stack.levels[depth], stack.levels[depth + 1]
        if level.turn == level.extensions:
            depth -= 1
            continue
        if n_written == out.size or poll(limits.stop, 0):
            status = PAUSED
            break
        source = stack.own if depth else top
        extension = source.extensions[level.turn]
        _open_level(child, level, depth)
        if not _has_room(stack, child, source, extension):
            status = FULL
            break
        level.turn += 1
        child.node = stack.place[1] + n_written
        _write_node(out[n_written], child, level, extension, depth + 1)
        n_written += 1
        if depth + 1 < limits.max_size and _project(source, extension, stack, child, limits):
            depth += 1
    stack.place[0] = depth
    stack.place[1] += n_written
    return status, n_written


@step
def _open_level(child: Record, parent: Record, depth: int) -> None:
    """Start an empty level on top of `parent`."""
    is_own = int(depth > 0)
    child.rows, child.words = is_own * parent.rows, is_own * parent.words
    child.purchases, child.occurrences = is_own * parent.purchases, is_own * parent.occurrences
    child.turn = child.extensions = is_own * parent.extensions


@view
def _occurrences_of(source: Projection, extension: Record) -> Records:
    return source.occurrences[extension.start : extension.start + extension.count]


@step
def _has_room(stack: Stack, level: Record, source: Projection, extension: Record) -> bool:
    n_words = n_purchases = 0
    for occurrence in _occurrences_of(source, extension):
        row = source.rows[occurrence.row]
        n_words += N_BITSETS * np.int64(row.n_words)
        n_purchases += np.int64(row.stop) - np.int64(row.start)
    own = stack.own
    return bool(
        level.rows + extension.count <= own.rows.size
        and level.words + n_words <= own.words.size
        and level.purchases + n_purchases <= own.purchases.size
        and level.occurrences + 2 * n_purchases <= own.occurrences.size
        and level.extensions + 2 * stack.tally.size <= own.extensions.size
    )


@step
def _write_node(node: Record, level: Record, parent: Record, extension: Record, size: int) -> None:
    joins = extension.kind == JOINS
    level.n_steps = parent.n_steps if joins else parent.n_steps + 1
    level.width = parent.width + 1 if joins else 1
    node.item_id, node.count, node.size = extension.item_id, extension.count, size
    node.n_steps, node.width = level.n_steps, level.width
    node.to_parent = level.node - parent.node if size > 1 else 0


@step
def _project(
    source: Projection, extension: Record, stack: Stack, level: Record, limits: SearchLimits
) -> bool:
    """Fill `level` for the extended sequence, unless nothing extends that in turn."""
    rows, words = stack.own.rows[level.rows : level.rows + extension.count], stack.own.words
    for index, occurrence in enumerate(_occurrences_of(source, extension)):
        row = rows[index]
        _copy_row(row, source.rows[occurrence.row], level)
        _mark_ends(source, occurrence, extension, _bitset(words, row, JOINS))
        _mark_followers(words, row, limits)
    # With a max_gap, an item that is rare just after this sequence may be frequent after a longer
    # one. It takes a second count, of all later visits, to know which items can be left out.
    n_touched = 0
    for kind in range(FOLLOWS, LATER + 1 if limits.has_max_gap else LATER):
        n_touched = _tally(source.purchases, rows, kind, stack)
        _keep_frequent(stack, n_touched, kind, extension.item_id, limits.min_count)
        if kind == FOLLOWS:
            _list_extensions(stack, level)
        if level.extensions == level.turn:
            return False
    for row in rows:
        _store_purchases(source.purchases, row, stack, level)
        level.rows += 1
    for item_id in stack.touched[:n_touched]:
        stack.kept[item_id] = 0
    return True


@view
def _bitset(words: Words, row: Record, kind: int) -> Words:
    start = np.int64(row.bitsets) + kind * np.int64(row.n_words)
    return words[start : start + np.int64(row.n_words)]


@step
def _copy_row(row: Record, parent: Record, level: Record) -> None:
    """Give a new row its customer, room for its bitsets and, for now, its parent's purchases."""
    row.first_visit, row.n_words, row.bitsets = parent.first_visit, parent.n_words, level.words
    row.start, row.stop = parent.start, parent.stop
    level.words += N_BITSETS * np.int64(row.n_words)


@step
def _mark_ends(source: Projection, occurrence: Record, extension: Record, ends: Words) -> None:
    row = source.rows[occurrence.row]
    allowed = _bitset(source.words, row, np.int64(extension.kind))
    clear(ends)
    for purchase in source.purchases[occurrence.purchase : row.stop]:
        if purchase.item_id != extension.item_id:
            break
        ends[purchase.word] = purchase.visits & allowed[purchase.word]


@step
def _mark_followers(words: Words, row: Record, limits: SearchLimits) -> None:
    """Work out a row's FOLLOWS and LATER from the visits on which its sequence ends."""
    ends, follows = _bitset(words, row, JOINS), _bitset(words, row, FOLLOWS)
    later, n_visits = _bitset(words, row, LATER), 64 * ends.size
    clear(follows)
    clear(later)
    # Both bounds rise from visit to visit, so no bit needs to be set twice.
    marked = 0
    for place in range(ends.size):
        word = ends[place]
        while word:
            visit = np.int64(row.first_visit) + (place << 6) + lowest_bit(word)
            start, stop = max(marked, limits.soonest[visit]), limits.latest[visit]
            _set_bits(follows, start, stop)
            if marked == 0 and start < stop:
                _set_bits(later, start, n_visits)
            if not limits.has_max_gap:
                return
            marked = stop if start < stop else marked
            word &= word - _ONE


@step
def _set_bits(words: Words, start: int, stop: int) -> None:
    while start < stop:
        n_bits = min(stop - start, 64 - (start & 63))
        words[start >> 6] |= (_ALL >> np.uint64(64 - n_bits)) << np.uint64(start & 63)
        start += n_bits


@step
def _tally(purchases: Records, rows: Records, kind: int, stack: Stack) -> int:
    """Count the rows in which each item is on a JOINS visit, and on a visit of `kind`."""
    n_touched = 0
    for row in rows:
        ends, others = _bitset(stack.own.words, row, JOINS), _bitset(stack.own.words, row, kind)
        if row.n_words == 1:
            end, other = ends[0], others[0]
            for purchase in purchases[row.start : row.stop]:
                hits = _hits(purchase.visits, end, other)
                n_touched = _add_hits(stack, n_touched, purchase.item_id, hits)
            continue
        previous, seen = np.uint32(0), np.uint64(0)
        for purchase in purchases[row.start : row.stop]:
            seen = seen if purchase.item_id == previous else np.uint64(0)
            hits = _hits(purchase.visits, ends[purchase.word], others[purchase.word]) & ~seen
            n_touched = _add_hits(stack, n_touched, purchase.item_id, hits)
            previous, seen = purchase.item_id, seen | hits
    return n_touched


@step
def _hits(visits: np.uint64, ends: np.uint64, others: np.uint64) -> np.uint64:
    return np.uint64(visits & ends != 0) | np.uint64(visits & others != 0) << _HALF


@step
def _add_hits(stack: Stack, n_touched: int, item_id: int, hits: np.uint64) -> int:
    before = stack.tally[item_id]
    stack.tally[item_id] = before + hits
    stack.touched[np.uint64(n_touched)] = item_id
    return n_touched + int((before == 0) & (hits != 0))


@step
def _keep_frequent(stack: Stack, n_touched: int, kind: int, last: int, min_count: int) -> None:
    """Flag the frequent items, and blank the tallies. Only a commoner item joins the `last`."""
    for item_id in stack.touched[:n_touched]:
        n_joins = np.int64(stack.tally[item_id] & _LOW_HALF)
        n_others = np.int64(stack.tally[item_id] >> _HALF)
        stack.tally[item_id] = 0
        kinds = int((n_joins >= min_count) & (item_id < last)) | int(n_others >= min_count) << kind
        if kinds:
            stack.kept[item_id] |= kinds
            if kind == FOLLOWS:
                set_bit(stack.frequent, 0, item_id)
                stack.cursors[item_id, JOINS], stack.cursors[item_id, FOLLOWS] = n_joins, n_others


@step
def _list_extensions(stack: Stack, level: Record) -> None:
    """List the frequent extensions by item, turning each one's count into its place."""
    for place in range(stack.frequent.size):
        word = stack.frequent[place]
        stack.frequent[place] = 0
        while word:
            item_id = (place << 6) + lowest_bit(word)
            word &= word - _ONE
            for kind in range(LATER):
                if stack.kept[item_id] >> kind & 1:
                    extension = stack.own.extensions[level.extensions]
                    extension.item_id, extension.kind = item_id, kind
                    extension.count = stack.cursors[item_id, kind]
                    extension.start = stack.cursors[item_id, kind] = level.occurrences
                    level.extensions += 1
                    level.occurrences += extension.count


@step
def _store_purchases(purchases: Records, row: Record, stack: Stack, level: Record) -> None:
    """Copy the purchases that a row still needs, and note which extensions occur in it."""
    own, first = stack.own, level.purchases
    ends, follows = _bitset(own.words, row, JOINS), _bitset(own.words, row, FOLLOWS)
    later = _bitset(own.words, row, LATER)
    previous, seen = np.uint32(0), 0
    for purchase in purchases[row.start : row.stop]:
        item_id, word, visits = purchase.item_id, purchase.word, purchase.visits
        kinds = stack.kept[item_id]
        if not kinds:
            continue
        shown = kinds & (int(visits & ends[word] != 0) | int(visits & follows[word] != 0) << 1)
        if not shown and not (kinds >> FOLLOWS and visits & later[word]):
            continue
        seen = seen if item_id == previous else 0
        for kind in range(LATER):
            if (shown & ~seen) >> kind & 1:
                occurrence = own.occurrences[stack.cursors[item_id, kind]]
                occurrence.row, occurrence.purchase = level.rows, level.purchases
                stack.cursors[item_id, kind] += 1
        previous, seen = item_id, seen | shown
        copy = own.purchases[level.purchases]
        copy.item_id, copy.word, copy.visits = item_id, word, visits
        level.purchases += 1
    row.start, row.stop = first, level.purchases


@kernel
def write_sequences(nodes: Records, picks: Longs, step_offsets: Longs, item_ids: Ids) -> None:
    """Write the itemsets of the picked nodes end to end, with the offsets that part them."""
    n_steps = n_items = 0
    for pick in picks:
        n_steps, n_items = n_steps + nodes[pick].n_steps, n_items + nodes[pick].size
        node, stop = pick, n_items
        for place in range(n_steps, n_steps - nodes[pick].n_steps, -1):
            step_offsets[place], start = stop, stop - nodes[node].width
            for entry in range(start, stop):
                item_ids[entry] = nodes[node].item_id
                node -= nodes[node].to_parent
            stop = start
