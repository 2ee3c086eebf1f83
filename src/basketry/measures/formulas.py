"""The formula of each measure in the catalogue, under the measure's name.

None has an epsilon: x/0 is infinite and 0/0 is NaN. Differences go through `Cells.cross`, so
independence gives exactly 0.
"""
# ruff: noqa: D103

import numpy as np

from basketry.kernels.arrays import Floats
from basketry.kernels.standard_measures import baseline as baseline
from basketry.kernels.standard_measures import confidence as confidence
from basketry.kernels.standard_measures import expected as expected
from basketry.kernels.standard_measures import lift as lift
from basketry.kernels.standard_measures import support as support
from basketry.kernels.tails import hypergeometric_quantiles, log_fishers
from basketry.measures.cells import Cells


def added_value(t: Cells) -> Floats:
    return t.cross / (t.a * t.n)


def all_confidence(t: Cells) -> Floats:
    return t.c / np.maximum(t.a, t.b)


def causal_confidence(t: Cells) -> Floats:
    return (t.c / t.a + t.neither / (t.n - t.a)) / 2


def causal_support(t: Cells) -> Floats:
    return (t.c + t.neither) / t.n


def certainty(t: Cells) -> Floats:
    return t.cross / (t.a * (t.n - t.b))


def chi_squared(t: Cells) -> Floats:
    return t.n * t.cross**2 / _margins(t)


def collective_strength(t: Cells) -> Floats:
    agreement = t.a * t.b + (t.n - t.a) * (t.n - t.b)
    return (t.c + t.neither) * _disagreement(t) / ((t.only_a + t.only_b) * agreement)


def confidence_difference(t: Cells) -> Floats:
    return t.cross / (t.a * (t.n - t.a))


def confirmed_confidence(t: Cells) -> Floats:
    return (t.c - t.only_a) / t.a


def conviction(t: Cells) -> Floats:
    return t.a * (t.n - t.b) / (t.n * t.only_a)


def cosine(t: Cells) -> Floats:
    return t.c / np.sqrt(t.a * t.b)


def counterexample(t: Cells) -> Floats:
    return (t.c - t.only_a) / t.c


def coverage(t: Cells) -> Floats:
    return t.a / t.n


def fisher_p(t: Cells) -> Floats:
    return np.exp(log_fisher_p(t))


def gini(t: Cells) -> Floats:
    return 2 * (t.cross / t.n) ** 2 / (t.a * (t.n - t.a))


def goodman_kruskal(t: Cells) -> Floats:
    guessed = np.maximum(t.b, t.n - t.b)
    informed: Floats = np.maximum(t.c, t.only_a) + np.maximum(t.only_b, t.neither)
    return (informed - guessed) / (t.n - guessed)


def hyper_confidence(t: Cells) -> Floats:
    return 0 - np.expm1(log_fisher_p(t))


def hyper_lift(t: Cells) -> Floats:
    tables = t.rows()
    quantiles = np.empty(len(tables))
    hypergeometric_quantiles(tables, 0.01, quantiles)
    return t.c / quantiles


def imbalance(t: Cells) -> Floats:
    return np.abs(t.a - t.b) / (t.a + t.only_b)


def implication_index(t: Cells) -> Floats:
    return (0 - t.cross) / np.sqrt(t.n * t.a * (t.n - t.b))


def importance(t: Cells) -> Floats:
    return np.log10(laplace(t) * (t.n - t.a + 2) / (t.only_b + 1))


def j_measure(t: Cells) -> Floats:
    return _information(t, t.c, t.a * t.b) + _information(t, t.only_a, t.a * (t.n - t.b))


def jaccard(t: Cells) -> Floats:
    return t.c / (t.a + t.only_b)


def kappa(t: Cells) -> Floats:
    return 2 * t.cross / _disagreement(t)


def klosgen(t: Cells) -> Floats:
    return np.sqrt(support(t)) * added_value(t)


def kulczynski(t: Cells) -> Floats:
    return t.c * (t.a + t.b) / (2 * t.a * t.b)


def laplace(t: Cells) -> Floats:
    return (t.c + 1) / (t.a + 2)


def least_contradiction(t: Cells) -> Floats:
    return (t.c - t.only_a) / t.b


def lerman(t: Cells) -> Floats:
    return t.cross / np.sqrt(t.n * (t.a * t.b))


def leverage(t: Cells) -> Floats:
    return t.cross / t.n**2


def linkage(t: Cells) -> Floats:
    above = np.minimum(t.a * (t.n - t.b), t.b * (t.n - t.a))
    below = np.minimum(t.a * t.b, (t.n - t.a) * (t.n - t.b))
    return np.abs(t.cross) / np.where(t.cross > 0, above, below)


def max_confidence(t: Cells) -> Floats:
    return t.c / np.minimum(t.a, t.b)


def mutual_information(t: Cells) -> Floats:
    not_a, not_b = t.n - t.a, t.n - t.b
    alike = _information(t, t.c, t.a * t.b) + _information(t, t.neither, not_a * not_b)
    unlike = _information(t, t.only_a, t.a * not_b) + _information(t, t.only_b, not_a * t.b)
    # A side's entropy is the information that it has about itself.
    entropy_a = _information(t, t.a, t.a**2) + _information(t, not_a, not_a**2)
    entropy_b = _information(t, t.b, t.b**2) + _information(t, not_b, not_b**2)
    entropy: Floats = np.minimum(entropy_a, entropy_b)
    return (alike + unlike) / entropy


def odds_ratio(t: Cells) -> Floats:
    return t.c * t.neither / (t.only_a * t.only_b)


def phi(t: Cells) -> Floats:
    return t.cross / np.sqrt(_margins(t))


def ralambondrainy(t: Cells) -> Floats:
    return t.only_a / t.n


def relative_risk(t: Cells) -> Floats:
    return t.c * (t.n - t.a) / (t.a * t.only_b)


def representativity(t: Cells) -> Floats:
    return np.ones_like(t.c)


def rule_power_factor(t: Cells) -> Floats:
    return t.c**2 / (t.a * t.n)


def sebag(t: Cells) -> Floats:
    return t.c / t.only_a


def standardized_lift(t: Cells) -> Floats:
    least: Floats = np.maximum(t.a + t.b - t.n, 1)
    most: Floats = np.minimum(t.a, t.b)
    return (t.c - least) / (most - least)


def varying_liaison(t: Cells) -> Floats:
    return t.cross / (t.a * t.b)


def yule_q(t: Cells) -> Floats:
    return t.cross / (t.c * t.neither + t.only_a * t.only_b)


def yule_y(t: Cells) -> Floats:
    alike: Floats = np.sqrt(t.c * t.neither)
    unlike: Floats = np.sqrt(t.only_a * t.only_b)
    return (alike - unlike) / (alike + unlike)


def zhang(t: Cells) -> Floats:
    return t.cross / np.maximum(t.c * (t.n - t.a), t.a * t.only_b)


def log_fisher_p(t: Cells) -> Floats:
    """Return the natural logarithm of `fisher_p`, which stays finite when that rounds to 0."""
    tables = t.rows()
    logs = np.empty(len(tables))
    log_fishers(tables, logs)
    return logs


def _margins(t: Cells) -> Floats:
    return t.a * t.b * ((t.n - t.a) * (t.n - t.b))


def _disagreement(t: Cells) -> Floats:
    """Return N² times the share of baskets that independence leaves with exactly one side."""
    return t.a * (t.n - t.b) + t.b * (t.n - t.a)


def _information(t: Cells, cell: Floats, margins: Floats) -> Floats:
    """Return a cell's share times the log of its lift. An empty cell gives the limit, 0."""
    return np.where(cell > 0, cell / t.n * np.log(cell * t.n / margins), 0.0)
