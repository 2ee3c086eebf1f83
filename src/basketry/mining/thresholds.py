"""Thresholds as exact integers."""

import math
import threading
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from basketry.options.mining import Threshold

#: With no threshold given, the count is the lowest that yields at most this many itemsets.
DEFAULT_ITEMSETS = 100_000


def as_typed(number: float) -> Fraction:
    """Return the decimal that the user typed, not its nearest binary fraction."""
    return Fraction(str(number))


def count_for_support(min_support: float, *, n_baskets: int) -> int:
    """Return the smallest count that reaches `min_support`.

    >>> count_for_support(0.07, n_baskets=100)
    7
    """
    return max(1, math.ceil(as_typed(min_support) * n_baskets))


def least_count(threshold: Threshold, *, n_baskets: int, default: int | None = None) -> int:
    """Return the count that a user asked for or else `default`, or the lowest to be chosen."""
    if threshold.min_support is not None:
        return count_for_support(threshold.min_support, n_baskets=n_baskets)
    return threshold.min_count or default or (2 if n_baskets < 200 else 5)


def ratio_of_counts(least: Fraction, *, n_baskets: int) -> Fraction:
    """Return the smallest ratio of two counts that reaches `least`.

    It admits the same rules as `least`, and its terms are small enough to multiply in 64 bits.

    >>> ratio_of_counts(Fraction("0.3333333333333333"), n_baskets=10)
    Fraction(1, 3)
    >>> ratio_of_counts(Fraction("0.3333333333333334"), n_baskets=10)
    Fraction(3, 8)
    """
    n_baskets = max(1, n_baskets)
    nearest = least.limit_denominator(n_baskets)
    if nearest >= least:
        return nearest
    # Take the next term of the Farey sequence, p/q with p * below - q * above = 1.
    above, below = nearest.as_integer_ratio()
    denominator = n_baskets - (n_baskets + pow(above, -1, below)) % below
    return Fraction((denominator * above + 1) // below, denominator)


def budgets_for_top(top: int, limit: int) -> Iterator[int]:
    """Yield growing numbers of results to search for, until `top` of them pass the filters.

    Near the `limit`, a plain search is as cheap.
    """
    budget = 2 * top + 1000
    while budget < limit // 16:
        yield budget
        budget *= 8


class RisingThreshold:
    """The lowest count that at most `budget` of the itemsets seen so far reach."""

    def __init__(self, min_count: int, budget: int) -> None:
        self.min_count, self.budget = min_count, budget
        self._counts: NDArray[np.integer] = np.empty(0, np.int32)
        self._lock = threading.Lock()

    def raise_to(self, min_count: int) -> None:
        """Raise the threshold to `min_count`, unless it is higher already."""
        with self._lock:
            self.min_count = max(self.min_count, min_count)

    def see(self, counts: NDArray[np.integer], *, again_later: bool = False) -> None:
        """Take in the counts of new itemsets. With `again_later` they are not kept afterwards."""
        with self._lock:
            seen = np.concatenate([self._counts, counts])
            seen = seen[seen >= self.min_count]
            if len(seen) > self.budget:
                self.min_count = int(np.partition(seen, -self.budget - 1)[-self.budget - 1]) + 1
            kept = self._counts if again_later else seen
            self._counts = kept[kept >= self.min_count]
