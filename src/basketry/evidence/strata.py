"""What groups of baskets say about rules: whether they differ, and whether they make the link."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from basketry.evidence.clustering import Clustering
from basketry.evidence.levels import two_sided_z
from basketry.evidence.subrules import take_rules
from basketry.kernels.arrays import Bytes, Flags, Floats, Ints, Longs
from basketry.kernels.strata import FREEDOM_PER_VARIANCE, Sizes, Sums, sum_strata
from basketry.kernels.tree import RuleNodes
from basketry.measures.cells import Cells
from basketry.model.comparison import FINDINGS

#: A group is large enough to show a link's direction if its expected count reaches this.
_TELLING = 5
#: A link has not vanished if it is this many standard errors above chance within groups.
_STILL_THERE = 3


class GroupedRules(NamedTuple):
    """Rules whose nodes are rows of `counts`, which has a column for each group."""

    counts: Longs
    #: The baskets of each group.
    sizes: Longs
    nodes: RuleNodes
    pooled: Cells
    clustering: Clustering

    def part(self, rows: slice) -> "GroupedRules":
        """Return the rules at `rows`."""
        pooled = self.pooled
        cells = Cells(pooled.n, pooled.a[rows], pooled.b[rows], pooled.c[rows])
        some = take_rules(self.nodes, rows), cells, self.clustering.take(rows)
        return GroupedRules(self.counts, self.sizes, *some)


class Strata(NamedTuple):
    """For each rule, what its groups show. NaN is 0/0."""

    mh_lift: Floats
    mh_odds_ratio: Floats
    mh_p: Floats
    differ_p: Floats
    differs: Flags
    #: The group that is furthest from the rest, or -1, with the rule's count and lift there.
    standout: Ints
    standout_count: Longs
    standout_lift: Floats
    #: A position in FINDINGS.
    finding: Bytes


def weigh_strata(rules: GroupedRules, level: float, min_difference: float = 0) -> Strata:
    """Test each rule across its groups.

    Two lifts are taken as the same unless one is above the other by the share `min_difference`.
    """
    counts, sizes, nodes, pooled, clustering = rules
    sums = _add_up(rules)
    standout = sums.standout
    there = Cells(sizes[standout], *(counts[nodes[side], standout] for side in (1, 2, 0)))
    variance = sums.gap_variance * clustering.odds
    outlier_p = _outlier_p(sums.gap, variance, clustering.odds_jump, len(sizes))
    differ_p = np.fmin(_chi_squared_tail(sums.misfit, sums.freedom), outlier_p)
    with np.errstate(divide="ignore", invalid="ignore"):
        mh_lift, mean_there = pooled.c / sums.mean, there.a * there.b / there.n
        lift_there = np.where(standout < 0, np.nan, there.c * there.n / (there.a * there.b))
        lift_elsewhere = (pooled.c - there.c) / (sums.mean - mean_there)
        differs = (differ_p <= level) & ~_are_close(lift_there, lift_elsewhere, min_difference)
        is_slight = _are_close(pooled.c * pooled.n / (pooled.a * pooled.b), mh_lift, min_difference)
        spread = np.sqrt(sums.variance * clustering.link)
        z = np.where(spread > 0, (pooled.c - sums.mean) / spread, np.nan)
    finding = np.where(differs, FINDINGS.index("differs"), FINDINGS.index("no_difference"))
    for name, rows in _find_paradoxes(rules, sums, differs, level).items():
        finding[rows[~is_slight[rows]]] = FINDINGS.index(name)
    return Strata(
        mh_lift=mh_lift,
        mh_odds_ratio=sums.odds_ratio,
        mh_p=2 * ndtr(-np.abs(z)),
        differ_p=differ_p,
        differs=differs,
        standout=standout,
        standout_count=there.c.astype(np.int64),
        standout_lift=lift_there,
        finding=finding.astype(np.uint8),
    )


def _are_close(first: Floats, second: Floats, min_difference: float) -> Flags:
    return np.maximum(first, second) < np.minimum(first, second) * (1 + min_difference)


def _add_up(rules: GroupedRules) -> Sums:
    n = rules.sizes.astype(np.float64)
    sizes = Sizes(n, 1 / n, 1 / (n * np.maximum(n - 1, 1)), n.copy())
    dtypes = (np.int32 if name == "standout" else np.float64 for name in Sums._fields)
    sums = Sums._make(np.zeros(len(rules.nodes.whole), dtype) for dtype in dtypes)
    effects, jumps = rules.clustering.odds, rules.clustering.odds_jump
    sum_strata(rules.counts, sizes, rules.nodes, effects, jumps, sums)
    return sums


def _outlier_p(gap: Floats, variance: Floats, jump: Floats, n_groups: int) -> Floats:
    """Bound the chance that any group is so far out, which a sum over many groups would blur.

    This is Bennett's inequality, with the variance doubled as a tiny group's true one can be.
    """
    gap, variance = np.abs(gap) / jump, 2 * variance / jump**2
    with np.errstate(divide="ignore", invalid="ignore"):
        bound: Floats = np.exp(gap - (variance + gap) * np.log1p(gap / variance))
    return 2 * n_groups * bound


def _chi_squared_tail(statistic: Floats, freedom: Floats) -> Floats:
    tail: Floats = chdtrc(np.maximum(freedom, 1), np.fmax(statistic, 0))
    return tail


def _find_paradoxes(
    rules: GroupedRules, sums: Sums, differs: Flags, level: float
) -> dict[str, Longs]:
    """Return the rules whose link is mostly the work of the groups, by what is left of it."""
    counts, sizes, nodes, pooled, clustering = rules
    n, excess = float(pooled.n), pooled.cross / pooled.n
    within = (pooled.c - sums.mean) * np.sign(excess)
    # Each basket is part of its own group's expectation, so even random groups take up this much.
    by_chance = np.abs(excess) * (n - len(sizes)) / max(n - 1, 1)
    rows = np.flatnonzero((by_chance > 0) & (within <= by_chance / 2))
    for side, effects, jumps in (
        (nodes.antecedent, clustering.antecedent, clustering.antecedent_jump),
        (nodes.consequent, clustering.consequent, clustering.consequent_jump),
    ):
        _, firsts, places = np.unique(side[rows], return_index=True, return_inverse=True)
        asked = rows[firsts]
        are_uneven = _are_uneven(counts[side[asked]], sizes, effects[asked], jumps[asked], level)
        rows = rows[are_uneven[places]]

    a, b, within, excess = pooled.a[rows], pooled.b[rows], within[rows], excess[rows]
    z_pooled = _damped_z(np.abs(excess), clustering.link[rows] * _variance(n, a, b))
    z_within = _damped_z(within, clustering.odds[rows] * sums.variance[rows])
    needed = two_sided_z(level)
    own_a, own_b = (counts[side[rows]].astype(np.float64) for side in nodes[1:])
    means = own_a / sizes * own_b
    leanings = (counts[nodes.whole[rows]] - means) * np.sign(excess)[:, None]
    is_in_no_group = (leanings < 1e-9).all(axis=1) & ((means >= _TELLING).sum(axis=1) >= 2)
    # Simpson's pattern counts even if the pooled link is not significant, provided that it is
    # more than noise around a lift of 1.
    is_pattern = is_in_no_group & (z_pooled >= 1) & (z_pooled - z_within >= 2)
    is_link = (z_pooled >= needed) | is_pattern
    reverses = (z_within <= -needed) | (is_pattern & (z_within <= -z_pooled))

    # A link that holds in one group has not gone, whatever the other groups add up to.
    own_variances = clustering.odds[rows, None] * _variance(sizes.astype(np.float64), own_a, own_b)
    z_own = _damped_z(leanings, own_variances, clustering.odds_jump[rows, None])
    holds_in_one = (z_own >= -ndtri(ndtr(-_STILL_THERE) / len(sizes))).any(axis=1)
    is_weaker = (z_within >= _STILL_THERE) | (holds_in_one & ~differs[rows])
    return {
        "weakens": rows[is_link & is_weaker],
        "vanishes": rows[is_link & ~is_weaker & ~holds_in_one],
        "reverses": rows[is_link & reverses & ~holds_in_one],
    }


def _variance(n: Floats | float, a: Floats, b: Floats) -> Floats:
    """Return the variance of a 2x2 table's count, given its margins, if there is no link."""
    variance: Floats = a * b * (n - a) * (n - b) / (n * n * np.maximum(n - 1, 1))
    return variance


def _are_uneven(counts: Longs, sizes: Longs, effects: Floats, jumps: Floats, level: float) -> Flags:
    """Say whether each set's share of the baskets differs from group to group."""
    shares = counts.sum(axis=1, keepdims=True) / sizes.sum()
    variance = sizes * shares * (1 - shares)
    freedom = np.minimum(1, FREEDOM_PER_VARIANCE * variance).sum(axis=1) - 1
    spread = counts - sizes * shares, variance * effects[:, None], jumps[:, None]
    overall_p = _chi_squared_tail((_damped_z(*spread) ** 2).sum(axis=1), freedom)
    are_uneven: Flags = (overall_p <= level) | (_outlier_p(*spread, len(sizes)) <= level).any(
        axis=1
    )
    return are_uneven


def _damped_z(gap: Floats, variance: Floats, jump: Floats | float = 1) -> Floats:
    """Return a z-score by Bernstein's bound, which a handful of jumps cannot inflate."""
    z: Floats = gap / np.sqrt(variance + np.abs(gap) * jump / 3 + math.ulp(0))
    return z
