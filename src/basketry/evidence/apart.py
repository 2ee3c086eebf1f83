"""Pairs of items that are bought together less than chance."""

import numpy as np

from basketry.evidence.size_test import log_binomial
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge
from basketry.kernels.arrays import Flags, Floats, Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p


def count_partners(judge: Judge, item_counts: Longs) -> Longs:
    """Return for each item how many commoner ones, commonest first, could be shown apart from it.

    Even for two items that never meet, -log p is at most a·b / (N - a - b + 1).
    """
    needed = -judge.levels(1).by_k[1]
    least = needed * (judge.census.n_baskets - item_counts + 1) / (item_counts + needed)
    n_common_enough: Longs = np.searchsorted(-item_counts, -np.floor(least), side="right")
    return np.minimum(n_common_enough, np.arange(len(item_counts)))


def are_apart(judge: Judge, lattice: Lattice, pairs: RuleNodes) -> tuple[Flags, Floats]:
    """Say whether each pair is apart. Also return E where the size test was used, or else NaN."""
    log_level, n = judge.levels(1).by_k[1], int(lattice.counts[0])
    c, a, b = (lattice.counts[nodes].astype(np.int64) for nodes in pairs)
    rows = np.flatnonzero(n * c < a * b)
    # Few baskets with both items is many baskets with the rarer one and without the other.
    rarer, commoner = np.minimum(a, b), np.maximum(a, b)
    alone = rarer - c
    rows = rows[log_fisher_p(Cells(n, rarer[rows], n - commoner[rows], alone[rows])) <= log_level]
    size_expected = np.full(len(c), np.nan)
    if rows.size and judge.size_test:
        means = size_expected[rows] = judge.size_test.expect_pairs(lattice, take_rules(pairs, rows))
        rows = rows[log_binomial(rarer[rows], rarer[rows] - means, alone[rows]) <= log_level]
    apart = np.zeros(len(c), np.bool_)
    apart[rows] = True
    return apart, size_expected
