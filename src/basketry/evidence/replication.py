"""Whether rules that were found in some baskets hold in others."""

import math

import numpy as np

from basketry.evidence.size_test import log_binomial
from basketry.kernels.arrays import Bytes, Flags, Floats
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p
from basketry.model.recount import OUTCOMES


def find_outcomes(old: Cells, new: Cells, is_absent: Flags, alpha: float) -> Bytes:
    """Return the outcome of each rule, as a position in OUTCOMES."""
    had_lift = old.cross > 0
    is_tested = had_lift & ~is_absent
    old_expected, new_expected = (MEASURES["expected"].compute(cells) for cells in (old, new))
    # With one lift in both, each basket that fits the rule falls in them as their expectations do.
    total = old.c + new.c
    old_mean = total * old_expected / (old_expected + new_expected)
    log_p_fell = log_binomial(total.astype(np.int64), old_mean, old.c.astype(np.int64))
    has_fallen = discoveries(log_p_fell, is_tested & (new_expected > 0), alpha)
    has_lift = discoveries(log_fisher_p(new), is_tested, alpha)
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


def discoveries(log_p: Floats, is_tested: Flags, alpha: float) -> Flags:
    """Flag the tests that pass Benjamini and Hochberg's procedure.

    >>> discoveries(np.log([0.03, 0.02, 0.2]), np.ones(3, bool), 0.05).tolist()
    [True, True, False]
    """
    rising = np.sort(log_p[is_tested])
    levels = np.log(alpha * np.arange(1, len(rising) + 1) / max(1, len(rising)))
    passed: Flags = log_p <= rising[rising <= levels].max(initial=-math.inf)
    return is_tested & passed
