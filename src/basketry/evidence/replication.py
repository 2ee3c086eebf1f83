"""Whether rules that were found in some baskets hold in others."""

import numpy as np

from basketry.evidence.clustering import Clustering
from basketry.evidence.levels import discovery_cutoff
from basketry.evidence.size_test import log_binomial
from basketry.kernels.arrays import Bytes, Flags, Floats
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p
from basketry.model.recount import OUTCOMES


def find_outcomes(
    old: Cells, new: Cells, clustering: Clustering, is_absent: Flags, alpha: float
) -> Bytes:
    """Return the outcome of each rule, as a position in OUTCOMES."""
    had_lift = old.cross > 0
    is_tested = had_lift & ~is_absent
    old_expected, new_expected = (MEASURES["expected"].compute(cells) for cells in (old, new))
    # With one lift in both, each basket that fits the rule falls in them as their expectations do.
    total = old.c + new.c
    old_mean = total * old_expected / (old_expected + new_expected)
    log_p_fell = log_binomial(total.astype(np.int64), old_mean, old.c.astype(np.int64))
    has_fallen = discoveries(log_p_fell / clustering.odds, is_tested & (new_expected > 0), alpha)
    has_lift = discoveries(_log_p_of_link(new, clustering.link), is_tested, alpha)
    old_lift, new_lift = (MEASURES["lift"].compute(cells) for cells in (old, new))
    cases = {
        "absent": is_absent,
        "had_no_lift": ~had_lift,
        "weaker": has_lift & has_fallen & (new_lift - 1 < (old_lift - 1) / 2),
        "held": has_lift,
        "failed": has_fallen,
    }
    codes = [OUTCOMES.index(name) for name in cases]
    return np.select(list(cases.values()), codes, OUTCOMES.index("unclear")).astype(np.uint8)


def _log_p_of_link(cells: Cells, effects: Floats) -> Floats:
    """Return log of Fisher's p or, if it is larger, that of a z-test with these design effects."""
    log_p, rows = log_fisher_p(cells), np.flatnonzero(effects > 1)
    if rows.size:
        # SciPy takes longer to import than most recounts take.
        from scipy.special import log_ndtr

        n, a, b = cells.n, cells.a[rows], cells.b[rows]
        variance = effects[rows] * a * b * (n - a) * (n - b) / n**3
        log_p[rows] = np.maximum(log_p[rows], log_ndtr(-cells.cross[rows] / n / np.sqrt(variance)))
    return log_p


def discoveries(log_p: Floats, is_tested: Flags, alpha: float) -> Flags:
    """Flag the tests that pass Benjamini and Hochberg's procedure.

    >>> discoveries(np.log([0.03, 0.02, 0.2]), np.ones(3, bool), 0.05).tolist()
    [True, True, False]
    """
    passed = log_p <= discovery_cutoff(log_p[is_tested], alpha, int(is_tested.sum()))
    return is_tested & passed
