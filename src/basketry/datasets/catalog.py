"""The products of the generated shop."""

from importlib.resources import files

import numpy as np
import polars as pl

from basketry.randomness import Random

_RANGES = pl.Series(
    ["value", "premium", "classic", "family", "mini", "select", "everyday", "deluxe", "bulk"]
)


def make_catalog(n_products: int, random: Random) -> pl.DataFrame:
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
