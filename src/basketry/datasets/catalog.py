"""The products of the generated shop."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain, islice

import numpy as np
import polars as pl

from basketry.errors import BasketryError

Group = tuple[str, ...]

_BUNDLES: tuple[Group, ...] = (
    ("spaghetti", "tomato sauce", "parmesan"),
    ("tortilla chips", "salsa"),
    ("diapers", "beer"),
    ("gin", "tonic water", "limes"),
    ("shampoo", "conditioner"),
    ("burgers", "burger buns"),
    ("flour", "sugar", "baking powder"),
    ("strawberries", "cream"),
    ("cat food", "cat litter"),
    ("curry paste", "coconut milk", "rice"),
    ("bagels", "cream cheese"),
    ("razors", "shaving foam"),
)
_SUBSTITUTES: tuple[Group, ...] = (
    ("whole milk", "oat milk"),
    ("white bread", "wholemeal bread"),
    ("butter", "margarine"),
    ("cola", "diet cola"),
    ("ground coffee", "instant coffee"),
)
_RANGES = pl.Series(
    ["value", "premium", "classic", "family", "mini", "select", "everyday", "deluxe", "bulk"]
)


def make_catalog(n_products: int, random: np.random.Generator) -> pl.DataFrame:
    """Return `product`, `category` and `price`, best-seller first.

    The staples come first, then ranges of them ("premium butter"), then numbered lines of those.
    """
    staples = pl.read_csv(files(__package__).joinpath("products.csv").read_bytes())
    lap, staple = np.divmod(np.arange(n_products), staples.height)
    line, product_range = np.divmod(lap - 1, len(_RANGES))
    is_variant, number = pl.lit(pl.Series(lap > 0)), pl.lit(pl.Series(line + 1))
    name = pl.concat_str(
        pl.when(is_variant).then(pl.lit(_RANGES.gather(product_range))),
        "product",
        pl.when(number > 1).then(pl.format("no. {}", number)),
        separator=" ",
        ignore_nulls=True,
    )
    markup = pl.Series(np.where(lap > 0, random.lognormal(0, 0.3, n_products), 1))
    return staples[staple].with_columns(product=name, price=(pl.col("price") * markup).round(2))


def choose_plants(
    catalog: pl.DataFrame, n_bundles: int | None, n_substitutes: int | None
) -> tuple[tuple[Group, ...], tuple[Group, ...]]:
    """Return the bundles and the pairs of substitutes. No product is in two of them."""
    stocked = set(catalog["product"])
    bundles = [group for group in _BUNDLES if stocked.issuperset(group)][:n_bundles]
    substitutes = [group for group in _SUBSTITUTES if stocked.issuperset(group)][:n_substitutes]

    def unused() -> pl.DataFrame:
        used = pl.Series(list(chain(*bundles, *substitutes)), dtype=pl.String)
        return catalog.filter(~pl.col("product").is_in(used.implode()))

    substitutes += _take(_pair_within_categories(unused()), n_substitutes, len(substitutes))
    products = unused()["product"]
    triples = (tuple(products[start : start + 3]) for start in range(0, len(products) - 2, 3))
    bundles += _take(triples, n_bundles, len(bundles))
    return tuple(bundles), tuple(substitutes)


def _pair_within_categories(catalog: pl.DataFrame) -> Iterator[Group]:
    waiting: dict[str, str] = {}
    for product, category in catalog.select("product", "category").iter_rows():
        if category in waiting:
            yield waiting.pop(category), product
        else:
            waiting[category] = product


def _take(groups: Iterable[Group], n_wanted: int | None, n_held: int) -> list[Group]:
    n_missing = 0 if n_wanted is None else n_wanted - n_held
    taken = list(islice(groups, n_missing))
    if len(taken) < n_missing:
        raise BasketryError(
            "The shop has too few products for so many bundles and substitutes.",
            "Raise n_products, or lower n_bundles or n_substitutes.",
        )
    return taken
