"""The logarithms of hypergeometric and binomial tails, accurate for any 32-bit counts.

Factorials are split by Stirling's formula, so that their large parts cancel on paper instead of in
floating point. A 2x2 table is `n` baskets, `a` with one side, `b` with the other, `c` with both.
"""

import math

from basketry.kernels.arrays import Floats, Longs
from basketry.kernels.jit import kernel, routine, step

_NEGLIGIBLE = 1e-17


@routine
def stirling_rest(count: int) -> float:
    """Return log(count!) less count·log(count) - count."""
    if count == 0:
        return 0.0
    x = float(count)
    if count < 40:
        return math.lgamma(x + 1) - x * math.log(x) + x
    inverse_square = 1 / (x * x)
    series = (1 / 12 - (1 / 360 - inverse_square / 1260) * inverse_square) / x
    return 0.5 * math.log(math.tau * x) + series


@routine
def log_factorial(count: int) -> float:
    """Return log(count!)."""
    return stirling_rest(count) + count * (math.log(max(count, 1)) - 1)


@kernel
def log_factorials(out: Floats) -> None:
    """Write log(n!) for each position n."""
    for count in range(len(out)):
        out[count] = log_factorial(count)


@routine
def _cell_cost(observed: int, expected: float, gap: float) -> float:
    """Return what a cell takes from a log probability. `gap` is observed less expected."""
    if observed == 0:
        return 0.0
    return observed * math.log1p(gap / expected) + stirling_rest(observed)


@routine
def log_hypergeometric(n: int, a: int, b: int, c: int) -> float:
    """Return the log probability of exactly this table, given its margins."""
    gap = (n * c - a * b) / n
    margins = stirling_rest(a) + stirling_rest(b) + (stirling_rest(n - a) + stirling_rest(n - b))
    alike = _cell_cost(c, a * b / n, gap) + _cell_cost(n - a - b + c, (n - a) * (n - b) / n, gap)
    unlike = _cell_cost(a - c, a * (n - b) / n, -gap) + _cell_cost(b - c, b * (n - a) / n, -gap)
    return margins - stirling_rest(n) - alike - unlike


@step
def next_odds(n: int, a: int, b: int, c: int) -> float:
    """Return P[c + 1] / P[c], which falls as `c` rises."""
    return (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))


@routine
def log_far_tail(n: int, a: int, b: int, c: int) -> float:
    """Return log P[c or more], for a `c` above its expectation."""
    total = term = 1.0
    count = c
    while term > _NEGLIGIBLE:
        term *= next_odds(n, a, b, count)
        total += term
        count += 1
    return log_hypergeometric(n, a, b, c) + math.log(total)


@kernel
def log_fisher(n: int, a: int, b: int, c: int) -> float:
    """Return log P[c or more] under independence: Fisher's one-sided p."""
    if c <= max(0, a + b - n):
        return 0.0
    if n * c > a * b:
        return log_far_tail(n, a, b, c)
    # Fewer than c with the other side is more than a - c without it.
    low, high = min(a, b), max(a, b)
    return math.log1p(-math.exp(log_far_tail(n, low, n - high, low - c + 1)))


@kernel
def log_fishers(tables: Longs, out: Floats) -> None:
    """Write `log_fisher` of each row of n, a, b and c."""
    for row in range(len(out)):
        out[row] = log_fisher(tables[row, 0], tables[row, 1], tables[row, 2], tables[row, 3])


@kernel
def hypergeometric_quantiles(tables: Longs, beyond: float, out: Floats) -> None:
    """Write the least count that chance exceeds with probability `beyond` (under 1/2) at most."""
    for row in range(len(out)):
        n, a, b = tables[row, 0], tables[row, 1], tables[row, 2]
        count = a * b // n
        if count < min(a, b):
            term = math.exp(log_hypergeometric(n, a, b, count + 1))
            above = math.exp(log_far_tail(n, a, b, count + 1))
            # Rounding must not push a tail that is exactly on the limit over it.
            while above > beyond * (1 + 1e-10):
                count += 1
                above -= term
                term *= next_odds(n, a, b, count)
        out[row] = count


@step
def log_tail_bound(n: int, mean: float, count: int) -> float:
    """Return Chernoff's upper bound on `log_binomial_tail`. It holds for a hypergeometric too."""
    if not count > mean:
        return 0.0
    gap = count - mean
    misses = (n - count) * math.log1p(-gap / (n - mean)) if count < n else 0.0
    return -(count * math.log1p(gap / mean) + misses)


@routine
def log_binomial_tail(n: int, mean: float, count: int) -> float:
    """Return log P[count or more] for a binomial; or 0 if the count is not above the mean.

    Such a count has a tail of 1/2 or more, which no test passes.
    """
    if not count > mean:
        return 0.0
    odds = mean / (n - mean)
    total = term = 1.0
    later = count
    while term > _NEGLIGIBLE:
        term *= odds * (n - later) / (later + 1)
        total += term
        later += 1
    gap = count - mean
    cost = _cell_cost(count, mean, gap) + _cell_cost(n - count, n - mean, -gap)
    return stirling_rest(n) - cost + math.log(total)


@kernel
def log_binomial_tails(trials: Longs, means: Floats, counts: Longs, out: Floats) -> None:
    """Write `log_binomial_tail` of each row, or a bound on it that is within what `out` held."""
    for row in range(len(out)):
        bound = log_tail_bound(trials[row], means[row], counts[row])
        is_enough = bound <= out[row]
        out[row] = bound if is_enough else log_binomial_tail(trials[row], means[row], counts[row])
