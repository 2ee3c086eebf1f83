"""Whether a rule's sides are bought on the same trip, or just by the same people.

Each customer is compared with themselves. Given how many of their baskets hold the consequent, and
their sizes, weeks and stores, does it fall in those with the antecedent more often than by chance?
"""

from typing import Literal, NamedTuple

import numpy as np

from basketry.evidence.levels import two_sided_z
from basketry.kernels.arrays import Flags, Floats, Ints

Together = Literal["same_trip", "same_people"]

#: The fit is good to about this lift within customers, so a smaller one shows nothing.
_LEAST_LIFT = 1.03
#: The answer is "same_people" only if the lift within customers is shown to be below this.
_SLIGHT_LIFT = 1.25
_FITTING_ROUNDS = 12
_TINY = 1e-9


class Trips(NamedTuple):
    """Baskets with a known customer."""

    customers: Ints
    #: A column for the band of each, and one for its week and for its store if those are known.
    groups: Ints
    weights: Floats
    has_antecedent: Flags
    has_consequent: Flags
    #: What the antecedent leaves of the consequent's chance; 1 in a basket without it.
    rooms: Floats


class Habits(NamedTuple):
    """What is seen among the customers who buy each side on some of their trips and not on all."""

    #: Their baskets with both sides, and the number that each one's own habits predict.
    observed: int
    expected: float
    #: None if they are too few to tell.
    together: Together | None


def weigh_habits(trips: Trips, lift: float, alpha: float) -> Habits:
    """Say where a link comes from, given the `lift` that nothing else has explained."""
    trips = _where_varying(trips, trips.has_consequent)
    chances = _fit_chances(trips)
    tells = _varies(trips, trips.has_antecedent)

    def by_customer(values: Floats | Flags) -> Floats:
        return np.bincount(trips.customers, trips.weights * tells * values).astype(np.float64)

    count = by_customer(trips.has_antecedent & trips.has_consequent).sum()
    expected = by_customer(chances * trips.has_antecedent).sum()
    spread, n_trips = chances * (1 - chances), by_customer(tells)
    inside, overall = by_customer(spread * trips.has_antecedent), by_customer(spread)
    variances = inside * (1 - inside / (overall + _TINY)) * n_trips / np.maximum(n_trips - 1, 1)
    # The half basket is a continuity correction.
    reach = two_sided_z(alpha) * np.sqrt(variances.sum()) + 0.5
    together: Together | None = None
    if count - reach > expected * _LEAST_LIFT:
        together = "same_trip"
    elif count + reach < expected * min(_SLIGHT_LIFT, (1 + lift) / 2):
        together = "same_people" if lift > _LEAST_LIFT else None
    return Habits(round(count), float(expected), together)


def _varies(trips: Trips, holds: Flags) -> Flags:
    """Flag the trips of the customers for whom something holds on some trips and not on all."""
    n_with, n_without = (np.bincount(trips.customers, flags) for flags in (holds, ~holds))
    varies: Flags = ((n_with > 0) & (n_without > 0))[trips.customers]
    return varies


def _where_varying(trips: Trips, holds: Flags) -> Trips:
    is_kept = _varies(trips, holds)
    kept = Trips._make(column[is_kept] for column in trips)
    return kept._replace(
        customers=np.unique(kept.customers, return_inverse=True)[1].astype(np.int32)
    )


def _fit_chances(trips: Trips) -> Floats:
    """Return the consequent's chance on each trip, with odds for each group and each customer.

    The odds are scaled in turn until the chances add up to what each of them really holds.
    """
    odds = trips.rooms + _TINY
    for _ in range(_FITTING_ROUNDS):
        for groups in (*trips.groups.T, trips.customers):
            chances = odds / (1 + odds)
            held, lacked, fitted, unfitted = (
                np.bincount(groups, trips.weights * values) + _TINY
                for values in (trips.has_consequent, ~trips.has_consequent, chances, 1 - chances)
            )
            odds = np.clip(odds * (held / fitted * unfitted / lacked)[groups], _TINY, 1 / _TINY)
    return odds / (1 + odds)
