"""mlxtend's metric columns, from supports and the catalogue of measures."""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats
from basketry.measures.catalogue import find_measure
from basketry.measures.cells import Cells

METRICS = (
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
)
# What mlxtend gives where the formula divides by 0.
_UNDEFINED = {"conviction": np.inf, "zhangs_metric": 0.0, "certainty": 0.0}
_FROM_CONFIDENCE = ("confidence", "lift", "conviction", "certainty")


class Shares(Cells):
    """2x2 tables in fractions of the baskets, because a frame of itemsets holds no counts."""

    def __init__(self, a: Floats | float, b: Floats, c: Floats) -> None:
        super().__init__(1, a, b, c)

    @property
    def cross(self) -> Floats:
        """The leverage: the support minus what independent sides would have."""
        return self.c - self.a * self.b


class Known(NamedTuple):
    """Each rule's figures over the rows that have no null in its columns."""

    confidence: Floats
    reverse_confidence: Floats
    share_of_rows: Floats


def compute(metric: str, shares: Shares, known: Known | None) -> Floats:
    """Return one of `METRICS` for each rule."""
    if known is not None:
        if metric == "representativity":
            return known.share_of_rows
        if metric == "kulczynski":
            return (known.confidence + known.reverse_confidence) / 2
        if metric in _FROM_CONFIDENCE:
            shares = Shares(1, shares.b, known.confidence)
    values = find_measure(metric).compute(shares)
    if metric in _UNDEFINED:
        values[~np.isfinite(values)] = _UNDEFINED[metric]
    return values
