"""The exact tests of a verdict: lift, chance and shorter rules."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Floats, Ids, Ints
from basketry.kernels.jit import kernel, routine, step
from basketry.kernels.tails import log_factorial, log_far_tail, next_odds
from basketry.kernels.tree import Lattice, RuleNodes, find_child, rule_at

# In the order of `options.mining.VERDICTS`, so that the greater of two codes is the weaker.
CONFIRMED, LIKELY, SEASON, STORE, FEW_CUSTOMERS = range(5)
BASKET_SIZE, REDUNDANT, UNPROVEN, NO_LIFT = range(5, 9)
# What is left to do: nothing; E for one item a side; the size test; the verdicts of the parts.
SETTLED, PAIR, LONG, SEVERAL = range(4)

# A tail has under 2^31 terms, and none is above the first.
_LOG_MOST_TERMS = 22.0
_ONE = np.uint32(1)


class Levels(NamedTuple):
    """The log of the level for k antecedent and j consequent items is `by_k[k] + by_j[j]`."""

    by_k: Floats
    by_j: Floats


@step
def _log_factorial(table: Floats, count: int, is_tabled: bool) -> float:
    return (
        float(table[np.uint64(count)]) if is_tabled or count < len(table) else log_factorial(count)
    )


@step
def _log_first_term(table: Floats, n: int, a: int, b: int, c: int, is_tabled: bool) -> float:
    """Return roughly `log_hypergeometric`. If `is_tabled`, every factorial is in the table."""
    total = -_log_factorial(table, n, is_tabled)
    for margin, cell in ((a, c), (b, a - c), (n - a, b - c), (n - b, n - a - b + c)):
        total += _log_factorial(table, margin, is_tabled) - _log_factorial(table, cell, is_tabled)
    return total


@routine
def _beats_chance(factorials: Floats, n: int, a: int, b: int, c: int, log_level: float) -> bool:
    """Say whether Fisher's p is within the level, summing the tail only if bounds cannot tell."""
    if n < len(factorials):
        rough = _log_first_term(factorials, n, a, b, c, True)
    else:
        rough = _log_first_term(factorials, n, a, b, c, False)
    # The terms reach n·log(n), and each brings a rounding error.
    doubt = 1e-8 + 1e-12 * n
    headroom = log_level - rough
    if headroom < -doubt:
        return False
    # The tail is at least its first term, and at most the geometric series that starts like it.
    if headroom > _LOG_MOST_TERMS:
        return True
    # The log of that series is at most odds / (1 - odds).
    odds = next_odds(n, a, b, c)
    return (headroom - doubt) * (1 - odds) > odds or log_far_tail(n, a, b, c) <= log_level


@kernel
def screen(
    lattice: Lattice,
    rules: RuleNodes,
    levels: Levels,
    factorials: Floats,
    codes: Bytes,
    todo: Bytes,
) -> None:
    """Write each rule's code, CONFIRMED if it passes the exact tests, and what is left to do."""
    counts, offsets = lattice.counts, lattice.offsets
    n = counts[0] + 0
    for rule in range(len(codes)):
        whole, antecedent, consequent = rule_at(rules, rule)
        a, b, c = counts[antecedent] + 0, counts[consequent] + 0, counts[whole] + 0
        start, whole_start = offsets[antecedent], offsets[whole]
        k = offsets[antecedent + _ONE] - start
        j = offsets[whole + _ONE] - whole_start - k
        log_level = levels.by_k[np.uint64(k)] + levels.by_j[np.uint64(j)]
        code = CONFIRMED
        if n * c <= a * b:
            code = NO_LIFT
        elif not _beats_chance(factorials, n, a, b, c, log_level):
            code = UNPROVEN
        elif k > 1 and j == 1:
            for place in range(start, start + k):
                # The whole holds the same items, one place later once past the consequent.
                same = np.uint64(place - start + whole_start)
                same += np.uint64(lattice.item_ids[same] != lattice.item_ids[np.uint64(place)])
                rest, both = (
                    lattice.without_counts[np.uint64(place)] + 0,
                    lattice.without_counts[same] + 0,
                )
                # A count that is not above its expectation has a p of 1/2 or more.
                if rest * c <= a * both or not _beats_chance(
                    factorials, rest, a, both, c, log_level
                ):
                    code = REDUNDANT
                    break
        codes[rule] = code
        if k + j == 2:
            todo[rule] = PAIR
        else:
            todo[rule] = SETTLED if code != CONFIRMED else LONG if j == 1 else SEVERAL


@step
def _find_with(lattice: Lattice, node: int, added: int) -> int:
    """Return the node for the set of `node` plus one item."""
    found = 0
    pending = True
    for entry in range(lattice.offsets[node + 1] - 1, lattice.offsets[node] - 1, -1):
        if pending and added > lattice.item_ids[entry]:
            found, pending = find_child(lattice.nodes, found, added), False
        found = find_child(lattice.nodes, found, int(lattice.item_ids[entry]))
    return find_child(lattice.nodes, found, added) if pending else found


@kernel
def find_unions(lattice: Lattice, nodes: Ints, item_ids: Ids, out: Ints) -> None:
    """Write the node for each set of `nodes` with the item beside it added."""
    for row in range(len(out)):
        out[row] = _find_with(lattice, nodes[row] + 0, item_ids[row] + 0)
