"""Planting links in the baskets of the generated shop."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.datasets.picking import Buyers
from basketry.datasets.trips import Trips
from basketry.randomness import Numbers, Random, draw_below

FOLLOW_UP_DAYS = 30
_SUBSTITUTION_RATE = 0.9
_THEME_RATE, _THEME_ITEM_RATE = 0.02, 0.5

#: The buyers of the first brand switch to the next two. None takes the last, though it sells well.
BRANDS = pl.DataFrame(
    {
        "product": ["house pods", "espresso pods", "decaf pods", "lungo pods"],
        "category": "coffee pods",
        "price": [2.99, 3.79, 3.49, 3.59],
    }
)
# Of the first brand's buyers: those with no second choice, then those of each other brand.
_SECOND_CHOICES = (0.2, 0.55, 0.25, 0)
_BRAND_BUYERS, _BRAND_RATE = 0.15, 0.4


def plant_substitutes(buyers: Buyers, pair: list[int], random: Random) -> None:
    """Take one of the pair out of most baskets that hold both."""
    choosers = _some(np.intersect1d(buyers[pair[0]], buyers[pair[1]]), _SUBSTITUTION_RATE, random)
    dropped = draw_below(random, 2, len(choosers))
    for side, product in enumerate(pair):
        buyers[product] = np.setdiff1d(buyers[product], choosers[dropped == side])


def plant_bundle(
    buyers: Buyers, bundle: list[int], strength: float, may_take: NDArray[np.bool_], random: Random
) -> None:
    """Add the rest of the bundle to some of the flagged baskets that hold its first product."""
    takers = _some(np.unique(buyers[bundle[0]]), strength, random)
    for product in bundle[1:]:
        _add(buyers, product, takers[may_take[takers]])


def plant_theme(buyers: Buyers, theme: list[int], n_baskets: int, random: Random) -> None:
    """Add about half of the theme's products to each of a few baskets."""
    on_errand = _some(np.arange(n_baskets), _THEME_RATE, random)
    for product in theme:
        _add(buyers, product, _some(on_errand, _THEME_ITEM_RATE, random))


def plant_follow_up(
    buyers: Buyers, pair: list[int], strength: float, trips: Trips, random: Random
) -> None:
    """Add the second product to some customers' next visit after they first buy the first."""
    holders = np.unique(buyers[pair[0]])
    firsts = _some(
        holders[np.unique(trips.customer[holders], return_index=True)[1]], strength, random
    )
    # Customers are spaced out on one time line, further apart than any follow-up can reach.
    moment = trips.customer * (trips.day[-1] + FOLLOW_UP_DAYS + 1) + trips.day
    in_order = np.argsort(moment, kind="stable")
    following = np.searchsorted(moment[in_order], moment[firsts], side="right")
    nexts = in_order[np.minimum(following, len(trips) - 1)]
    wait = moment[nexts] - moment[firsts]
    _add(buyers, pair[1], nexts[(wait > 0) & (wait <= FOLLOW_UP_DAYS)])


def plant_habits(buyers: Buyers, pairs: list[list[int]], trips: Trips) -> list[int]:
    """Have each of the busiest customers buy one pair on every trip. Return those customers."""
    n_trips = np.bincount(trips.customer, minlength=trips.n_customers)
    households = np.argsort(-n_trips, kind="stable")[: len(pairs)]
    for household, pair in zip(households, pairs, strict=True):
        for product in pair:
            _add(buyers, product, np.flatnonzero(trips.customer == household))
    return [int(household) for household in households]


def plant_switching(buyers: Buyers, trips: Trips, random: Random) -> dict[str, float]:
    """Add the buyers of `BRANDS`, and return where the first brand's baskets would go.

    Each of its buyers has one second choice, or none, and has bought both on different trips.
    """
    n_trips = np.bincount(trips.customer, minlength=trips.n_customers)
    lot = random.random_sample(trips.n_customers)
    buys_first = ((lot < _BRAND_BUYERS) & (n_trips >= 2))[trips.customer]
    buys_last = (lot > 1 - _BRAND_BUYERS)[trips.customer]
    second = random.choice(len(_SECOND_CHOICES), trips.n_customers, p=_SECOND_CHOICES)
    second = second[trips.customer]

    # Each customer's trips are shuffled. The first then takes the first brand, the second takes
    # their second choice, and any other may take either.
    shuffled = np.lexsort((random.random_sample(len(trips)), trips.customer))
    turn = np.empty(len(trips), np.int64)
    turn[shuffled] = np.arange(len(trips)) - np.repeat(n_trips.cumsum() - n_trips, n_trips)
    wants = (turn < 2) | (random.random_sample(len(trips)) < _BRAND_RATE)
    strays = (turn == 1) | ((turn > 1) & (random.random_sample(len(trips)) < 1 / 3))
    brand = np.where(buys_last, len(BRANDS) - 1, np.where(strays, second, 0))
    brand[~(wants & (buys_first | buys_last))] = -1

    buyers.extend(np.flatnonzero(brand == n).astype(np.uint32) for n in range(len(BRANDS)))
    n_baskets = np.bincount(second[brand == 0], minlength=len(BRANDS))
    return {
        BRANDS["product"][n]: float(n_baskets[n] / n_baskets.sum())
        for n in range(1, len(BRANDS))
        if n_baskets[n]
    }


def _add(buyers: Buyers, product: int, baskets: Numbers | NDArray[np.uint32]) -> None:
    buyers[product] = np.concatenate([buyers[product], baskets.astype(np.uint32)])


def _some(baskets: Numbers | NDArray[np.uint32], share: float, random: Random) -> Numbers:
    return baskets[random.random_sample(len(baskets)) < share].astype(np.int64)
