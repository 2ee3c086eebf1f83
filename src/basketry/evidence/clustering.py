"""Corrections for clustering: one customer's baskets are alike, so they are weaker evidence.

A *design effect* is the variance of a statistic when customers are the unit, over its variance if
all baskets were independent. A *jump* is the number of baskets by which one of the heavier
customers moves the statistic. Both are 1 where each basket is its own customer.
"""

from typing import NamedTuple

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.subrules import sets_at, take_rules
from basketry.jobs import spans
from basketry.kernels.arrays import Floats
from basketry.kernels.clustering import A, B, C, Moments, N
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.cells import Cells

_RULES_PER_PASS = 1 << 18


class Clustering(NamedTuple):
    """For each rule, the design effects and jumps of its statistics."""

    #: For the count minus its expectation: as observed, and if the sides were unrelated.
    link: Floats
    no_link: Floats
    #: For the odds ratio.
    odds: Floats
    odds_jump: Floats
    #: For the share of the baskets that hold each side.
    antecedent: Floats
    antecedent_jump: Floats
    consequent: Floats
    consequent_jump: Floats

    def take(self, rows: np.ndarray | slice) -> "Clustering":
        """Return the rules at `rows`."""
        return Clustering(*(column[rows] for column in self))


def measure_clustering(census: Census, lattice: Lattice, rules: RuleNodes) -> Clustering:
    """Measure the design effects and jumps of each rule. Without customers they are all 1."""
    n_rules = len(rules.whole)
    out = Clustering(*np.ones((len(Clustering._fields), n_rules)))
    for rows in spans(n_rules, _RULES_PER_PASS) if census.has_customers else ():
        some = take_rules(rules, rows)
        count, a, b = (lattice.counts[nodes] for nodes in some)
        found = _from_moments(
            sum_moments(census, lattice, some), Cells(census.n_baskets, a, b, count)
        )
        for column, values in zip(out, found, strict=True):
            # A side that is in every basket or in none has no variance, and gives NaN.
            column[rows] = np.fmax(1, values)
    return out


def sum_moments(census: Census, lattice: Lattice, rules: RuleNodes) -> Moments:
    """Return the sums over customers for rules of a lattice.

    The baskets of the first side are read for every rule, and those of the second only once. So the
    rarer side goes first, and its sums are then put back in their places.
    """
    _, left, right = rules
    is_turned = lattice.counts[left] > lattice.counts[right]
    distinct, rows = np.unique(np.where(is_turned, left, right), return_inverse=True)
    first = sets_at(lattice, np.where(is_turned, right, left))
    moments = census.sum_moments(first, sets_at(lattice, distinct), rows)
    products, largest = moments.products, moments.largest
    for one, other in (
        (products[:, C, A], products[:, C, B]),
        (products[:, A, A], products[:, B, B]),
        (products[:, A, N], products[:, B, N]),
        (largest[:, A], largest[:, B]),
    ):
        one[is_turned], other[is_turned] = other[is_turned], one[is_turned]
    return moments


def _from_moments(moments: Moments, cells: Cells) -> Clustering:
    n, a, b, c = cells.n, cells.a, cells.b, cells.c
    table = c, cells.only_a, cells.only_b, cells.neither
    share_a, share_b = a / n, b / n
    most = moments.largest.T

    def squares(*scores: Floats | float) -> tuple[Floats, Floats]:
        """Given the score of a basket in each cell, sum the squares by customer and by basket."""
        both, only_a, only_b, neither = scores
        weights = (both - only_a - only_b + neither, only_a - neither, only_b - neither, neither)
        by_customer = sum(
            (1 if i == j else 2) * weights[i] * weights[j] * moments.products[:, i, j]
            for i, j in zip(*np.triu_indices(4), strict=True)
        )
        by_basket = sum(count * score**2 for count, score in zip(table, scores, strict=True))
        return np.asarray(by_customer), np.asarray(by_basket)

    def effect_and_jump(largest: Floats, *scores: Floats) -> tuple[Floats, Floats]:
        by_customer, by_basket = squares(*scores)
        effect = by_customer / by_basket
        # The largest customer sets the jump only as far as they make up the variance.
        return effect, np.minimum(largest, np.fmax(effect, 1) + largest**3 / by_customer)

    with np.errstate(divide="ignore", invalid="ignore"):
        lack_a, lack_b = 1 - share_a, 1 - share_b
        most_a = np.maximum(most[A] * lack_a, most[N] * share_a)
        most_b = np.maximum(most[B] * lack_b, most[N] * share_b)
        antecedent = effect_and_jump(most_a, lack_a, lack_a, -share_a, -share_a)
        consequent = effect_and_jump(most_b, lack_b, -share_b, lack_b, -share_b)

        # What a basket in each cell adds to the count, at a fixed odds ratio. Half a basket in
        # each keeps that finite.
        pulls = np.array([1 / (count + 0.5) for count in table])
        pulls /= pulls.sum(axis=0)
        upward = most[C] * pulls[0] + most[N] * pulls[3]
        downward = most[A] * pulls[1] + most[B] * pulls[2]
        odds = effect_and_jump(
            np.maximum(upward, downward), pulls[0], -pulls[1], -pulls[2], pulls[3]
        )

        seen = squares(lack_a * lack_b, -lack_a * share_b, -share_a * lack_b, share_a * share_b)
        link = 1 + (seen[0] - seen[1]) / (a * b * lack_a * lack_b / n)
        # For unrelated sides it follows from each side's correlation within customers.
        pairs_of_baskets = moments.products[:, N, N] - n
        no_link = 1 + np.fmax(antecedent[0] - 1, 0) * (consequent[0] - 1) * n / pairs_of_baskets
    return Clustering(link, no_link, *odds, *antecedent, *consequent)
