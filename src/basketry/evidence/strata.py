"""What groups of baskets say about rules: whether they differ, and whether they make the link."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from basketry.kernels.arrays import Bytes, Flags, Floats, Ints, Longs
from basketry.kernels.strata import FREEDOM_PER_VARIANCE, Sizes, Sums, sum_strata
from basketry.kernels.tree import RuleNodes
from basketry.measures.cells import Cells
from basketry.model.comparison import FINDINGS

#: A group shows which way a link goes if chance would put this many baskets in it.
_TELLING = 5
#: The standard errors by which a link must stand out within groups, not to have vanished.
_STILL_THERE = 3


class Strata(NamedTuple):
    """For each rule, what its groups show. NaN is 0/0."""

    mh_lift: Floats
    mh_odds_ratio: Floats
    mh_p: Floats
    differ_p: Floats
    #: The group that is furthest from the rest, or -1, with the rule's count and lift there.
    standout: Ints
    standout_count: Longs
    standout_lift: Floats
    #: A position in FINDINGS.
    finding: Bytes


def weigh_strata(
    counts: Longs, sizes: Longs, rules: RuleNodes, pooled: Cells, level: float
) -> Strata:
    """Test rules whose nodes are rows of `counts`, which has a column for each group."""
    sums = _add_up(counts, sizes, rules)
    standout = sums.standout
    there = Cells(sizes[standout], *(counts[rules[side], standout] for side in (1, 2, 0)))
    differ_p = np.fmin(_chi_squared_tail(sums.misfit, sums.freedom), _outlier_p(sums, len(sizes)))
    finding = np.where(
        differ_p <= level, FINDINGS.index("differs"), FINDINGS.index("no_difference")
    )
    for name, rows in _find_paradoxes(counts, sizes, rules, pooled, sums, level).items():
        finding[rows] = FINDINGS.index(name)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where(sums.variance > 0, (pooled.c - sums.mean) / np.sqrt(sums.variance), np.nan)
        return Strata(
            mh_lift=pooled.c / sums.mean,
            mh_odds_ratio=sums.odds_ratio,
            mh_p=2 * ndtr(-np.abs(z)),
            differ_p=differ_p,
            standout=standout,
            standout_count=there.c.astype(np.int64),
            standout_lift=np.where(standout < 0, np.nan, there.c * there.n / (there.a * there.b)),
            finding=finding.astype(np.uint8),
        )


def _add_up(counts: Longs, sizes: Longs, rules: RuleNodes) -> Sums:
    n = sizes.astype(np.float64)
    dtypes = (np.int32 if name == "standout" else np.float64 for name in Sums._fields)
    sums = Sums._make(np.zeros(len(rules.whole), dtype) for dtype in dtypes)
    sum_strata(counts, Sizes(n, 1 / n, 1 / (n * np.maximum(n - 1, 1)), n.copy()), rules, sums)
    return sums


def _outlier_p(sums: Sums, n_groups: int) -> Floats:
    """Bound the chance that any group is so far out, which a sum over many groups would blur.

    This is Bennett's inequality, with the variance doubled as a tiny group's true one can be.
    """
    gap, variance = np.abs(sums.gap), 2 * sums.gap_variance
    with np.errstate(divide="ignore", invalid="ignore"):
        bound: Floats = 2 * n_groups * np.exp(gap - (variance + gap) * np.log1p(gap / variance))
    return bound


def _chi_squared_tail(statistic: Floats, freedom: Floats) -> Floats:
    tail: Floats = chdtrc(np.maximum(freedom, 1), np.fmax(statistic, 0))
    return tail


def _find_paradoxes(
    counts: Longs, sizes: Longs, rules: RuleNodes, pooled: Cells, sums: Sums, level: float
) -> dict[str, Longs]:
    """Return the rules whose link is mostly the work of the groups, by what is left of it."""
    n, excess = float(pooled.n), pooled.cross / pooled.n
    within = (pooled.c - sums.mean) * np.sign(excess)
    # Each basket is part of its own group's expectation, so even random groups take up this much.
    by_chance = np.abs(excess) * (n - len(sizes)) / max(n - 1, 1)
    rows = np.flatnonzero((by_chance > 0) & (within <= by_chance / 2))
    for nodes in rules[1:]:
        distinct, places = np.unique(nodes[rows], return_inverse=True)
        rows = rows[_are_uneven(counts[distinct], sizes, level)[places]]

    a, b, within, excess = pooled.a[rows], pooled.b[rows], within[rows], excess[rows]
    z_pooled = _damped_z(np.abs(excess), a * b * (n - a) * (n - b) / (n * n * (n - 1)))
    z_within = _damped_z(within, sums.variance[rows])
    needed = -NormalDist().inv_cdf(level / 2)
    means = counts[rules.antecedent[rows]] / sizes * counts[rules.consequent[rows]]
    leanings = (counts[rules.whole[rows]] - means) * np.sign(excess)[:, None]
    is_in_no_group = (leanings < 1e-9).all(axis=1) & ((means >= _TELLING).sum(axis=1) >= 2)
    # Simpson's pattern counts even where the pooled link is too small to be proved, so long as
    # it is no mere wobble around a lift of 1.
    is_pattern = is_in_no_group & (z_pooled >= 1) & (z_pooled - z_within >= 2)
    is_link = (z_pooled >= needed) | is_pattern
    reverses = (z_within <= -needed) | (is_pattern & (z_within <= -z_pooled))
    return {
        "weakens": rows[is_link & (z_within >= _STILL_THERE)],
        "vanishes": rows[is_link & (z_within < _STILL_THERE)],
        "reverses": rows[is_link & reverses],
    }


def _are_uneven(counts: Longs, sizes: Longs, level: float) -> Flags:
    """Say whether each set's share of the baskets differs from group to group."""
    shares = counts.sum(axis=1, keepdims=True) / sizes.sum()
    variance = sizes * shares * (1 - shares)
    statistic = (_damped_z(counts - sizes * shares, variance) ** 2).sum(axis=1)
    freedom = np.minimum(1, FREEDOM_PER_VARIANCE * variance).sum(axis=1) - 1
    return _chi_squared_tail(statistic, freedom) <= level


def _damped_z(gap: Floats, variance: Floats) -> Floats:
    """Return a z-score by Bernstein's bound, which a handful of baskets cannot inflate."""
    z: Floats = gap / np.sqrt(variance + np.abs(gap) / 3 + math.ulp(0))
    return z
