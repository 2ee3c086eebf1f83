"""Verdicts worked out slowly from their definition, with SciPy and nothing from the package."""

import math
from collections import Counter, defaultdict
from functools import cache

from scipy import stats

WEAKEST_FIRST = ["no_lift", "unproven", "redundant", "basket_size", "confirmed"]


@cache
def fisher(n, a, b, c):
    return stats.hypergeom.sf(c - 1, n, a, b)


class Book:
    def __init__(self, baskets, alpha=0.05):
        self.baskets, self.alpha = [frozenset(basket) for basket in baskets], alpha
        self.n, self.m = len(baskets), len(frozenset().union(*self.baskets))
        self.has_size_test = self.n >= 200 and self.m >= 10
        bands = defaultdict(list)
        for basket in self.baskets:
            size = len(basket)
            band = size if size <= 12 else 12 + math.ceil(math.log(size / 12) / math.log(1.2))
            bands[band].append(basket)
        self.bands = [bands[band] for band in sorted(bands)]
        while len(self.bands) > 1 and len(self.bands[-1]) < 50:
            self.bands[-2:] = [self.bands[-2] + self.bands[-1]]
        self.totals = [Counter(item for basket in band for item in basket) for band in self.bands]
        self.count = cache(lambda items: sum(items <= basket for basket in self.baskets))
        self.size_expected = cache(self._size_expected)

    def level(self, k, j=1):
        rest = (self.m - 1) / 2 if k == 1 else math.comb(self.m - 1, k)
        return self.alpha / (2**k * math.comb(self.m, j) * rest)

    def _size_expected(self, x, y):
        if not x:
            return self.count(y)
        [item], total = y, 0
        for band, totals in zip(self.bands, self.totals, strict=True):
            share = defaultdict(int, {i: count / len(band) for i, count in totals.items()})
            spread = sum(s * (1 - s) for s in share.values())
            taken = (1 - share[item]) * sum(1 - share[i] for i in x)
            room = max(0, 1 - taken / spread) if spread else 1
            if totals.total() / len(band) > len(x):
                total += sum(x <= basket for basket in band) * share[item] * room
        return total

    def size_p(self, x, y):
        c, mean = self.count(x | y), self.size_expected(x, y)
        if len(x) == 1:
            trials = min(self.count(x), self.count(y))
            return stats.binom.sf(c - 1, trials, min(1, mean / trials))
        means = {z: self.size_expected(z, y) for z in [frozenset(), *(x - {i} for i in x)]}
        return max(
            stats.binom.sf(c - 1, self.count(z | y), min(1, mean / other) if other else 1)
            for z, other in means.items()
        )

    def verdict(self, antecedent, consequent):
        x, y = frozenset(antecedent), frozenset(consequent)
        a, b, c = self.count(x), self.count(y), self.count(x | y)
        level = self.level(len(x), len(y))
        if c * self.n <= a * b:
            return "no_lift"
        if fisher(self.n, a, b, c) > level:
            return "unproven"
        if len(y) > 1:
            return min((self.verdict(x, [item]) for item in y), key=WEAKEST_FIRST.index)
        shorter = [x - {item} for item in x if len(x) > 1]
        if any(fisher(self.count(z), a, self.count(z | y), c) > level for z in shorter):
            return "redundant"
        return "basket_size" if self.has_size_test and self.size_p(x, y) > level else "confirmed"

    def is_apart(self, first, second):
        x, y = frozenset([first]), frozenset([second])
        a, b, c = self.count(x), self.count(y), self.count(x | y)
        if c * self.n >= a * b or stats.hypergeom.cdf(c, self.n, a, b) > self.level(1):
            return False
        share = self.size_expected(x, y) / min(a, b)
        return not self.has_size_test or stats.binom.cdf(c, min(a, b), share) <= self.level(1)
