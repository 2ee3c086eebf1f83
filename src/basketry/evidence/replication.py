"""Whether rules that were found in some baskets hold in others."""

from typing import NamedTuple

import numpy as np

from basketry.evidence.clustering import Clustering
from basketry.evidence.levels import discoveries
from basketry.evidence.size_test import log_binomial
from basketry.kernels.arrays import Bytes, Flags, Floats
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p
from basketry.model.recount import OUTCOMES


class Counts(NamedTuple):
    """Rules as they were counted in one set of baskets."""

    cells: Cells
    #: The count that basket sizes predict, or NaN where that is not known.
    size_expected: Floats


def find_outcomes(
    before: Counts, after: Counts, clustering: Clustering, is_absent: Flags, alpha: float
) -> Bytes:
    """Return the outcome of each rule, as a position in OUTCOMES."""
    old, new = before.cells, after.cells
    had_lift = old.cross > 0
    is_tested = had_lift & ~is_absent
    # The two lifts must be of one kind, so they allow for basket size only if both can.
    are_sized = (before.size_expected > 0) & (after.size_expected > 0)
    old_expected, new_expected = (
        np.where(are_sized, each.size_expected, MEASURES["expected"].compute(each.cells))
        for each in (before, after)
    )
    # If the lift has not changed, the total count splits in proportion to the expected counts.
    total = old.c + new.c
    old_mean = total * old_expected / (old_expected + new_expected)
    log_p_fell = log_binomial(total.astype(np.int64), old_mean, old.c.astype(np.int64))
    has_fallen = discoveries(log_p_fell / clustering.odds, is_tested & (new_expected > 0), alpha)
    log_p = _log_p_of_link(after, clustering.link)
    has_lift = discoveries(log_p, is_tested, alpha)
    with np.errstate(divide="ignore", invalid="ignore"):
        old_lift, new_lift = old.c / old_expected, new.c / new_expected
    cases = {
        "absent": is_absent,
        "had_no_lift": ~had_lift,
        "weaker": has_lift & has_fallen & (new_lift - 1 < (old_lift - 1) / 2),
        "held": has_lift,
        "failed": has_fallen,
    }
    codes = [OUTCOMES.index(name) for name in cases]
    return np.select(list(cases.values()), codes, OUTCOMES.index("unclear")).astype(np.uint8)


def _log_p_of_link(counts: Counts, effects: Floats) -> Floats:
    """Return the largest log p of Fisher's test, the size test, and a z-test over customers."""
    cells, means = counts
    n, a, b = cells.n, cells.a, cells.b
    log_p, rows = log_fisher_p(cells), np.flatnonzero(~np.isnan(means))
    trials, seen = np.minimum(a, b)[rows].astype(np.int64), cells.c[rows].astype(np.int64)
    log_p[rows] = np.maximum(log_p[rows], log_binomial(trials, means[rows], seen))
    if (rows := np.flatnonzero(effects > 1)).size:
        # SciPy takes longer to import than most recounts take.
        from scipy.special import log_ndtr

        gaps, variances = cells.c - np.fmax(means, a * b / n), a * b * (n - a) * (n - b) / n**3
        z = gaps[rows] / np.sqrt(effects[rows] * variances[rows])
        log_p[rows] = np.maximum(log_p[rows], log_ndtr(-z))
    return log_p
