"""Significance levels, corrected for multiple testing."""

import math
from statistics import NormalDist

import numpy as np

from basketry.kernels.arrays import Flags, Floats
from basketry.kernels.verdicts import Levels


def two_sided_z(alpha: float) -> float:
    """Return the critical value of a two-sided z-test at the level `alpha`.

    >>> round(two_sided_z(0.05), 2)
    1.96
    """
    return -NormalDist().inv_cdf(alpha / 2)


def layered_levels(n_items: int, alpha: float, longest: int) -> Levels:
    """Share `alpha` out among all rules with up to `longest` items a side.

    Antecedents of k items get alpha / 2^k, divided equally among the rules of that length.

    >>> round(math.exp(layered_levels(5, 0.05, 2).by_k[1]), 6)
    0.0025
    """
    n_items = max(n_items, 2)
    longest = min(max(longest, 1), n_items - 1)
    by_k = math.log(alpha / n_items) - _log_choices(n_items - 1, longest)
    by_k -= np.arange(longest + 1) * math.log(2)
    # A → B and B → A are one hypothesis.
    by_k[1] += math.log(2)
    by_j = _log_choices(n_items, longest)
    return Levels(by_k, by_j[1] - by_j)


def _log_choices(n: int, most: int) -> Floats:
    """Return log C(n, k) for k from 0 to `most`."""
    taken = np.arange(most)
    return np.append(0.0, np.cumsum(np.log((n - taken) / (taken + 1))))


def discovery_cutoff(log_p: Floats, alpha: float, n_tests: int) -> float:
    """Return the log of Benjamini and Hochberg's cutoff, or -inf if no test is within it.

    The tests that are not given are taken to have failed.

    >>> round(math.exp(discovery_cutoff(np.log([0.03, 0.02, 0.2]), 0.06, 3)), 6)
    0.04
    """
    cutoffs = np.log(alpha * np.arange(1, len(log_p) + 1) / max(1, n_tests))
    return float(cutoffs[np.sort(log_p) <= cutoffs].max(initial=-math.inf))


def discoveries(log_p: Floats, is_tested: Flags, alpha: float) -> Flags:
    """Flag the tests that pass Benjamini and Hochberg's procedure.

    >>> discoveries(np.log([0.03, 0.02, 0.2]), np.ones(3, bool), 0.05).tolist()
    [True, True, False]
    """
    passed = log_p <= discovery_cutoff(log_p[is_tested], alpha, int(is_tested.sum()))
    return is_tested & passed
