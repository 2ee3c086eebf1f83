"""A generated shop whose true links are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.datasets import links
from basketry.datasets.casting import Casting, Group
from basketry.datasets.catalog import make_catalog
from basketry.datasets.checks import require_range
from basketry.datasets.picking import (
    Buyers,
    Demand,
    pick_by_demand,
    pick_evenly,
    popularity_by_rank,
)
from basketry.datasets.trips import FIRST_DAY, make_customers, make_trips
from basketry.host.forks import require_polars_threads
from basketry.randomness import stream

#: The options of the demo's shop, which has some of everything: `shop(**EVERYTHING)`.
EVERYTHING: Mapping[str, Any] = MappingProxyType(
    {
        "tastes": 1,
        "n_seasonal": 6,
        "n_local": 8,
        "n_launches": 2,
        "n_habits": 1,
        "n_follow_ups": 3,
        "n_themes": 4,
        "n_faint": 5,
        "switching": True,
        "totals": True,
        "times": True,
    }
)

_ORDERS_PER_CUSTOMER = 8
_QUANTITIES = np.array([1] * 14 + [2] * 4 + [3, 4], np.int16)
_DISCOUNT_RATE, _DISCOUNT = 0.1, 0.2
_NOON = 12 * 3600
_FAINTNESS = 1 / 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Shop:
    """Generated sales, with what was planted in them. No product is in two patterns."""

    #: One row for each product of each order: `order`, `product`, `quantity`, `price` (of one
    #: unit), `category`, `store`, `date` and `customer`; with `totals`, also `line_total`.
    lines: pl.DataFrame
    #: `product`, `category` and `price`. A rare product may never have been sold.
    catalog: pl.DataFrame
    #: `customer`, and a `segment` that has no effect; with `tastes`, also a `favourite` product.
    customers: pl.DataFrame
    #: Products that are bought together: the first of each pulls the others along.
    bundles: tuple[Group, ...]
    #: With `times`, the one of `bundles` that holds only before noon.
    morning_bundles: tuple[Group, ...]
    #: Pairs of one category that seldom share a basket.
    substitutes: tuple[Group, ...]
    #: By name, five products that are all linked to each other.
    themes: dict[str, Group]
    #: Pairs that are bought together, but so slightly that it is hard to show.
    faint: tuple[Group, ...]
    #: Pairs whose second product is tried within 30 days of first buying the first.
    follow_ups: tuple[Group, ...]
    #: For a product, the share of its baskets that would go to each other. The rest is at risk.
    switches: dict[str, dict[str, float]]
    #: By customer, a pair that this household buys on every trip. For others it is no link.
    habits: dict[int, Group]
    #: By product, the week of the year in which it sells best.
    seasons: dict[str, int]
    #: By product, the only store that stocks it.
    local: dict[str, str]
    #: By product, its first day on sale.
    launches: dict[str, date]


def shop(
    n_baskets: int = 20_000,
    *,
    n_products: int = 150,
    mean_size: float = 6,
    skew: float = 1,
    n_bundles: int | None = None,
    n_substitutes: int | None = None,
    strength: float = 0.4,
    n_stores: int = 4,
    n_days: int = 365,
    n_customers: int | None = None,
    tastes: float = 0,
    n_seasonal: int = 0,
    n_local: int = 0,
    n_launches: int = 0,
    n_habits: int = 0,
    n_follow_ups: int = 0,
    n_themes: int = 0,
    n_faint: int = 0,
    switching: bool = False,
    totals: bool = False,
    times: bool = False,
    seed: int = 0,
) -> Shop:
    """Generate a shop's order lines. The same options give the same shop, with any NumPy.

    Each basket picks `mean_size` products on average, with a long tail of big baskets; a product
    picked twice makes one line. Popularity falls with rank to the power `skew`, so 0 is even.
    A share `strength` of the baskets that hold a bundle's first product gain the rest of it.

    By default the familiar bundles and substitutes are planted, as far as the shop stocks them.
    With `n_bundles=0, n_substitutes=0` nothing links two products but basket size and popularity.
    Stores, dates and customers affect what is bought only through the options below.

    These make products look linked when they are not. With any of the first four, the time taken
    grows with baskets times products, and not just with the number of lines.

    - `tastes`: the variance of each customer's taste for each product, a gamma variable of mean 1.
      At 1 tastes are mild, and from 10 strong. Customers then have their own size of trip, too.
    - `n_seasonal` products are weighted by `exp(3 cos(2 pi (week - peak) / 52))`.
    - `n_local` products are each stocked by one store. A customer keeps to one store.
    - `n_launches` products go on sale part of the way through.
    - `n_habits` of the busiest customers each buy a pair of slow sellers on every trip.

    These are real:

    - `n_follow_ups` pairs: after first buying one, a share `strength` of the customers who are back
      within 30 days buy the other.
    - `n_themes` groups of five: one trip in fifty takes about half of the group.
    - `n_faint` pairs are bundles with an eighth of the `strength`.
    - `switching` adds four brands of coffee pods. Each buyer of the first has a second choice, or
      none, and buys it on other trips.

    `totals` adds `line_total`, which is a fifth below quantity times price on one line in ten.
    `times` gives `date` a time of day, and confines the last bundle to the mornings.

    >>> generated = shop(1_000)
    >>> generated.lines["order"].n_unique(), generated.bundles[1], generated.substitutes[0]
    (1000, ('tortilla chips', 'salsa'), ('whole milk', 'oat milk'))
    >>> shop(1_000, **EVERYTHING).follow_ups[0]
    ('baby wipes', 'baby food')
    """
    require_polars_threads()
    require_range(1, n_baskets=n_baskets, n_products=n_products, mean_size=mean_size)
    require_range(1, n_stores=n_stores, n_days=n_days, n_customers=n_customers)
    require_range(0, skew=skew, n_bundles=n_bundles, n_substitutes=n_substitutes, seed=seed)
    require_range(0, n_seasonal=n_seasonal, n_local=n_local, n_launches=n_launches, tastes=tastes)
    require_range(0, n_follow_ups=n_follow_ups, n_themes=n_themes, n_faint=n_faint)
    require_range(0, 1, strength=strength)
    n_customers = n_customers or 1 + n_baskets // _ORDERS_PER_CUSTOMER
    require_range(0, n_customers, n_habits=n_habits)

    catalog = make_catalog(n_products, stream(seed, "prices"))
    trips = make_trips(n_baskets, n_customers, n_stores, n_days, seed)
    customers = make_customers(n_customers, seed)
    product_ids = {name: product_id for product_id, name in enumerate(catalog["product"])}

    def ids(group: Group) -> list[int]:
        return [product_ids[name] for name in group]

    casting = Casting(catalog, stream(seed, "casting"))
    bundles = casting.familiar_bundles(n_bundles)
    substitutes = casting.substitutes(n_substitutes)
    bundles += casting.further_bundles(n_bundles - len(bundles) if n_bundles else 0)
    themes = casting.themes(n_themes)
    follow_ups = casting.follow_ups(n_follow_ups)
    habits = casting.habits(n_habits)
    seasons = casting.seasons(n_seasonal)
    local = {name: n % n_stores for n, name in enumerate(casting.any_products(n_local, "n_local"))}
    first_days = np.linspace(0.25 * n_days, 0.75 * n_days, n_launches).astype(int).tolist()
    launches = dict(zip(casting.any_products(n_launches, "n_launches"), first_days, strict=True))
    faint = casting.faint_pairs(n_faint)

    by_id = [{product_ids[k]: v for k, v in part.items()} for part in (seasons, local, launches)]
    demand = Demand(popularity_by_rank(n_products, skew), tastes, *by_id)
    if demand.is_even:
        buyers = pick_evenly(n_baskets, mean_size, demand, stream(seed, "picks"))
    else:
        buyers, favourites = pick_by_demand(trips, mean_size, demand, stream(seed, "picks"))
        if tastes:
            customers = customers.with_columns(favourite=catalog["product"].gather(favourites))

    morning_bundles = bundles[-1:] if times else []
    for pair in substitutes:
        links.plant_substitutes(buyers, ids(pair), stream(seed, pair[0]))
    for bundle in bundles:
        may_take = trips.second < (_NOON if bundle in morning_bundles else np.inf)
        links.plant_bundle(buyers, ids(bundle), strength, may_take, stream(seed, bundle[0]))
    for pair in faint:
        anyone = np.ones(n_baskets, np.bool_)
        links.plant_bundle(buyers, ids(pair), strength * _FAINTNESS, anyone, stream(seed, pair[0]))
    for theme in themes.values():
        links.plant_theme(buyers, ids(theme), n_baskets, stream(seed, theme[0]))
    for pair in follow_ups:
        links.plant_follow_up(buyers, ids(pair), strength, trips, stream(seed, pair[0]))
    households = links.plant_habits(buyers, [ids(pair) for pair in habits], trips)
    switches = {}
    if switching:
        catalog = pl.concat([catalog, links.BRANDS])
        shares = links.plant_switching(buyers, trips, stream(seed, "switching"))
        switches[links.BRANDS["product"][0]] = shares

    return Shop(
        lines=_make_lines(buyers, trips.as_orders(times), catalog, totals, seed),
        catalog=catalog,
        customers=customers,
        bundles=tuple(bundles),
        morning_bundles=tuple(morning_bundles),
        substitutes=tuple(substitutes),
        themes=themes,
        faint=tuple(faint),
        follow_ups=tuple(follow_ups),
        switches=switches,
        habits={household + 1: pair for household, pair in zip(households, habits, strict=True)},
        seasons=seasons,
        local={name: trips.store_names[store] for name, store in local.items()},
        launches={name: FIRST_DAY + timedelta(day) for name, day in launches.items()},
    )


def _make_lines(
    buyers: Buyers, orders: pl.DataFrame, catalog: pl.DataFrame, totals: bool, seed: int
) -> pl.DataFrame:
    basket_of_line, product_of_line = _sort_into_lines(buyers)
    n_lines, random = len(basket_of_line), stream(seed, "quantities")
    as_enums = [pl.col(name).cast(_enum(catalog[name])) for name in ("product", "category")]
    quantity = _QUANTITIES[random.randint(len(_QUANTITIES), size=n_lines, dtype=np.uint8)]
    lines = (
        orders[basket_of_line]
        .hstack(catalog.with_columns(as_enums)[product_of_line])
        .with_columns(quantity=quantity)
        .select("order", "product", "quantity", "price", "category", "store", "date", "customer")
    )
    if not totals:
        return lines
    paid = pl.Series(1 - _DISCOUNT * (random.random_sample(n_lines) < _DISCOUNT_RATE))
    return lines.with_columns(line_total=(pl.col("quantity") * pl.col("price") * paid).round(2))


def _sort_into_lines(buyers: Buyers) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return the basket and the product of each distinct line, basket by basket."""
    keys = np.concatenate(buyers, dtype=np.int64)
    keys <<= 32
    keys |= np.repeat(np.arange(len(buyers), dtype=np.uint32), [len(each) for each in buyers])
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def _enum(names: pl.Series) -> pl.Enum:
    return pl.Enum(names.unique().sort())
