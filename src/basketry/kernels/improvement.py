"""The best confidence among the shorter rules with the same consequent."""

import math
from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import SLACK, Floats, Ints
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import greatest_ratio, ids_below, popcount
from basketry.kernels.tree import MISSING, Lattice, RuleNodes, rule_at

# A row of the stack: a rule, and how many items of each of its sets the walk has passed.
_WHOLE, _ANTECEDENT, _IN_WHOLE, _IN_ANTECEDENT = range(4)
STACK_WIDTH = 4
# An excess is kept to this many steps a basket.
_STEPS = 2.0**32
_ONE = np.uint32(1)


class Memo(NamedTuple):
    """What is known of the rule whose two sides together are each node."""

    #: The consequent for which `best` holds; MISSING at first.
    consequent: Ints
    #: The best confidence of the shorter rules; infinite if the lattice lacks one.
    best: Floats
    #: One row more than the longest antecedent.
    stack: Ints


@kernel
def best_shorter(lattice: Lattice, rules: RuleNodes, memo: Memo, out: Floats) -> None:
    """Write each rule's `memo.best`. No sub-rule is visited twice if equal consequents adjoin."""
    counts, offsets, item_ids = lattice.counts, lattice.offsets, lattice.item_ids
    stack, best = memo.stack, memo.best
    for rule in range(len(out)):
        consequent = rules.consequent[rule]
        whole, antecedent = rules.whole[rule], rules.antecedent[rule]
        depth = -1
        while True:
            if memo.consequent[whole] != consequent:
                memo.consequent[whole], best[whole] = consequent, 0.0
                depth += 1
                stack[depth, _WHOLE], stack[depth, _ANTECEDENT] = whole, antecedent
                stack[depth, _IN_WHOLE] = stack[depth, _IN_ANTECEDENT] = 0
            elif depth < 0:
                break
            else:
                longer = stack[depth, _WHOLE]
                best[longer] = max(best[longer], best[whole], counts[whole] / counts[antecedent])

            whole, antecedent = stack[depth, _WHOLE], stack[depth, _ANTECEDENT]
            dropped = offsets[antecedent] + stack[depth, _IN_ANTECEDENT]
            if dropped == offsets[antecedent + 1] or best[whole] >= 1:
                depth -= 1
                continue
            place = offsets[whole] + stack[depth, _IN_WHOLE]
            while item_ids[place] != item_ids[dropped]:
                place += 1
            stack[depth, _IN_WHOLE] = place - offsets[whole]
            stack[depth, _IN_ANTECEDENT] += 1
            if lattice.without[place] == MISSING or lattice.without[dropped] == MISSING:
                best[whole] = math.inf
                depth -= 1
            else:
                whole, antecedent = lattice.without[place], lattice.without[dropped]
        out[rule] = best[whole]


@kernel
def count_excess(lattice: Lattice, rules: RuleNodes, by_size: Floats, out: Floats) -> None:
    """Write each rule's count less the most that is expected of it.

    That is `by_size`, or chance where that is NaN or empty; or what the best rule with one
    antecedent item fewer predicts.
    """
    counts = lattice.counts
    for rule in range(len(out)):
        whole, antecedent, consequent = rule_at(rules, rule)
        n_given = float(counts[antecedent])
        expected = n_given * counts[consequent] / counts[0]
        if by_size.size and by_size[rule] == by_size[rule]:
            expected = by_size[rule]
        by_shorter = n_given * _best_one_shorter(lattice, whole, antecedent, consequent)
        excess = counts[whole] - max(expected, by_shorter)
        # Rounded, values that are equal on paper are equal here, and so keep their order. With
        # no more digits than a float32 has, they are also quicker to rank.
        out[rule] = np.float32(np.rint(excess * _STEPS) / _STEPS)


@step
def _best_one_shorter(lattice: Lattice, whole: Any, antecedent: Any, consequent: Any) -> float:
    """Return the best confidence of the rules that lack one item of the antecedent, or 0."""
    offsets, item_ids = lattice.offsets, lattice.item_ids
    place, end, start = offsets[whole], offsets[whole + _ONE], offsets[antecedent]
    wanted = item_ids[np.uint64(offsets[consequent]) : np.uint64(offsets[consequent + _ONE])]
    best = 0.0
    while place < end and end - offsets[whole] > wanted.size + 1:
        # The whole has the antecedent's items, with those of the consequent among them.
        lanes = (1 << min(end - place, SLACK)) - 1
        for item_id in wanted:
            lanes &= ids_below(item_ids, place, item_id) | ~ids_below(item_ids, place, item_id + 1)
        best = max(best, greatest_ratio(lattice.without_counts, place, start, lanes))
        place, start = place + SLACK, start + popcount(lanes)
    return best
