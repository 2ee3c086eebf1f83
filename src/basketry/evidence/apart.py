"""Pairs of items that are bought together less than chance."""

import numpy as np

from basketry.evidence.clustering import measure_clustering
from basketry.evidence.margins import STAGE
from basketry.evidence.size_test import log_binomial
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge, as_pairs
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, Floats, Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p

_CHUNK = 1 << 16


def count_partners(judge: Judge, item_counts: Longs) -> Longs:
    """Return for each item how many commoner ones, commonest first, could be shown apart from it.

    Even for two items that never meet, -log p is at most a·b / (N - a - b + 1).
    """
    needed = -judge.levels(1).by_k[1]
    least = needed * (judge.census.n_baskets - item_counts + 1) / (item_counts + needed)
    n_common_enough: Longs = np.searchsorted(-item_counts, -np.floor(least), side="right")
    return np.minimum(n_common_enough, np.arange(len(item_counts)))


def are_apart(judge: Judge, lattice: Lattice, pairs: RuleNodes, job: Job) -> tuple[Flags, Floats]:
    """Say whether each pair is apart. Also return E where the size test was used, or else NaN."""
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
    if rows.size and judge.chance.is_sized:
        asked = as_pairs(lattice, take_rules(pairs, rows))
        means = size_expected[rows] = judge.pair_tests.test_sizes(asked, job)[0]
        by_size = log_binomial(rarer[rows], rarer[rows] - means, alone[rows])
        log_p[rows] = np.maximum(log_p[rows], by_size)
        rows = rows[by_size <= log_level]
    # One customer's baskets are alike, so divide the evidence by the design effect.
    clustering = measure_clustering(judge.census, lattice, take_rules(pairs, rows))
    log_p[rows] /= np.maximum(clustering.link, clustering.no_link)
    return log_p <= log_level, size_expected
