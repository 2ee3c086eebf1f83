"""Sums over the 2x2 tables that a rule has in each group of baskets.

A table is `n` baskets, `a` with the antecedent, `b` with the consequent and `c` with both.
"""

import math
from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats, Ints, Longs
from basketry.kernels.jit import kernel, step, summing
from basketry.kernels.tree import RuleNodes

#: A group whose count has a variance under 1 / this adds only part of a degree of freedom.
FREEDOM_PER_VARIANCE = 8


class Sizes(NamedTuple):
    """For each group n, 1 / n and 1 / (n · (n - 1)), and room for one number."""

    n: Floats
    per_basket: Floats
    per_pair: Floats
    room: Floats


class Sums(NamedTuple):
    """What the groups of each rule add up to."""

    #: Of the count, if no group has a link.
    mean: Floats
    variance: Floats
    #: Mantel and Haenszel's.
    odds_ratio: Floats
    #: The statistic for a difference between groups, and its degrees of freedom.
    misfit: Floats
    freedom: Floats
    #: The group that adds most to it, or -1; its count less the fitted one, and its variance.
    standout: Ints
    gap: Floats
    gap_variance: Floats


@kernel
def sum_strata(
    counts: Longs, sizes: Sizes, rules: RuleNodes, effects: Floats, jumps: Floats, out: Sums
) -> None:
    """Fill in `out`, which comes as zeros. `counts` has a row for each node of the rules.

    Each rule has a design effect, which multiplies its variances, and a jump: the baskets by
    which one heavy customer moves its count.
    """
    for rule in range(rules.whole.size):
        a, b = counts[rules.antecedent[rule]], counts[rules.consequent[rule]]
        c = counts[rules.whole[rule]]
        out.mean[rule], out.variance[rule], odds_ratio = _pool(sizes, a, b, c)
        out.odds_ratio[rule], group = odds_ratio, -1
        if 0 < odds_ratio < math.inf:
            clustering = effects[rule], jumps[rule]
            out.misfit[rule], out.freedom[rule] = _misfit(sizes, a, b, c, odds_ratio, clustering)
            group = _largest(sizes.room)
        out.standout[rule] = group
        if group >= 0:
            table = _table(sizes, a, b, c, group)
            out.gap[rule], out.gap_variance[rule] = _fit(table, odds_ratio)


@step
def _table(
    sizes: Sizes, a: Longs, b: Longs, c: Longs, group: int
) -> tuple[float, float, float, float]:
    # Few processors convert several 64-bit integers at once.
    left, right, both = np.int32(a[group]), np.int32(b[group]), np.int32(c[group])
    return sizes.n[group], float(left), float(right), float(both)


@summing
def _pool(sizes: Sizes, left: Longs, right: Longs, both: Longs) -> tuple[float, float, float]:
    mean = variance = alike = unlike = 0.0
    for group in range(sizes.n.size):
        n, a, b, c = _table(sizes, left, right, both, group)
        per_basket = sizes.per_basket[group]
        mean += a * b * per_basket
        variance += a * b * per_basket * (n - a) * (n - b) * sizes.per_pair[group]
        alike += c * (n - a - b + c) * per_basket
        unlike += (a - c) * (b - c) * per_basket
    return mean, variance, alike / unlike


@summing
def _misfit(
    sizes: Sizes, a: Longs, b: Longs, c: Longs, odds_ratio: float, clustering: tuple[float, float]
) -> tuple[float, float]:
    """Return Breslow and Day's statistic, with Tarone's correction and Bernstein's damping."""
    squares = drift = precision = freedom = 0.0
    effect, damping = clustering[0], clustering[1] / 3
    for group in range(sizes.n.size):
        gap, variance = _fit(_table(sizes, a, b, c, group), odds_ratio)
        weight = 1 / (variance * effect + abs(gap) * damping + 1e-100)
        sizes.room[group] = square = gap * gap * weight
        squares += square
        drift += gap * variance * weight
        precision += variance * variance * weight
        freedom += min(1.0, FREEDOM_PER_VARIANCE * variance)
    return squares - drift * drift / precision, freedom - 1


@step
def _fit(table: tuple[float, float, float, float], odds_ratio: float) -> tuple[float, float]:
    """Return how far `c` is above the count that gives this odds ratio, and its variance."""
    n, a, b, c = table
    # That count is the root of a quadratic.
    linear, constant = n + (odds_ratio - 1) * (a + b), odds_ratio * a * b
    slope = math.sqrt(abs(linear * linear - 4 * (odds_ratio - 1) * constant))
    inverse = 1 / (slope * (linear + slope))
    fitted = 2 * constant * slope * inverse
    variance = odds_ratio * (a - fitted) * (b - fitted) * (linear + slope) * inverse
    is_free = a * (n - a) * b * (n - b) > 0
    return (c - fitted if is_free else 0.0), (variance if is_free else 0.0)


@step
def _largest(terms: Floats) -> int:
    # Floats that are not negative compare as their bits do, which takes no branch.
    bits = terms.view(np.int64)
    place, most = -1, 0
    for group in range(bits.size):
        place = group if bits[group] > most else place
        most = max(most, bits[group])
    return place
