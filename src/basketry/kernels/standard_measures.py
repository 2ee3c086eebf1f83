"""The measures that every table of rules has, filled in one pass.

The formulas are plain arithmetic, so the catalogue of measures runs the same ones on arrays.
"""

from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ints, Longs
from basketry.kernels.jit import kernel, step
from basketry.kernels.tree import RuleNodes

# ruff: noqa: D103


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
def expected(t: Any) -> Any:
    return t.a * t.b / t.n


@step
def support(t: Any) -> Any:
    return t.c / t.n


@step
def confidence(t: Any) -> Any:
    return t.c / t.a


@step
def baseline(t: Any) -> Any:
    return t.b / t.n


@step
def lift(t: Any) -> Any:
    return t.c * t.n / (t.a * t.b)


@kernel
def fill_standard(counts: Ints, rules: RuleNodes, out: StandardColumns) -> None:
    """Fill a row for each rule, from the count of each node."""
    n_baskets = float(counts[0])
    for row in range(rules.whole.size):
        out.both_count[row] = c = counts[np.uint32(rules.whole[row])]
        out.antecedent_count[row] = a = counts[np.uint32(rules.antecedent[row])]
        out.consequent_count[row] = b = counts[np.uint32(rules.consequent[row])]
        cells = _Counts(n_baskets, float(a), float(b), float(c))
        out.expected[row], out.support[row] = expected(cells), support(cells)
        out.confidence[row], out.baseline[row] = confidence(cells), baseline(cells)
        out.lift[row] = lift(cells)
