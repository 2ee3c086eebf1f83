"""Splitting itemsets into rules."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import SLACK, Flags, Ints, Longs
from basketry.kernels.jit import kernel, routine, step
from basketry.kernels.machine import ids_below, lowest_bit, poll, popcount
from basketry.kernels.tree import Lattice, RuleNodes, find_child

_HIGHEST_COUNT = 2**31 - 1


class RuleLimits(NamedTuple):
    """Which splits make a rule."""

    min_size: int
    max_antecedent: int
    max_consequent: int
    #: Whether only the commonest item of a set goes on the right, so that a pair gives one rule.
    one_way: bool
    #: The least confidence, as a fraction whose terms are at most the number of baskets.
    numerator: int
    denominator: int
    #: A little under the least lift, over the number of baskets. The exact test comes later.
    lift_bound: float
    #: Whether each node may be an antecedent, and a consequent. Empty if all may.
    antecedents: Flags
    consequents: Flags
    #: The node of each single item.
    singles: Ints
    max_rules: int
    stop: Longs


@kernel
def split_sets(
    lattice: Lattice, start: int, end: int, limits: RuleLimits, stack: Longs, out: RuleNodes
) -> int:
    """Count the rules of nodes `start` to `end`, and write those that fit in `out`."""
    offsets = lattice.offsets
    is_filtered = limits.lift_bound > 0 or limits.antecedents.size + limits.consequents.size > 0
    n_rules = 0
    for whole in range(start, end):
        size = offsets[np.uint64(whole + 1)] - offsets[np.uint64(whole)]
        if size < limits.min_size:
            continue
        if n_rules > limits.max_rules or poll(limits.stop, 0):
            break
        places = _confident_places(lattice, limits, whole, size)
        first = offsets[np.uint64(whole)]
        if is_filtered:
            places = _allowed_places(lattice, limits, whole, places)
        row, n_rules = np.uint64(n_rules), n_rules + popcount(places)
        while places and n_rules <= out.whole.size:
            place = np.uint64(first + lowest_bit(places))
            out.whole[row], out.antecedent[row] = whole, lattice.without[place]
            out.consequent[row] = limits.singles[lattice.item_ids[place]]
            row, places = row + np.uint64(1), places & (places - 1)
        if limits.max_consequent > 1:
            n_rules = _split_further(lattice, whole, limits, stack, out, n_rules)
    return n_rules


@step
def _most_given(lattice: Lattice, limits: RuleLimits, whole: int) -> int:
    """Return the highest count that an antecedent may have, for its rule to be confident enough."""
    if limits.numerator == 0:
        return _HIGHEST_COUNT
    scaled = np.uint64(lattice.counts[np.uint64(whole)] * limits.denominator)
    return min(_HIGHEST_COUNT, int(np.int64(scaled // np.uint64(limits.numerator))))


@step
def _confident_places(lattice: Lattice, limits: RuleLimits, whole: int, size: int) -> int:
    """Return a bit for each item of a set that can be its rule's only consequent."""
    start, bound = lattice.offsets[np.uint64(whole)], _most_given(lattice, limits, whole) + 1
    places = ids_below(lattice.without_counts, start, bound)
    if size > SLACK:
        places |= ids_below(lattice.without_counts, start + SLACK, bound) << SLACK
    n_places = 0 if size - 1 > limits.max_antecedent else 1 if limits.one_way else size
    return int(places & ((1 << n_places) - 1))


@routine
def _allowed_places(lattice: Lattice, limits: RuleLimits, whole: int, places: int) -> int:
    """Clear the bit of each item of a set whose rule is not allowed."""
    first = lattice.offsets[whole]
    for place in range(first, lattice.offsets[whole + 1]):
        rule = (whole, lattice.without[place], limits.singles[lattice.item_ids[place]])
        places &= ~((not _is_allowed(lattice, limits, rule)) << (place - first))
    return places


@step
def _is_allowed(lattice: Lattice, limits: RuleLimits, rule: tuple[int, int, int]) -> bool:
    whole, antecedent, consequent = rule
    counts, bound = lattice.counts, limits.lift_bound
    return bool(
        (bound == 0 or counts[whole] >= bound * counts[antecedent] * counts[consequent])
        and (limits.antecedents.size == 0 or limits.antecedents[antecedent])
        and (limits.consequents.size == 0 or limits.consequents[consequent])
    )


@routine
def _split_further(
    lattice: Lattice, whole: int, limits: RuleLimits, stack: Longs, out: RuleNodes, n_rules: int
) -> int:
    """Add the rules with several items on the right, moving items over from the last one back.

    Confidence only falls as items move, so a split that fails ends its branch. Row `i` of the
    stack holds the two sides after `i` moves, and the position of the item moved next.
    """
    offsets = lattice.offsets
    size = offsets[whole + 1] - offsets[whole]
    stack[0, 0], stack[0, 1], stack[0, 2] = whole, 0, size
    n_moved, most_given = 0, _most_given(lattice, limits, whole)
    while n_moved >= 0:
        stack[n_moved, 2] = position = stack[n_moved, 2] - 1
        if position < 0:
            n_moved -= 1
            continue
        place = offsets[stack[n_moved, 0]] + position
        antecedent, n_left = lattice.without[place], size - n_moved - 1
        if lattice.without_counts[place] > most_given:
            continue
        consequent = find_child(lattice.nodes, stack[n_moved, 1], lattice.item_ids[place])
        if n_moved and n_left <= limits.max_antecedent:
            rule = (whole, antecedent, consequent)
            if n_rules < out.whole.size:
                out.whole[n_rules], out.antecedent[n_rules], out.consequent[n_rules] = rule
            n_rules += _is_allowed(lattice, limits, rule)
        # Only the items before this position can still move.
        can_shrink = n_left - position <= limits.max_antecedent
        if can_shrink and n_left > 1 and n_moved + 1 < limits.max_consequent:
            n_moved += 1
            stack[n_moved, 0], stack[n_moved, 1] = antecedent, consequent
            stack[n_moved, 2] = position
    return n_rules
