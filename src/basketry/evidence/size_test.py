"""Whether a rule is more than big baskets holding more of everything."""

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.subrules import only_items, sets_at, shorter_rules
from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Ints, Longs, Sets
from basketry.kernels.bands import Bands, expect_by_size
from basketry.kernels.tails import log_binomial_tails
from basketry.kernels.tree import Lattice, RuleNodes

MIN_ITEMS, MIN_BASKETS = 10, 200
STAGE = "Allowing for basket size"

_OWN_BANDS, _BAND_GROWTH, _TOP_BAND_BASKETS = 12, 1.2, 50


def why_skipped(census: Census) -> str:
    """Say why the test cannot be used on this data, or nothing if it can."""
    if census.is_table:
        reason = "the items are a table's attributes, so a row's size means nothing"
    elif census.n_items < MIN_ITEMS or census.n_baskets < MIN_BASKETS:
        reason = f"it needs at least {MIN_ITEMS} items and {MIN_BASKETS} baskets"
    else:
        return ""
    return f"The basket-size test was skipped: {reason}."


def assign_bands(baskets_of_size: Longs) -> Ints:
    """Return the band of each size. Bands are numbered from 0, and none is empty.

    >>> assign_bands(np.array([0, 90, 0, 60, 45, 5])).tolist()
    [0, 0, 0, 1, 2, 2]
    """
    sizes = np.arange(len(baskets_of_size))
    growth = np.log(np.maximum(sizes, _OWN_BANDS) / _OWN_BANDS) / np.log(_BAND_GROWTH)
    bands = np.minimum(sizes, _OWN_BANDS) + np.ceil(growth).astype(np.int64)
    this_size_or_more = np.cumsum(baskets_of_size[::-1])[::-1]
    top = bands[this_size_or_more >= _TOP_BAND_BASKETS].max(initial=0)
    bands = np.minimum(bands, top)
    used = np.unique(bands[baskets_of_size > 0])
    return np.asarray(np.searchsorted(used[1:], bands, side="right"), np.int32)


def log_binomial(trials: Ints | Longs, means: Floats, counts: Ints | Longs) -> Floats:
    """Return log P[count or more] for each binomial, or 0 where the count is not above the mean."""
    logs = np.empty(len(means))
    log_binomial_tails(trials.astype(np.int64), means, counts.astype(np.int64), logs)
    return logs


def log_p_of_pairs(lattice: Lattice, pairs: RuleNodes, means: Floats) -> Floats:
    """Return log p for rules with one item a side, given their E."""
    c, a, b = (lattice.counts[nodes] for nodes in pairs)
    return log_binomial(np.minimum(a, b), means, c)


class SizeTest:
    """The expectations and p-values of rules with one consequent item, given basket sizes."""

    def __init__(self, census: Census) -> None:
        self._census = census
        baskets_of_size = census.count_sizes()
        self._band_of_size = assign_bands(baskets_of_size)
        baskets = np.bincount(self._band_of_size, baskets_of_size).astype(np.float64)
        holding = census.count_items(self._band_of_size).astype(np.float64)
        lacking = (baskets - holding) / baskets
        spread = (holding * lacking).sum(axis=0) / baskets
        per_spread = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        self._bands = Bands(
            holding, lacking, 1 / baskets, per_spread, holding.sum(axis=0) / baskets
        )
        n_items = len(holding)
        self._items = Sets(np.arange(n_items + 1), np.arange(n_items, dtype=np.uint32))

    def expect_pairs(self, lattice: Lattice, pairs: RuleNodes) -> Floats:
        """Return E for rules with one item a side, which needs no further counting."""
        first, second = (only_items(lattice, nodes) for nodes in pairs[1:])
        rows, out = first.astype(np.int64), np.empty(len(first))
        expect_by_size(self._bands, self._items, self._bands.holding, rows, second, out)
        return out

    def test_long(self, lattice: Lattice, rules: RuleNodes, job: Job) -> tuple[Floats, Floats]:
        """Return E and log p for rules with several antecedent items.

        The rule must beat its expectation among all baskets with y, and among those with y and
        each shorter antecedent, whose own excess is not this rule's to claim.
        """
        shorter, offsets = job.run(lambda: shorter_rules(lattice, rules), STAGE)
        both = RuleNodes(*map(np.concatenate, zip(rules, shorter, strict=True)))
        means, shorter_means = np.split(self.expect(lattice, both, job), [len(rules.whole)])

        def test() -> Floats:
            counts, sizes = lattice.counts[rules.whole], np.diff(offsets)
            trials = lattice.counts[shorter.whole]
            with np.errstate(divide="ignore", invalid="ignore"):
                shares: Floats = np.fmin(1, np.repeat(means, sizes) / shorter_means)
            within = log_binomial(trials, shares * trials, np.repeat(counts, sizes))
            overall = log_binomial(lattice.counts[rules.consequent], means, counts)
            return np.maximum(overall, np.maximum.reduceat(within, offsets[:-1]))

        return means, job.run(test, STAGE)

    def expect(self, lattice: Lattice, rules: RuleNodes, job: Job) -> Floats:
        """Return E for each rule, counting each distinct antecedent by band."""
        nodes, rows = job.run(lambda: np.unique(rules.antecedent, return_inverse=True), STAGE)
        sets = sets_at(lattice, nodes)
        if len(self._bands.mean_size) == 1:
            holding = lattice.counts[nodes, None].astype(np.float64)
        else:
            holding = self._bands.holding[only_items(lattice, nodes)]
            longer = np.flatnonzero(sets.sizes > 1)
            holding[longer] = self._census.count_sets(sets.take(longer), self._band_of_size)
        out = np.empty(len(rows))
        consequents = only_items(lattice, rules.consequent)
        job.run(lambda: expect_by_size(self._bands, sets, holding, rows, consequents, out), STAGE)
        return out
