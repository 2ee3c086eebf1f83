"""Verdicts worked out slowly from their definition, with SciPy and nothing from the package."""

import math
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import combinations

from scipy import special, stats

WEAKEST_FIRST = [
    *("no_lift", "unproven", "redundant", "basket_size", "few_customers"),
    *("store", "season", "likely", "confirmed"),
]
STAKES = [0.999, *(2 ** (-k / 2) for k in range(1, 20))]


@cache
def fisher(n, a, b, c):
    return stats.hypergeom.sf(c - 1, n, a, b)


def binomial(count, trials, share):
    return stats.binom.sf(count - 1, trials, min(1, share)) if count > trials * share else 1


class Book:
    """`customers`, `weeks` and `stores` name each basket's. No week or store may be tiny."""

    def __init__(self, baskets, alpha=0.05, customers=None, weeks=None, stores=None):
        self.baskets, self.alpha = [frozenset(basket) for basket in baskets], alpha
        self.items = sorted(frozenset().union(*self.baskets))
        self.n, self.m = len(baskets), len(self.items)
        self.has_size_test = self.n >= 200 and self.m >= 10
        self.customers = customers and [
            ("alone", row) if name is None else name for row, name in enumerate(customers)
        ]
        self.groups = {name: of for name, of in [("season", weeks), ("store", stores)] if of}
        bands = defaultdict(list)
        for row, basket in enumerate(self.baskets):
            size = len(basket) * self.has_size_test
            band = size if size <= 12 else 12 + math.ceil(math.log(size / 12) / math.log(1.2))
            bands[band].append(row)
        self.bands = [bands[band] for band in sorted(bands)]
        while len(self.bands) > 1 and len(self.bands[-1]) < 50:
            self.bands[-2:] = [self.bands[-2] + self.bands[-1]]
        self.band_of = {row: band for band, rows in enumerate(self.bands) for row in rows}
        totals = [Counter(i for row in rows for i in self.baskets[row]) for rows in self.bands]
        self.shares = [
            {item: own[item] / len(rows) for item in self.items}
            for own, rows in zip(totals, self.bands, strict=True)
        ]
        for name in ("rows", "room", "factors", "chances", "tests"):
            setattr(self, name, cache(getattr(self, name)))

    def rows(self, items):
        return [row for row, basket in enumerate(self.baskets) if items <= basket]

    def count(self, items):
        return len(self.rows(items))

    def level(self, k, j=1):
        rest = (self.m - 1) / 2 if k == 1 else math.comb(self.m - 1, k)
        return self.alpha / (2**k * math.comb(self.m, j) * rest)

    def room(self, x, item, band):
        if not self.has_size_test:
            return 1
        share = self.shares[band]
        if sum(len(self.baskets[row]) for row in self.bands[band]) <= len(x) * len(
            self.bands[band]
        ):
            return 0
        spread = sum(s * (1 - s) for s in share.values())
        taken = (1 - share[item]) * sum(1 - share[i] for i in x)
        return max(0, 1 - taken / spread) if spread else 1

    def factors(self, item, by):
        held, predicted = Counter(), Counter()
        for row, group in enumerate(self.groups[by]):
            held[group] += item in self.baskets[row]
            predicted[group] += self.shares[self.band_of[row]][item]
        return {group: held[group] and held[group] / predicted[group] for group in held}

    def chances(self, x, y, by=None):
        [item], chances = y, {}
        for row in self.rows(x):
            band, factor = (
                self.band_of[row],
                self.factors(item, by)[self.groups[by][row]] if by else 1,
            )
            chances[row] = min(1, self.shares[band][item] * factor) * self.room(x, item, band)
        return chances

    def size_expected(self, x, y, by=None):
        return sum(self.chances(x, y, by).values()) if x else self.count(y)

    def size_p(self, x, y, by=None):
        c, mean = self.count(x | y), self.size_expected(x, y, by)
        if len(x) == 1:
            trials = min(self.count(x), self.count(y))
            return binomial(c, trials, mean / trials)
        means = {z: self.size_expected(z, y, by) for z in [frozenset(), *(x - {i} for i in x)]}
        return max(
            binomial(c, self.count(z | y), mean / other if other else 1)
            for z, other in means.items()
        )

    def boost(self, x, y, by=None):
        shorter = [x - {item} for item in x if len(x) > 1]
        return max([1, *(self.count(z | y) / self.size_expected(z, y, by) for z in shorter)])

    def by_customer(self, items):
        return Counter(self.customers[row] for row in self.rows(items))

    def log_wealth(self, x, y, by=None):
        expected, counts, boost = Counter(), self.by_customer(x | y), self.boost(x, y, by)
        for row, chance in self.chances(x, y, by).items():
            expected[self.customers[row]] += min(1, chance * boost)
        ratios = [counts[customer] / e for customer, e in expected.items() if e]
        logs = [sum(math.log1p(stake * (ratio - 1)) for ratio in ratios) for stake in STAKES]
        return special.logsumexp(logs) - math.log(len(STAKES))

    def customer_p(self, x, y, by=None):
        return math.exp(-self.log_wealth(x, y, by)) if self.customers else 0

    def part(self, x, y, by):
        c, plain, grouped = (
            self.count(x | y),
            self.size_expected(x, y),
            self.size_expected(x, y, by),
        )
        means = [(plain, grouped), (plain * self.boost(x, y), grouped * self.boost(x, y, by))]
        return max((second - first) / (c - first) if c > first else 0 for first, second in means)

    def tests(self, x, y):
        """Return the largest p beyond the exact tests, and the verdict if that is too large."""
        if len(x) == 1:
            y, x = sorted([x, y], key=lambda side: (-self.count(side), min(side)))
        c, level = self.count(x | y), self.level(len(x))
        expected = self.count(x) * self.count(y) / self.n
        p, reasons = self.size_p(x, y) if self.has_size_test else 0, []
        if p > level and self.size_expected(x, y) - expected >= (c - expected) / 2:
            reasons.append("basket_size")
        if (customer_p := self.customer_p(x, y)) > level:
            top = sum(count for _, count in self.by_customer(x | y).most_common(3))
            reasons += ["few_customers"] * (top >= c / 2)
        p = max(p, customer_p)
        for by in self.groups:
            if (part := self.part(x, y, by)) >= 1 / 2:
                p, reasons = 1, [*reasons, by]
            elif part >= 1 / 10 or (
                not self.customers and self.size_expected(x, y, by) >= 2 * self.size_expected(x, y)
            ):
                p = max(p, self.size_p(x, y, by), self.customer_p(x, y, by))
        if len(self.groups) == 2:
            mean, means = (
                self.size_expected(x, y),
                {by: self.size_expected(x, y, by) for by in self.groups},
            )
            if c > mean > 0 and math.prod(means.values()) / mean - mean >= (c - mean) / 2:
                p, reasons = 1, [*reasons, max(means, key=means.get)]
        return p, [*reasons, "unproven"][0]

    def pair_p(self, x, y):
        a, b, c = self.count(x), self.count(y), self.count(x | y)
        p = fisher(self.n, a, b, c) if c * self.n > a * b else 1
        return p if p > self.alpha else max(p, self.tests(x, y)[0])

    @cached_property
    def cutoff(self):
        pairs = list(combinations((frozenset([item]) for item in self.items), 2))
        rising = sorted(self.pair_p(x, y) for x, y in pairs if self.count(x | y) >= 5)
        cutoffs = [self.alpha * rank / len(pairs) for rank in range(1, len(rising) + 1)]
        return max(
            (cutoff for p, cutoff in zip(rising, cutoffs, strict=True) if p <= cutoff), default=0
        )

    def verdict(self, antecedent, consequent):
        x, y = frozenset(antecedent), frozenset(consequent)
        a, b, c = self.count(x), self.count(y), self.count(x | y)
        level = self.level(len(x), len(y))
        if c * self.n <= a * b:
            return "no_lift"
        if len(x | y) == 2 and level < self.pair_p(x, y) <= self.cutoff:
            return "likely"
        if fisher(self.n, a, b, c) > level:
            return "unproven"
        if len(y) > 1:
            parts = (self.verdict(x, [item]).replace("likely", "unproven") for item in y)
            return min(parts, key=WEAKEST_FIRST.index)
        shorter = [x - {item} for item in x if len(x) > 1]
        if any(fisher(self.count(z), a, self.count(z | y), c) > level for z in shorter):
            return "redundant"
        p, reason = self.tests(x, y)
        return "confirmed" if p <= level else reason

    def is_apart(self, first, second):
        x, y = frozenset([first]), frozenset([second])
        a, b, c = self.count(x), self.count(y), self.count(x | y)
        if c * self.n >= a * b or stats.hypergeom.cdf(c, self.n, a, b) > self.level(1):
            return False
        share = self.size_expected(x, y) / min(a, b)
        return not self.has_size_test or stats.binom.cdf(c, min(a, b), share) <= self.level(1)
