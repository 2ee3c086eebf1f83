"""Tests of whether a few customers, a season or a store explain a rule."""

import math
from typing import NamedTuple

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.chance import Chance
from basketry.evidence.margins import GroupKind, Partition
from basketry.evidence.size_test import Shorter, SizedRules, size_log_p
from basketry.jobs import spans
from basketry.kernels.arrays import Bytes, Floats, Longs
from basketry.kernels.customers import RuleQuery, RuleSums
from basketry.kernels.verdicts import FEW_CUSTOMERS, SEASON, STORE, UNPROVEN

#: Weeks or stores are ignored if they explain less than the small part of a rule's excess, and give
#: the verdict if they explain the large part. In between, the tests are rerun to allow for them.
SMALL_PART, LARGE_PART = 0.1, 0.5

_LARGE_RATIO = 2
_REASONS: dict[GroupKind, int] = {"week": SEASON, "store": STORE}
_FACTORS_PER_PASS = 1 << 22


class Confounding(NamedTuple):
    """What customers, weeks and stores say of each rule."""

    #: The largest log p of these tests and the earlier ones.
    log_p: Floats
    #: The verdict if that p is too large: the first confounder to explain the link, or UNPROVEN.
    reasons: Bytes
    #: How many customers have a basket with both sides.
    customers: Longs


class Confounders:
    """The customer, week and store tests, as far as the data has those columns."""

    def __init__(self, chance: Chance[Census]) -> None:
        self._chance = chance
        self.has_customers = chance.margins.has_customers
        self.partitions = [found for kind in _REASONS if (found := chance.partition(kind))]

    def __bool__(self) -> bool:
        return self.has_customers or bool(self.partitions)

    def test(
        self,
        rules: SizedRules,
        shorter: Shorter | None,
        log_p: Floats,
        log_levels: Floats | float,
        log_cutoff: float = -math.inf,
    ) -> Confounding:
        """Test rules whose earlier tests gave `log_p`.

        Testing can stop once a p exceeds both its level and the cutoff, so such a p is a lower
        bound.
        """
        found = Confounding(log_p.copy(), np.full(len(log_p), UNPROVEN, np.uint8), rules.counts)
        boosts = shorter.boosts() if shorter else np.ones(len(log_p))
        if self.has_customers:
            sums = sum_rules(self._chance, rules, None, boosts)
            customer_log_p = -log_mean_wealth(sums)
            is_carried = 2 * sums.largest.sum(axis=1) >= rules.counts
            found.reasons[(customer_log_p > log_levels) & is_carried] = FEW_CUSTOMERS
            np.maximum(found.log_p, customer_log_p, out=found.log_p)
            found = found._replace(customers=sums.customers)
        ratios = np.ones((len(self.partitions), len(log_p)))
        for partition, ratio in zip(self.partitions, ratios, strict=True):
            is_alive = found.log_p <= np.maximum(log_levels, log_cutoff)
            rows = np.flatnonzero(is_alive | (found.reasons == UNPROVEN))
            if not rows.size:
                break
            some = rules.take(rows)
            means, parts, group_log_p = self._test_groups(
                partition, some, shorter and shorter.take(rows), boosts[rows]
            )
            ratio[rows] = np.divide(means, some.means, out=np.ones(len(rows)), where=some.means > 0)
            group_log_p[parts >= LARGE_PART] = 0
            found.log_p[rows] = np.maximum(found.log_p[rows], group_log_p)
            explained = rows[(parts >= LARGE_PART) & (found.reasons[rows] == UNPROVEN)]
            found.reasons[explained] = _REASONS[partition.kind]
        if len(ratios) > 1:
            # A season and a store multiply, so together they can account for what neither does.
            parts = part_of_excess(rules.counts, rules.means, rules.means * ratios.prod(axis=0))
            found.log_p[parts >= LARGE_PART] = 0
            rows = np.flatnonzero((parts >= LARGE_PART) & (found.reasons == UNPROVEN))
            found.reasons[rows] = np.where(ratios[0, rows] >= ratios[1, rows], SEASON, STORE)
        return found

    def _test_groups(
        self, partition: Partition, rules: SizedRules, shorter: Shorter | None, boosts: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return E in the groups, the part of the excess that they account for, and log p."""
        group_boosts = boosts
        if shorter:
            means = expect_in_groups(self._chance, shorter.rules, partition)
            shorter = shorter._replace(rules=shorter.rules._replace(means=means))
            group_boosts = shorter.boosts()
        means = expect_in_groups(self._chance, rules, partition)
        parts = part_of_excess(rules.counts, rules.means, means)
        if shorter:
            # A season can also be all that an item adds to a shorter rule that is real.
            beyond = part_of_excess(rules.counts, rules.means * boosts, means * group_boosts)
            parts = np.maximum(parts, beyond)
        log_p = np.full(len(parts), -math.inf)
        matters = parts >= SMALL_PART
        if not self.has_customers:
            # A few baskets of two rare items can dwarf an E that the group multiplies. The customer
            # test is strict enough to stop those, and the size test alone is not.
            matters |= means >= _LARGE_RATIO * rules.means
        rows = np.flatnonzero(matters & (parts < LARGE_PART))
        if rows.size:
            again = rules._replace(means=means).take(rows)
            log_p[rows] = size_log_p(again, shorter and shorter.take(rows))
            if self.has_customers:
                sums = sum_rules(self._chance, again, partition, group_boosts[rows])
                log_p[rows] = np.maximum(log_p[rows], -log_mean_wealth(sums))
        return means, parts, log_p


def part_of_excess(counts: Longs, means: Floats, group_means: Floats) -> Floats:
    """Return the part of each count's excess over its mean that the group's mean takes up."""
    excess = counts - means
    parts: Floats = np.divide(
        group_means - means, excess, out=np.zeros(len(excess)), where=excess > 0
    )
    return parts


def log_mean_wealth(sums: RuleSums) -> Floats:
    """Return log W of the customer test, whose p is 1 / W."""
    most = sums.log_wealth.max(axis=1)
    gaps = sums.log_wealth - most[:, None]
    log_mean: Floats = most + np.log(np.exp(gaps, out=gaps).mean(axis=1))
    return log_mean


def expect_in_groups(chance: Chance[Census], rules: SizedRules, partition: Partition) -> Floats:
    """Return the count that basket sizes and the groups together predict for each rule."""
    return sum_rules(chance, rules, partition, np.empty(0)).expected


def sum_rules(
    chance: Chance[Census], rules: SizedRules, partition: Partition | None, boosts: Floats
) -> RuleSums:
    """Go through the baskets of each antecedent, with the consequent's chance in its group."""
    order = np.argsort(rules.consequents, kind="stable")
    item_ids, starts, rows = np.unique(
        rules.consequents[order], return_index=True, return_inverse=True
    )
    starts = np.append(starts, len(order))
    passes = []
    for items in spans(
        len(item_ids), _FACTORS_PER_PASS // (partition.n_groups if partition else 1)
    ):
        span, wanted = slice(starts[items.start], starts[items.stop]), item_ids[items]
        query = RuleQuery(
            antecedents=rules.antecedents.take(order[span]),
            boosts=boosts[order[span]] if boosts.size else boosts,
            consequent_rows=rows[span] - items.start,
            consequents=wanted,
            shares=chance.bands.shares[wanted],
            factors=chance.factors(partition, wanted) if partition else np.ones((len(wanted), 1)),
        )
        passes.append(chance.margins.sum_rules(query, chance.bands, chance.band_of_size, partition))
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    columns = passes[0] if len(passes) == 1 else map(np.concatenate, zip(*passes, strict=True))
    return RuleSums._make(
        column.take(back, axis=0) if len(column) else column for column in columns
    )
