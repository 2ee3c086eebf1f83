"""The stack of projected databases that the search for sequences works on.

A sequence grows by one item at a time, which either *joins* its last itemset or *follows* it as a
new itemset. As in PrefixSpan, each sequence has a projected database: a row for each customer who
has the sequence, with only the items that could still extend it. As in SPAM, the visits on which
a customer bought an item are bits, so one AND tests an extension, with or without gap limits.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Ids, Ints, Longs, Sets, Words
from basketry.kernels.jit import view
from basketry.kernels.workspace import Record, Records

#: The kinds of extension. A row has a bitset for each: the visits on which its sequence can end,
#: and those that can come next.
JOINS, FOLLOWS = range(2)
N_KINDS = 2
#: A row's third bitset, used only with a max_gap: every visit from the first that can come next.
LATER = 2
N_BITSETS = 3

#: The visits on which a customer bought an item, among the 64 visits that `word` stands for.
PURCHASE = np.dtype([("item_id", np.uint32), ("word", np.uint32), ("visits", np.uint64)])
ROW = np.dtype(
    [
        ("customer", np.uint32),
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


class Projection(NamedTuple):
    """Projected databases, stacked, each with the frequent extensions of its sequence."""

    rows: Records
    words: Words
    purchases: Records
    extensions: Records
    occurrences: Records


#: One sequence on the stack. For each array of a Projection it records where its own part ends,
#: and `turn` is the next of its extensions to try.
LEVEL = np.dtype(
    [(name, np.int64) for name in (*Projection._fields, "turn", "node", "n_steps", "width")]
)


class Gaps(NamedTuple):
    """For each visit, the range of its customer's visits that can follow it."""

    soonest: Ints
    latest: Ints
    #: Whether any range ends before the customer's last visit.
    is_bounded: bool
    #: Whether the ranges are so short that it is quicker to gather their purchases for each
    #: sequence. If so, `purchases` has those of each visit, counted from the customer's first.
    gathers: bool
    purchases: Sets


class Stack(NamedTuple):
    """One thread's memory. Level 0 is the empty sequence, whose projection all threads share."""

    levels: Records
    own: Projection
    #: The depth and the number of nodes so far, kept between calls.
    place: Longs
    #: A bit for each purchase of one customer. It is blank between steps, as are the next four.
    reached: Words
    # One element, or bit, for each item. A tally has the JOINS in its low half, and `kinds` has a
    # bit for each bitset on whose visits the item is frequent.
    tally: Words
    touched: Ids
    frequent: Words
    kinds: Bytes
    #: For each item and kind, where its next occurrence is to be written.
    cursors: Ids


@view
def bitset_of(words: Words, row: Record, kind: int) -> Words:
    """Return one of a row's sets of visits."""
    start = np.int64(row.bitsets) + kind * np.int64(row.n_words)
    return words[start : start + np.int64(row.n_words)]


@view
def occurrences_of(source: Projection, extension: Record) -> Records:
    """Return one occurrence for each customer who has the extended sequence."""
    return source.occurrences[extension.start : extension.start + extension.count]
