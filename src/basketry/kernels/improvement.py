"""The best confidence among the shorter rules with the same consequent."""

import math
from typing import NamedTuple

from basketry.kernels.arrays import Floats, Ints
from basketry.kernels.jit import kernel
from basketry.kernels.tree import MISSING, Lattice, RuleNodes

# A row of the stack: a rule, and how many items of each of its sets the walk has passed.
_WHOLE, _ANTECEDENT, _IN_WHOLE, _IN_ANTECEDENT = range(4)
STACK_WIDTH = 4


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
def expect_by_shorter(lattice: Lattice, rules: RuleNodes, out: Floats) -> None:
    """Write each antecedent's count times the best confidence of it less one item, or 0."""
    counts, offsets, item_ids = lattice.counts, lattice.offsets, lattice.item_ids
    for rule in range(len(out)):
        antecedent, place, best = rules.antecedent[rule], offsets[rules.whole[rule]], 0.0
        start, end = offsets[antecedent], offsets[antecedent + 1]
        for dropped in range(start, end if end - start > 1 else start):
            while item_ids[place] != item_ids[dropped]:
                place += 1
            whole, rest = lattice.without[place], lattice.without[dropped]
            if whole != MISSING and rest != MISSING:
                best = max(best, counts[whole] / max(1, counts[rest]))
        out[rule] = best * counts[antecedent]
