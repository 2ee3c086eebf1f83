"""Pairs of items that are bought together less than chance."""

import numpy as np

from basketry.evidence.clustering import measure_clustering
from basketry.evidence.confounders import LARGE_PART, expect_in_groups, part_of_excess
from basketry.evidence.margins import STAGE
from basketry.evidence.size_test import SizedRules, log_binomial
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge, as_pairs
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, Floats, Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p

_CHUNK = 1 << 16


def count_partners(judge: Judge, item_counts: Longs) -> Longs:
    """Return for each item the number of best-sellers that could be shown to be apart from it.

    Only commoner items are counted. Even for two items that never meet, -log p is at most
    a·b / (N - a - b + 1), so a pair of rarer items need not be tested.
    """
    needed = -judge.levels(1).by_k[1]
    least = needed * (judge.census.n_baskets - item_counts + 1) / (item_counts + needed)
    n_common_enough: Longs = np.searchsorted(-item_counts, -np.floor(least), side="right")
    return np.minimum(n_common_enough, np.arange(len(item_counts)))


def are_apart(judge: Judge, lattice: Lattice, pairs: RuleNodes, job: Job) -> tuple[Flags, Floats]:
    """Say whether each pair is apart, beyond chance, basket size, seasons, stores and customers.

    Also return the count that basket sizes predict, or NaN where the size test was not made.
    """
    log_level, n = judge.levels(1).by_k[1], int(lattice.counts[0])
    c, a, b = (lattice.counts[nodes].astype(np.int64) for nodes in pairs)
    # Few baskets with both items is many baskets with the rarer one and without the other.
    rarer, commoner = np.minimum(a, b), np.maximum(a, b)
    alone, log_p, size_expected = rarer - c, np.zeros(len(c)), np.full(len(c), np.nan)
    rows = np.flatnonzero(n * c < a * b)

    def test_chance(span: slice) -> None:
        some = rows[span]
        log_p[some] = log_fisher_p(Cells(n, rarer[some], n - commoner[some], alone[some]))

    job.map(test_chance, spans(len(rows), _CHUNK), STAGE)
    rows = np.flatnonzero(log_p <= log_level)
    if rows.size and (judge.chance.is_sized or judge.confounders.partitions):
        asked, tests = as_pairs(lattice, take_rules(pairs, rows)), judge.pair_tests
        sized = tests.as_rules(asked, tests.test_sizes(asked, job)[0])
        if judge.chance.is_sized:
            size_expected[rows] = sized.means
        log_p[rows] = np.maximum(log_p[rows], _test_shortfall(judge, sized))
        rows = rows[log_p[rows] <= log_level]
    # One customer's baskets are alike, so divide the evidence by the design effect.
    clustering = measure_clustering(judge.census, lattice, take_rules(pairs, rows))
    log_p[rows] /= np.maximum(clustering.link, clustering.no_link)
    return log_p <= log_level, size_expected


def _test_shortfall(judge: Judge, pairs: SizedRules) -> Floats:
    """Return log p for so few shared baskets, allowing for basket sizes, weeks and stores."""
    means = pairs.means.copy()
    for partition in judge.confounders.partitions:
        in_groups = expect_in_groups(judge.chance, pairs, partition)
        # A season and a store multiply. Neither is allowed to add to the evidence.
        means *= np.divide(
            in_groups, pairs.means, out=np.ones(len(means)), where=in_groups < pairs.means
        )
    trials = pairs.trials
    log_p = log_binomial(trials, trials - means, trials - pairs.counts)
    # A shortfall is an excess of the baskets that hold the rarer item alone.
    parts = part_of_excess(trials - pairs.counts, trials - pairs.means, trials - means)
    return np.where(parts >= LARGE_PART, 0, log_p)
