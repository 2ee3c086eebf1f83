"""Sums over the 2x2 tables that a rule has in each group of baskets.

A table is `n` baskets, `a` with the antecedent, `b` with the consequent and `c` with both.
"""

import math

from basketry.kernels.arrays import Floats, Longs
from basketry.kernels.jit import kernel, step
from basketry.kernels.tree import RuleNodes

# The rows of the output: the mean and the variance of the count with no link in any group; the
# Mantel-Haenszel odds ratio; the statistic for a difference, its degrees of freedom, and the
# group that adds most to it.
MEAN, VARIANCE, ODDS_RATIO, SPREAD, FREEDOM, STANDOUT = range(6)
N_SUMS = 6
#: A group whose count has a variance under 1 / this adds only part of a degree of freedom.
FREEDOM_PER_VARIANCE = 8
N_SCRATCH = 4


@kernel
def sum_strata(
    counts: Longs, sizes: Floats, rules: RuleNodes, scratch: Floats, out: Floats
) -> None:
    """Fill a column of `out` for each rule. `counts` has a row for each node of the rules."""
    for rule in range(rules.whole.size):
        a, b = counts[rules.antecedent[rule]], counts[rules.consequent[rule]]
        c = counts[rules.whole[rule]]
        mean, variance, odds_ratio = _pool(sizes, a, b, c, scratch)
        spread, freedom, standout = 0.0, 0.0, -1
        if 0 < odds_ratio < math.inf:
            spread, freedom, standout = _misfit(sizes, a, b, c, odds_ratio, scratch)
        out[MEAN, rule], out[VARIANCE, rule] = mean, variance
        out[ODDS_RATIO, rule], out[STANDOUT, rule] = odds_ratio, standout
        out[SPREAD, rule], out[FREEDOM, rule] = spread, freedom


@step
def _pool(sizes: Floats, a: Longs, b: Longs, c: Longs, terms: Floats) -> tuple[float, float, float]:
    for group in range(sizes.size):
        n, left, right, both = sizes[group], float(a[group]), float(b[group]), float(c[group])
        share = 1 / (n * max(n - 1, 1.0))
        per_basket = share * max(n - 1, 1.0)
        mean = left * right * per_basket
        terms[0, group] = mean
        terms[1, group] = mean * (n - left) * (n - right) * share
        terms[2, group] = both * (n - left - right + both) * per_basket
        terms[3, group] = (left - both) * (right - both) * per_basket
    mean, variance, alike, unlike = _add_up(terms)
    return mean, variance, alike / unlike


@step
def _misfit(
    sizes: Floats, a: Longs, b: Longs, c: Longs, odds_ratio: float, terms: Floats
) -> tuple[float, float, int]:
    """Return Breslow and Day's statistic, with Tarone's correction and Bernstein's damping."""
    for group in range(sizes.size):
        n, left, right = sizes[group], float(a[group]), float(b[group])
        # The count that gives this group the common odds ratio is the root of a quadratic.
        linear, constant = n + (odds_ratio - 1) * (left + right), odds_ratio * left * right
        slope = math.sqrt(max(linear * linear - 4 * (odds_ratio - 1) * constant, 1e-300))
        is_free = (left * (n - left) > 0) & (right * (n - right) > 0)
        fitted = 2 * constant / (linear + slope)
        variance = odds_ratio * (left - fitted) * (right - fitted) / slope if is_free else 0.0
        gap = c[group] - fitted if is_free else 0.0
        weight = 1 / (variance + abs(gap) / 3 + 1e-300)
        terms[0, group] = gap * gap * weight
        terms[1, group] = gap * variance * weight
        terms[2, group] = variance * variance * weight
        terms[3, group] = min(1.0, FREEDOM_PER_VARIANCE * variance)
    squares, drift, precision, freedom = _add_up(terms)
    standout, most = -1, 0.0
    for group in range(sizes.size):
        if terms[0, group] > most:
            standout, most = group, terms[0, group]
    return squares - drift * drift / precision, freedom - 1, standout


@step
def _add_up(terms: Floats) -> tuple[float, float, float, float]:
    """Add each row in a loop of its own kind, which leaves the others free to be vectorised."""
    first = second = third = fourth = 0.0
    for group in range(terms.shape[1]):
        first, second = first + terms[0, group], second + terms[1, group]
        third, fourth = third + terms[2, group], fourth + terms[3, group]
    return first, second, third, fourth
