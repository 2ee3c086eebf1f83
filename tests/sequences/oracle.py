"""Sequences and follow-ups by brute force. It imports nothing from the package.

A history is a list of visits, and a visit is a `Visit`, in any order.
"""

from collections import Counter
from itertools import combinations
from statistics import median
from typing import NamedTuple


class Visit(NamedTuple):
    time: int
    day: int
    items: frozenset


def follows(earlier, later, min_gap=None, max_gap=None):
    gap = later.day - earlier.day
    fits = (min_gap is None or gap >= min_gap) and (max_gap is None or gap <= max_gap)
    return later.time > earlier.time and fits


def sequences_of(history, max_size, min_gap, max_gap):
    """Return every sequence that one customer has, as tuples of frozensets."""
    found = set()

    def extend(sequence, size, visit):
        for width in range(1, min(len(visit.items), max_size - size) + 1):
            for items in combinations(visit.items, width):
                longer = (*sequence, frozenset(items))
                if (longer, visit) not in found:
                    found.add((longer, visit))
                    for later in history:
                        if follows(visit, later, min_gap, max_gap):
                            extend(longer, size + width, later)

    for visit in history:
        extend((), 0, visit)
    return {sequence for sequence, _ in found}


def frequent_sequences(histories, min_count, max_size=None, min_gap=None, max_gap=None):
    counts = Counter(
        sequence
        for history in histories
        for sequence in sequences_of(history, max_size or 10**9, min_gap, max_gap)
    )
    return {sequence: count for sequence, count in counts.items() if count >= min_count}


def first_with(history, item):
    return min(
        (visit for visit in history if item in visit.items), default=None, key=lambda v: v.time
    )


def follow_up(histories, x, y, within, chance=lambda visit: 0):
    """Return the eligible customers, the count, the expected count and the median days."""
    eligible, expected, gaps = 0, 0.0, []
    for history in histories:
        start, other = first_with(history, x), first_with(history, y)
        if start is None or (x != y and other is not None and other.time <= start.time):
            continue
        window = [visit for visit in history if follows(start, visit, max_gap=within)]
        if not window:
            continue
        eligible += 1
        missed = 1.0
        for visit in window:
            missed *= 1 - chance(visit)
        expected += 1 - missed
        if bought := first_with(window, y):
            gaps.append(bought.day - start.day)
    return eligible, len(gaps), expected, median(gaps) if gaps else None
