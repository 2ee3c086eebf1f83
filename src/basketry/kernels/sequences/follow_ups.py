"""Counting what customers buy for the first time after their first purchase of an item.

Each antecedent is taken in turn, with one tally for each item, so no table of all pairs is made.
"""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets
from basketry.kernels.chance import chance_in_group
from basketry.kernels.jit import kernel, step, view
from basketry.kernels.machine import poll


class Timeline(NamedTuple):
    """Visits in order of customer, then time. Each array has an element for each visit."""

    #: The items that the visit's customer had not bought before.
    new_items: Sets
    days: Longs
    #: The customer's first visit.
    first: Longs
    #: The range of the visits in whose window this one lies.
    before_start: Longs
    before_stop: Longs
    #: The range of the visits in this one's window.
    after_start: Longs
    after_stop: Longs


class Grouping(NamedTuple):
    """A way to group the visits: the group of each, and a number for each consequent and group."""

    groups: Ints
    table: Floats


class Chances(NamedTuple):
    """The parts of the chance that a visit holds an item. `rows` has each item's row in them."""

    rows: Longs
    shares: Grouping
    week_factors: Grouping
    store_factors: Grouping


class Candidates(NamedTuple):
    """Rules in order of antecedent, with what `measure_follow_ups` adds up for each from zero."""

    #: For each antecedent, the visits on which a customer first bought it.
    starts: Sets
    #: For each antecedent, the consequents of its rules.
    consequents: Sets
    #: The customers who came back and had not bought the consequent yet.
    eligible: Longs
    expected: Floats
    reverse_counts: Longs
    #: The days that each follow-up took, and where each rule's next one is to be written.
    gaps: Longs
    cursors: Longs


class Scratch(NamedTuple):
    """One thread's memory for the rules of one antecedent."""

    #: For each item, 1 + its place among the consequents. It is 0 for others, and between calls.
    slots: Ids
    #: The tables of `Chances`, with a row for each group and a column for each consequent.
    shares: Floats
    week_factors: Floats
    store_factors: Floats
    #: One element for each slot.
    chance: Floats
    excluded: Longs
    stop: Longs


class Sieve(NamedTuple):
    """Which rules to keep: those that reach `min_count`, or `lowest` and `min_surprise`."""

    min_count: int
    lowest: int
    min_surprise: int
    #: Roughly, a count is expected to be its antecedent's total times its consequent's share.
    totals: Longs
    shares: Floats


#: The columns that `count_follow_ups` writes.
ANTECEDENT, CONSEQUENT, COUNT, SURPRISE = range(4)
N_COLUMNS = 4


@kernel
def count_follow_ups(
    timeline: Timeline, starts: Sets, sieve: Sieve, tally: Ids, touched: Ids, out: Longs
) -> int:
    """Write a row of `out` for each rule that passes the sieve, and return their number.

    `starts` has, for each antecedent, the visits on which a customer first bought it.
    """
    n_rules = 0
    for antecedent in range(starts.offsets.size - 1):
        n_touched = 0
        for visit in _between(starts, antecedent, antecedent + 1):
            after = timeline.after_start[visit], timeline.after_stop[visit]
            for item_id in _between(timeline.new_items, after[0], after[1]):
                touched[np.uint64(n_touched)] = item_id
                n_touched += int(tally[item_id] == 0)
                tally[item_id] += 1
        for item_id in touched[:n_touched]:
            count, tally[item_id] = int(np.int64(tally[item_id])), 0
            if count < sieve.lowest:
                continue
            surprise = _surprise(count, sieve.totals[antecedent] * sieve.shares[item_id])
            if count >= sieve.min_count or surprise >= sieve.min_surprise:
                out[n_rules, ANTECEDENT], out[n_rules, CONSEQUENT] = antecedent, item_id
                out[n_rules, COUNT], out[n_rules, SURPRISE] = count, surprise
                n_rules += 1
    return n_rules


@step
def _surprise(count: int, mean: float) -> int:
    """Return minus the log of Chernoff's bound on a Poisson tail, rounded down."""
    return int(count * math.log(count / mean) - count + mean) if count > mean else 0


@view
def _between(sets: Sets, start: int, stop: int) -> Ids:
    """Return the members of a range of sets."""
    return sets.item_ids[sets.offsets[start] : sets.offsets[stop]]


@kernel
def measure_follow_ups(
    timeline: Timeline, chances: Chances, rules: Candidates, scratch: Scratch
) -> None:
    """Fill in `rules`, by going through the customers of each antecedent."""
    for antecedent in range(rules.starts.offsets.size - 1):
        consequents = _between(rules.consequents, antecedent, antecedent + 1)
        first_rule, n_returned = rules.consequents.offsets[antecedent], 0
        _load_consequents(chances, consequents, scratch)
        chance = scratch.chance[1 : 1 + consequents.size]
        expected = rules.expected[first_rule : first_rule + consequents.size]
        for visit in _between(rules.starts, antecedent, antecedent + 1):
            if poll(scratch.stop, 0):
                return
            _count_reverse(timeline, visit, scratch.slots, rules.reverse_counts[first_rule:])
            if timeline.after_start[visit] == timeline.after_stop[visit]:
                continue
            n_returned += 1
            _write_gaps(timeline, visit, scratch.slots, rules.cursors[first_rule:], rules.gaps)
            _chance_in_window(timeline, chances, visit, scratch, chance)
            history = timeline.first[visit], timeline.after_start[visit]
            for item_id in _between(timeline.new_items, history[0], history[1]):
                scratch.chance[scratch.slots[item_id]] = 0
                scratch.excluded[scratch.slots[item_id]] += 1
            for place in range(chance.size):
                expected[place] += chance[place]
        for place, item_id in enumerate(consequents):
            rules.eligible[first_rule + place] = n_returned - scratch.excluded[1 + place]
            scratch.slots[item_id] = scratch.excluded[1 + place] = 0


@step
def _load_consequents(chances: Chances, consequents: Ids, scratch: Scratch) -> None:
    """Lay the consequents' chances side by side, so that a visit takes them all at once."""
    for place, item_id in enumerate(consequents):
        scratch.slots[item_id] = 1 + place
        row = chances.rows[item_id]
        _copy_to_column(chances.shares.table[row], scratch.shares, place)
        _copy_to_column(chances.week_factors.table[row], scratch.week_factors, place)
        _copy_to_column(chances.store_factors.table[row], scratch.store_factors, place)


@step
def _copy_to_column(values: Floats, table: Floats, column: int) -> None:
    for row in range(values.size):
        table[row, column] = values[row]


@step
def _count_reverse(timeline: Timeline, visit: int, slots: Ids, counts: Longs) -> None:
    before = timeline.before_start[visit], timeline.before_stop[visit]
    for item_id in _between(timeline.new_items, before[0], before[1]):
        if slots[item_id]:
            counts[slots[item_id] - 1] += 1


@step
def _write_gaps(timeline: Timeline, visit: int, slots: Ids, cursors: Longs, gaps: Longs) -> None:
    for later in range(timeline.after_start[visit], timeline.after_stop[visit]):
        for item_id in _between(timeline.new_items, later, later + 1):
            if slots[item_id]:
                gaps[cursors[slots[item_id] - 1]] = timeline.days[later] - timeline.days[visit]
                cursors[slots[item_id] - 1] += 1


@step
def _chance_in_window(
    timeline: Timeline, chances: Chances, visit: int, scratch: Scratch, out: Floats
) -> None:
    """Overwrite `out` with each consequent's chance of being on some visit in the window."""
    for place in range(out.size):
        out[place] = 0
    for later in range(timeline.after_start[visit], timeline.after_stop[visit]):
        shares = scratch.shares[chances.shares.groups[later]]
        by_week = scratch.week_factors[chances.week_factors.groups[later]]
        by_store = scratch.store_factors[chances.store_factors.groups[later]]
        for place in range(out.size):
            chance = chance_in_group(shares[place], by_week[place] * by_store[place])
            out[place] += (1 - out[place]) * chance
