"""Counting the sets of a given tree, by group of baskets.

Rows are visited in *segments*: the rows of one group that count for one power of two.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import SLACK, Ids, Ints, Longs, Words
from basketry.kernels.bitsets import clear, set_bit
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import intersect_words, poll, popcount, prefetch
from basketry.kernels.postings import LOOKAHEAD, Postings, prefetch_row, set_at
from basketry.kernels.projected_rows import at
from basketry.kernels.tree import ITEM, N_CHILDREN, TO_CHILDREN

#: In place of a row of the output: pass through this node, or leave out its whole branch.
PASS, SKIP = -1, -2
N_SHIFTS = 32


class Visits(NamedTuple):
    """The rows in the order of their segments, and for each item the visits that meet it."""

    #: Each visit is a place.
    postings: Postings
    #: `group * N_SHIFTS + shift`, rising.
    segment: Ids


class Scratch(NamedTuple):
    """One thread's memory for counting."""

    #: The number of each item's bitset; 0, a bitset that is never read, when it has none.
    bitset_of: Ids
    item_of: Ids
    #: The next and the last sibling at each depth.
    stack: Longs
    #: The first word and the number of each segment that a root's rows fall in.
    segments: Longs
    words: Words
    stop: Longs


@kernel
def count_branches(
    visits: Visits, nodes: Ints, roots: Longs, slots: Ints, scratch: Scratch, out: Longs
) -> int:
    """Add the counts of the roots and of all below them to `out[slots[node], group]`.

    Return 0 or, before counting anything, a number of words that `scratch` must have.
    """
    for is_counting in (False, True):
        for root in roots:
            if poll(scratch.stop, 0):
                return 0
            item_id = nodes[root, ITEM]
            met = set_at(visits.postings.places, item_id)
            n_items, depth = _number_items(nodes, root, slots, scratch)
            n_words = met.size // 64 + min(met.size, len(scratch.segments))
            n_needed = (n_items + depth + 2) * n_words + SLACK
            if is_counting and met.size:
                n_segments = _fill_bitsets(visits, met, item_id, n_items, n_words, scratch)
                _count_branch(nodes, root, slots, (n_items, n_words, n_segments), scratch, out)
            for item_id in scratch.item_of[:n_items]:
                scratch.bitset_of[item_id] = 0
            if n_needed > scratch.words.size:
                return int(n_needed)
    return 0


@step
def _enter(nodes: Ints, node: int, depth: int, stack: Longs) -> None:
    stack[depth, 0] = node + nodes[node, TO_CHILDREN]
    stack[depth, 1] = stack[depth, 0] + nodes[node, N_CHILDREN]


@step
def _next_node(depth: int, slots: Ints, stack: Longs) -> tuple[int, int]:
    """Return the next node of a depth-first walk and its depth, which is -1 after the last."""
    while depth >= 0:
        node = stack[depth, 0]
        stack[depth, 0] += 1
        if node >= stack[depth, 1]:
            depth -= 1
        elif slots[node] != SKIP:
            return node, depth
    return 0, depth


@step
def _number_items(nodes: Ints, root: int, slots: Ints, scratch: Scratch) -> tuple[int, int]:
    """Give each item of a branch a bitset, the root's first; return how many, and the depth."""
    scratch.stack[0, 0], scratch.stack[0, 1] = root, root + 1
    n_items = deepest = 0
    node, depth = _next_node(0, slots, scratch.stack)
    while depth >= 0:
        item_id = nodes[node, ITEM]
        if scratch.bitset_of[item_id] == 0:
            scratch.item_of[n_items] = item_id
            scratch.bitset_of[item_id] = n_items = n_items + 1
        deepest = max(deepest, depth)
        _enter(nodes, node, depth + 1, scratch.stack)
        node, depth = _next_node(depth + 1, slots, scratch.stack)
    return n_items, deepest


@step
def _fill_bitsets(
    visits: Visits, met: Ids, root_item: int, n_items: int, n_words: int, scratch: Scratch
) -> int:
    """Give each visit in `met` a bit, starting a word with each segment; return the segments."""
    starts, item_ids = visits.postings.starts, visits.postings.rows.item_ids
    clear(scratch.words[: (n_items + 1) * n_words])
    n_segments = bit = 0
    for i in range(met.size):
        if i + 2 * LOOKAHEAD < met.size:
            prefetch(starts, met[i + 2 * LOOKAHEAD])
            prefetch_row(visits.postings, met[i + LOOKAHEAD])
        segment = visits.segment[met[i]]
        if i == 0 or segment != scratch.segments[n_segments - 1, 1]:
            bit = (bit + 63) & -64
            scratch.segments[n_segments, 0], scratch.segments[n_segments, 1] = bit >> 6, segment
            n_segments += 1
        place = starts[met[i]] + 0
        while at(item_ids, place) != root_item:
            set_bit(scratch.words, scratch.bitset_of[at(item_ids, place)] * n_words, bit)
            place += 1
        set_bit(scratch.words, n_words, bit)
        bit += 1
    scratch.segments[n_segments, 0] = (bit + 63) >> 6
    return n_segments


@step
def _count_branch(
    nodes: Ints, root: int, slots: Ints, shape: tuple[int, int, int], scratch: Scratch, out: Longs
) -> None:
    """Intersect down a branch. The bitset for each depth follows those of the items."""
    n_items, n_words, n_segments = shape
    words, segments = scratch.words, scratch.segments
    scratch.stack[0, 0], scratch.stack[0, 1] = root, root + 1
    node, depth = _next_node(0, slots, scratch.stack)
    while depth >= 0 and not poll(scratch.stop, 0):
        added = scratch.bitset_of[nodes[node, ITEM]] * n_words
        own = (n_items + 1 + depth) * n_words
        above = own - n_words if depth else added
        shared = words[np.uint64(own) : np.uint64(own + segments[n_segments, 0])]
        n_shared = intersect_words(
            words[np.uint64(above) :], words[np.uint64(added) :], shared, shared.size
        )
        if n_shared and slots[node] >= 0:
            _add_segments(shared, n_shared, segments[: n_segments + 1], out[slots[node]])
        _enter(nodes, node, depth + 1, scratch.stack)
        node, depth = _next_node(depth + 1, slots, scratch.stack)


@step
def _add_segments(shared: Words, n_shared: int, segments: Longs, out: Longs) -> None:
    """Share `n_shared` set bits out among the groups of their segments."""
    last = len(segments) - 2
    for i in range(last + 1):
        start, end = np.uint64(segments[i, 0]), np.uint64(segments[i + 1, 0])
        # Most segments are one word, for which setting up a loop would be most of the work.
        count = n_shared if i == last else popcount(shared[start])
        if i < last and end > start + np.uint64(1):
            for word in shared[start + np.uint64(1) : end]:
                count += popcount(word)
        n_shared -= count
        out[np.uint64(segments[i, 1] >> 5)] += count << (segments[i, 1] & (N_SHIFTS - 1))
