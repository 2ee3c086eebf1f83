"""The measures that every table of rules has, filled in one pass.

The formulas are plain arithmetic, so the catalogue of measures runs the same ones on arrays.
"""

from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from basketry.kernels.arrays import Floats, Ints, Longs
from basketry.kernels.jit import kernel, step
from basketry.kernels.tree import RuleNodes

# ruff: noqa: D103


_BLOCK = 256

Number = TypeVar("Number", float, Floats)


class Table(Protocol[Number]):
    """Of `n` baskets, `a` hold the antecedent, `b` the consequent and `c` both."""

    n: Number
    a: Number
    b: Number
    c: Number


class _Counts(NamedTuple):
    n: float
    a: float
    b: float
    c: float


class StandardColumns(NamedTuple):
    """The numbers that every rule has, in the order of the table."""

    #: Named `count` in a table, which a tuple cannot have as a field.
    both_count: Longs
    antecedent_count: Longs
    consequent_count: Longs
    expected: Floats
    support: Floats
    confidence: Floats
    baseline: Floats
    lift: Floats


@step
def expected(t: Table[Number]) -> Number:
    return t.a * t.b / t.n


@step
def support(t: Table[Number]) -> Number:
    return t.c / t.n


@step
def confidence(t: Table[Number]) -> Number:
    return t.c / t.a


@step
def baseline(t: Table[Number]) -> Number:
    return t.b / t.n


@step
def lift(t: Table[Number]) -> Number:
    return t.c * t.n / (t.a * t.b)


@kernel
def fill_standard(counts: Ints, rules: RuleNodes, out: StandardColumns) -> None:
    """Fill a row for each rule, from the count of each node."""
    n_baskets = float(counts[0])
    for first in range(0, rules.whole.size, _BLOCK):
        rows = slice(first, first + _BLOCK)
        both, left, right = (
            out.both_count[rows],
            out.antecedent_count[rows],
            out.consequent_count[rows],
        )
        wholes, lefts, rights = rules.whole[rows], rules.antecedent[rows], rules.consequent[rows]
        for i in range(both.size):
            both[i], left[i] = counts[np.uint32(wholes[i])], counts[np.uint32(lefts[i])]
            right[i] = counts[np.uint32(rights[i])]
        # With no look-ups among them, these divisions are done several at a time.
        for i in range(both.size):
            cells: Any = _Counts(n_baskets, float(left[i]), float(right[i]), float(both[i]))
            row = np.uint64(first + i)
            out.expected[row], out.support[row] = expected(cells), support(cells)
            out.confidence[row], out.baseline[row] = confidence(cells), baseline(cells)
            out.lift[row] = lift(cells)
