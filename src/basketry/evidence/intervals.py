"""How far a rule's confidence and lift could be from their values in the long run.

Each interval takes the rule alone. It does not allow for the search that turned the rule up.
"""

import numpy as np

from basketry.evidence.levels import two_sided_z
from basketry.kernels.arrays import Floats
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells


def confidence_interval(cells: Cells, alpha: float) -> tuple[Floats, Floats]:
    """Return Wilson's score interval for each confidence; NaN if no basket has the antecedent."""
    return _wilson(cells.c, cells.a, alpha)


def lift_interval(cells: Cells, alpha: float) -> tuple[Floats, Floats]:
    """Return an interval for each lift, the same in both directions.

    It is normal on the log scale, with the variance that all four cells give (the delta method).
    A count of 0 has no logarithm, so there it is Wilson's for the rarer side, over the baseline.
    """
    n, a, b, c = cells.n, cells.a, cells.b, cells.c
    lift = MEASURES["lift"].compute(cells)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = 1 / c + 2 * c / (a * b) - (1 / a + 1 / b) - 1 / n
        factor = np.exp(two_sided_z(alpha) * np.sqrt(np.maximum(variance, 0)))
        never_met = _wilson(c, np.minimum(a, b), alpha)[1] * n / np.maximum(a, b)
        return lift / factor, np.where(c > 0, lift * factor, never_met)


def _wilson(hits: Floats, trials: Floats, alpha: float) -> tuple[Floats, Floats]:
    z = two_sided_z(alpha)
    with np.errstate(invalid="ignore"):
        reach = z * np.sqrt(hits * (trials - hits) / trials + z * z / 4)
    centre, scale = hits + z * z / 2, trials + z * z
    return np.maximum((centre - reach) / scale, 0), np.minimum((centre + reach) / scale, 1)
