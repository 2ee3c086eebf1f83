"""Verdicts for rules about what is bought later."""

import math

import numpy as np

from basketry.evidence.confounders import LARGE_PART, SMALL_PART, part_of_excess
from basketry.evidence.size_test import log_binomial
from basketry.kernels.arrays import Bytes, Flags, Floats, Longs
from basketry.kernels.verdicts import CONFIRMED, NO_LIFT, STORE, UNPROVEN


def level_for_follow_ups(n_items: int, alpha: float) -> float:
    """Return the log of the largest p that confirms a rule: `alpha` over the ordered pairs.

    >>> round(math.exp(level_for_follow_ups(5, 0.05)), 6)
    0.0025
    """
    return math.log(alpha / max(2, n_items * (n_items - 1)))


def judge_follow_ups(
    eligible: Longs,
    counts: Longs,
    expected: Floats,
    store_expected: Floats,
    log_p: Floats,
    log_level: float,
) -> Bytes:
    """Return each rule's verdict. `store_expected` is NaN where stores were not allowed for."""
    verdicts = np.where(counts > expected, UNPROVEN, NO_LIFT).astype(np.uint8)
    verdicts[log_p <= log_level] = CONFIRMED
    parts = part_of_excess(counts, expected, store_expected)
    rows = np.flatnonzero(parts >= SMALL_PART)
    again = log_binomial(eligible[rows], store_expected[rows], counts[rows])
    verdicts[rows[again > log_level]] = UNPROVEN
    verdicts[parts >= LARGE_PART] = STORE
    return verdicts


def shows_order(counts: Longs, reverse_counts: Longs, alpha: float) -> Flags:
    """Say whether a two-sided sign test shows each rule to be commoner than its reverse.

    >>> shows_order(np.array([6, 5, 0]), np.array([0, 0, 9]), 0.05).tolist()
    [True, False, False]
    """
    either_way = counts + reverse_counts
    return log_binomial(either_way, either_way / 2, counts) <= math.log(alpha / 2)
