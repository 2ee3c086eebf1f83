"""The evidence behind verdicts, in more detail than mining needs."""

from typing import NamedTuple

import numpy as np

from basketry.evidence.apart import are_apart
from basketry.evidence.clustering import sum_moments
from basketry.evidence.confounders import expect_in_groups, log_mean_wealth, sum_rules
from basketry.evidence.size_test import SizedRules, size_long_rules
from basketry.evidence.subrules import parts, shorter_rules, take_rules
from basketry.evidence.verdicts import Judge, Judgement, as_pairs
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Longs
from basketry.kernels.clustering import C
from basketry.kernels.tree import MISSING, Lattice, RuleNodes
from basketry.kernels.verdicts import REDUNDANT
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p


class RuleDetails(NamedTuple):
    """What is known of each rule. A figure is NaN where the data or the rule has none."""

    #: With its customers, and with E if it has one consequent item and the size test is made.
    judgement: Judgement
    log_level: Floats
    #: The shorter rule that makes it redundant, or MISSING.
    shorter: RuleNodes
    apart: Flags
    top_customer_share: Floats
    customer_log_p: Floats
    #: E, by the kind of group that is allowed for too.
    group_expected: dict[str, Floats]


def examine(judge: Judge, lattice: Lattice, rules: RuleNodes, job: Job) -> RuleDetails:
    """Judge the rules, and work out the figures that their verdicts could do without."""
    judgement = judge.verdicts(lattice, rules, job)
    sizes = np.diff(lattice.offsets)
    k, j = sizes[rules.antecedent], sizes[rules.consequent]
    levels = judge.levels(int(sizes.max()))
    top_shares, customer_log_p, *means = np.full((4, len(k)), np.nan)
    group_expected = dict(zip(("week", "store"), means, strict=True))

    def add_figures(rows: Longs, sized: SizedRules, boosts: Floats) -> None:
        if judge.chance.is_sized:
            judgement.size_expected[rows] = sized.means
        if judge.census.has_customers:
            customer_log_p[rows] = -log_mean_wealth(sum_rules(judge.chance, sized, None, boosts))
        for partition in judge.confounders.partitions:
            group_expected[partition.kind][rows] = expect_in_groups(judge.chance, sized, partition)

    if (rows := np.flatnonzero(k + j == 2)).size:
        pairs, tests = as_pairs(lattice, take_rules(rules, rows)), judge.pair_tests
        add_figures(
            rows, tests.as_rules(pairs, tests.test_sizes(pairs, job)[0]), np.ones(len(rows))
        )
    if (rows := np.flatnonzero((k > 1) & (j == 1))).size:
        sized, inner = size_long_rules(judge.chance, lattice, take_rules(rules, rows), job)
        add_figures(rows, sized, inner.boosts())
    if judgement.customers is not None and len(k):
        moments = sum_moments(judge.census, lattice, rules)
        judgement.customers[:] = moments.customers
        with np.errstate(invalid="ignore"):
            top_shares = moments.largest[:, C] / lattice.counts[rules.whole]

    shorter = np.full((3, len(k)), MISSING, np.int32)
    rows = np.flatnonzero(judgement.codes == REDUNDANT)
    if rows.size:
        shorter[:, rows] = closest_shorter(lattice, take_rules(rules, rows))

    apart = np.zeros(len(k), np.bool_)
    rows = np.flatnonzero(k + j == 2)
    apart[rows] = are_apart(judge, lattice, take_rules(rules, rows), job)[0]
    figures = top_shares, customer_log_p, group_expected
    return RuleDetails(
        judgement, levels.by_k[k] + levels.by_j[j], RuleNodes(*shorter), apart, *figures
    )


def closest_shorter(lattice: Lattice, rules: RuleNodes) -> RuleNodes:
    """Return for each rule the Z → y on which it is least shown to improve."""
    singles, part_offsets = parts(lattice, rules)
    shorter, offsets = shorter_rules(lattice, singles)
    longer = take_rules(singles, np.repeat(np.arange(len(singles.whole)), np.diff(offsets)))
    nodes = (shorter.antecedent, longer.antecedent, shorter.whole, longer.whole)
    log_p = log_fisher_p(Cells(*(lattice.counts[each] for each in nodes)))
    starts = offsets[part_offsets]
    owners = np.repeat(np.arange(len(rules.whole)), np.diff(starts))
    return take_rules(shorter, np.lexsort((-log_p, owners))[starts[:-1]])
