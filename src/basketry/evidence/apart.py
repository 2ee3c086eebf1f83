"""Pairs of items that are bought together less than chance."""

import numpy as np

from basketry.evidence.size_test import log_binomial
from basketry.evidence.verdicts import Judge
from basketry.kernels.arrays import Flags, Floats, Ids, Longs
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p


def count_partners(judge: Judge, item_counts: Longs) -> Longs:
    """Return how many of the items after each one, by falling count, could be proved apart from it.

    Even for two items that never meet, -log p is at most a·b / (N - a - b + 1).
    """
    needed = -judge.levels(1).by_k[1]
    least = needed * (judge.census.n_baskets - item_counts + 1) / (item_counts + needed)
    ends = np.searchsorted(-item_counts, -np.floor(least), side="right")
    return np.maximum(ends - np.arange(1, len(ends) + 1), 0)


def are_apart(judge: Judge, first: Ids, second: Ids, cells: Cells) -> tuple[Flags, Floats]:
    """Say whether each pair is apart. Also return its E, which is NaN without the size test."""
    log_level = judge.levels(1).by_k[1]
    rarer, commoner = np.minimum(cells.a, cells.b), np.maximum(cells.a, cells.b)
    rows = np.flatnonzero(cells.cross < 0)
    # Few baskets with both items is many baskets with the rarer one and without the other.
    trials, alone = rarer[rows], (rarer - cells.c)[rows]
    passed = log_fisher_p(Cells(cells.n, trials, cells.n - commoner[rows], alone)) <= log_level
    rows, trials, alone = rows[passed], trials[passed], alone[passed]
    size_expected = np.full(len(first), np.nan)
    if judge.size_test:
        means = size_expected[rows] = judge.size_test.expect_pairs(first[rows], second[rows])
        log_p = log_binomial(trials.astype(np.int64), trials - means, alone.astype(np.int64))
        rows = rows[log_p <= log_level]
    apart = np.zeros(len(first), np.bool_)
    apart[rows] = True
    return apart, size_expected
