"""A generated shop whose true links are known."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from basketry.datasets.catalog import Group, choose_plants, make_catalog
from basketry.datasets.checks import require_range

_FIRST_DAY = date(2025, 1, 1)
_FIRST_ORDER = 100_001
_STORES = ("High Street", "Station", "Riverside", "Old Town", "Retail Park", "Harbour")
_ORDERS_PER_CUSTOMER = 8
_SUBSTITUTION_RATE = 0.9
_QUANTITIES = np.array([1] * 14 + [2] * 4 + [3, 4], np.int16)


@dataclass(frozen=True, eq=False, kw_only=True)
class Shop:
    """Generated sales, with the links that were planted in them."""

    #: One row for each product of each order: `order`, `product`, `quantity`, `price` (of one
    #: unit), `category`, `store`, `date` and `customer`.
    lines: pl.DataFrame
    #: `product`, `category` and `price`. A rare product may never have been sold.
    catalog: pl.DataFrame
    #: Products that are bought together: the first of each pulls the others along.
    bundles: tuple[Group, ...]
    #: Pairs of one category that seldom share a basket.
    substitutes: tuple[Group, ...]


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
    seed: int = 0,
) -> Shop:
    """Generate a shop's order lines. The same options give the same shop.

    Each basket picks `mean_size` products on average, with a long tail of big baskets; a product
    picked twice makes one line. Popularity falls with rank to the power `skew`, so 0 is even.
    A share `strength` of the baskets that hold a bundle's first product gain the rest of it.

    By default the familiar bundles and substitutes are planted, as far as the shop stocks them.
    With `n_bundles=0, n_substitutes=0` nothing links two products but basket size and popularity.
    Stores, dates and customers never bear on what is bought.

    >>> generated = shop(1_000)
    >>> generated.lines["order"].n_unique(), generated.bundles[1], generated.substitutes[0]
    (1000, ('tortilla chips', 'salsa'), ('whole milk', 'oat milk'))
    """
    require_range(1, n_baskets=n_baskets, n_products=n_products, mean_size=mean_size)
    require_range(1, n_stores=n_stores, n_days=n_days)
    require_range(0, skew=skew, n_bundles=n_bundles, n_substitutes=n_substitutes, seed=seed)
    require_range(0, 1, strength=strength)
    random = np.random.default_rng(seed)
    catalog = make_catalog(n_products, random)
    bundles, substitutes = choose_plants(catalog, n_bundles, n_substitutes)
    product_ids = {name: product_id for product_id, name in enumerate(catalog["product"])}

    buyers = _pick_products(n_baskets, n_products, mean_size, skew, random)
    for pair in substitutes:
        _plant_substitutes(buyers, [product_ids[name] for name in pair], random)
    for bundle in bundles:
        _plant_bundle(buyers, [product_ids[name] for name in bundle], strength, random)
    basket_of_line, product_of_line = _sort_into_lines(buyers)

    as_enums = [pl.col(name).cast(_enum(catalog[name])) for name in ("product", "category")]
    quantity = _QUANTITIES[random.integers(len(_QUANTITIES), size=len(basket_of_line), dtype="u1")]
    lines = (
        _make_orders(n_baskets, n_stores, n_days, random)[basket_of_line]
        .hstack(catalog.with_columns(as_enums)[product_of_line])
        .with_columns(quantity=quantity)
        .select("order", "product", "quantity", "price", "category", "store", "date", "customer")
    )
    return Shop(lines=lines, catalog=catalog, bundles=bundles, substitutes=substitutes)


#: For each product, the baskets that picked it. A basket may be there twice.
_Buyers = list[NDArray[np.uint32]]


def _pick_products(
    n_baskets: int, n_products: int, mean_size: float, skew: float, random: np.random.Generator
) -> _Buyers:
    appetite = random.gamma(1.5, (mean_size - 1) / 1.5, n_baskets)
    picks = np.repeat(np.arange(n_baskets, dtype=np.uint32), 1 + random.poisson(appetite))
    random.shuffle(picks)
    # The offset flattens the head, so that no product is in nearly every basket.
    popularity = (1 + np.arange(n_products) / 4) ** -float(skew)
    n_picks = random.multinomial(len(picks), popularity / popularity.sum())
    return np.split(picks, n_picks.cumsum()[:-1])


def _plant_substitutes(buyers: _Buyers, pair: list[int], random: np.random.Generator) -> None:
    """Take one of the pair out of most baskets that hold both."""
    both = np.intersect1d(buyers[pair[0]], buyers[pair[1]])
    choosers = both[random.random(len(both)) < _SUBSTITUTION_RATE]
    dropped = random.choice(pair, len(choosers))
    for product in pair:
        buyers[product] = np.setdiff1d(buyers[product], choosers[dropped == product])


def _plant_bundle(
    buyers: _Buyers, bundle: list[int], strength: float, random: np.random.Generator
) -> None:
    leaders = np.unique(buyers[bundle[0]])
    takers = leaders[random.random(len(leaders)) < strength]
    for product in bundle[1:]:
        buyers[product] = np.concatenate([buyers[product], takers])


def _sort_into_lines(buyers: _Buyers) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return the basket and the product of each distinct line, basket by basket."""
    keys = np.concatenate(buyers, dtype=np.int64)
    keys <<= 32
    keys |= np.repeat(np.arange(len(buyers), dtype=np.uint32), [len(each) for each in buyers])
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def _make_orders(
    n_baskets: int, n_stores: int, n_days: int, random: np.random.Generator
) -> pl.DataFrame:
    n_customers = 1 + n_baskets // _ORDERS_PER_CUSTOMER
    customer = (n_customers * random.random(n_baskets) ** 2).astype(np.int32)
    home_store = random.integers(n_stores, size=n_customers)
    names = [*_STORES, *(f"Store {n + 1}" for n in range(len(_STORES), n_stores))][:n_stores]
    day = np.sort(random.integers(n_days, size=n_baskets))
    return pl.DataFrame(
        {
            "order": np.arange(_FIRST_ORDER, _FIRST_ORDER + n_baskets, dtype=np.int32),
            "store": pl.Series(names, dtype=pl.Enum(sorted(names))).gather(home_store[customer]),
            "date": np.datetime64(_FIRST_DAY) + day,
            "customer": customer + 1,
        }
    )


def _enum(names: pl.Series) -> pl.Enum:
    return pl.Enum(names.unique().sort())
