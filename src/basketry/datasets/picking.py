"""What each basket of the generated shop picks, before any link is planted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from basketry.datasets.trips import Trips
from basketry.randomness import Numbers, Random

#: For each product, the baskets that picked it. A basket may be there twice.
Buyers = list[NDArray[np.uint32]]
_Weights = NDArray[np.float64]

_CELLS_AT_ONCE = 1 << 20
_TRIP_SHAPE = 1.5
_SEASON_DEPTH = 3


@dataclass(frozen=True)
class Demand:
    """Everything that affects the chance of a product, other than the rest of the basket."""

    popularity: _Weights
    #: The variance of a customer's taste for a product, whose mean is 1.
    tastes: float
    #: By product: the peak week (from 1), the only store, and the first day on sale.
    peak_weeks: dict[int, int]
    only_stores: dict[int, int]
    first_days: dict[int, int]

    @property
    def is_even(self) -> bool:
        """Whether every trip has the same chances."""
        return not (self.tastes or self.peak_weeks or self.only_stores or self.first_days)


def popularity_by_rank(n_products: int, skew: float) -> _Weights:
    """Return shares that fall with rank to the power `skew`."""
    # The offset flattens the head, so that no product is in nearly every basket.
    popularity: _Weights = (1 + np.arange(n_products) / 4) ** -float(skew)
    return popularity / np.sum(popularity)


def pick_evenly(n_baskets: int, mean_size: float, demand: Demand, random: Random) -> Buyers:
    """Deal all the picks out at once, in time proportional to the number of lines."""
    sizes = _draw_sizes(np.full(n_baskets, mean_size - 1), random)
    picks = np.repeat(np.arange(n_baskets, dtype=np.uint32), sizes)
    random.shuffle(picks)
    return np.split(picks, random.multinomial(len(picks), demand.popularity).cumsum()[:-1])


def pick_by_demand(
    trips: Trips, mean_size: float, demand: Demand, random: Random
) -> tuple[Buyers, Numbers]:
    """Sample each basket without replacement. Also return each customer's likeliest product."""
    n_products = len(demand.popularity)
    appetite = np.full(trips.n_customers, mean_size - 1.0)
    if demand.tastes:
        appetite *= random.gamma(4, 1 / 4, trips.n_customers)
    sizes = np.minimum(_draw_sizes(appetite[trips.customer], random), n_products)

    by_customer = np.argsort(trips.customer, kind="stable")
    starts = np.searchsorted(trips.customer[by_customer], np.arange(trips.n_customers + 1))
    n_rows = max(1, _CELLS_AT_ONCE // n_products)
    favourites, found = [], []
    for first in range(0, trips.n_customers, n_rows):
        last = min(first + n_rows, trips.n_customers)
        liking = _draw_liking(last - first, demand, random)
        favourites.append(liking.argmax(axis=1))
        for start in range(starts[first], starts[last], n_rows):
            baskets = by_customer[start : min(start + n_rows, starts[last])]
            weights = liking[trips.customer[baskets] - first]
            _apply_calendar_and_ranges(weights, trips, baskets, demand)
            rows, products = _sample_rows(weights, sizes[baskets], random)
            found.append((baskets[rows], products))
    basket, product = map(np.concatenate, zip(*found, strict=True))
    ends = np.bincount(product, minlength=n_products).cumsum()
    picks = basket[np.argsort(product, kind="stable")].astype(np.uint32)
    return np.split(picks, ends[:-1]), np.concatenate(favourites)


def _draw_sizes(mean_beyond_one: _Weights, random: Random) -> Numbers:
    appetite = random.gamma(_TRIP_SHAPE, mean_beyond_one / _TRIP_SHAPE)
    return 1 + np.asarray(random.poisson(appetite), np.int64)


def _draw_liking(n_customers: int, demand: Demand, random: Random) -> _Weights:
    shape = (n_customers, len(demand.popularity))
    if not demand.tastes:
        return np.broadcast_to(demand.popularity, shape)
    # The floor keeps a taste that rounds to nothing from emptying a basket.
    return demand.popularity * (random.gamma(1 / demand.tastes, demand.tastes, shape) + 1e-100)


def _apply_calendar_and_ranges(
    weights: _Weights, trips: Trips, baskets: Numbers, demand: Demand
) -> None:
    day, store = trips.day[baskets, None], trips.store[baskets, None]

    def values(by_product: dict[int, int]) -> Numbers:
        return np.array(list(by_product.values()), np.int64)

    season = np.exp(_SEASON_DEPTH * np.cos(2 * np.pi * np.arange(52) / 52))
    weights[:, list(demand.peak_weeks)] *= season[(day // 7 + 1 - values(demand.peak_weeks)) % 52]
    # Its one store sells as much of a local product as all the stores would have.
    is_stocked = store == values(demand.only_stores)
    weights[:, list(demand.only_stores)] *= is_stocked * len(trips.store_names)
    weights[:, list(demand.first_days)] *= day >= values(demand.first_days)


def _sample_rows(weights: _Weights, sizes: Numbers, random: Random) -> tuple[Numbers, Numbers]:
    """Take a weighted sample without replacement from each row, by exponential sort keys."""
    speed = weights / random.standard_exponential(weights.shape)
    slowest_taken = np.sort(speed, axis=1)[np.arange(len(sizes)), -sizes]
    rows, columns = np.nonzero((speed >= slowest_taken[:, None]) & (speed > 0))
    return rows, columns
