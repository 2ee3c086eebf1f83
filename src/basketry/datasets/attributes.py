"""A generated table of attributes, which is dense where a shop is sparse."""

import numpy as np
import polars as pl

from basketry.datasets.checks import require_range
from basketry.host.forks import require_polars_threads
from basketry.randomness import stream


def attribute_table(
    n_rows: int = 10_000,
    *,
    n_columns: int = 20,
    n_values: int = 4,
    n_classes: int = 5,
    noise: float = 0.2,
    seed: int = 0,
) -> pl.DataFrame:
    """Generate a table of text columns that depend on each other, the same for the same options.

    Each row belongs to one of `n_classes` hidden classes, which has a typical value in every
    column. A share `noise` of the cells, on average, is drawn afresh instead: less noise gives
    longer frequent itemsets, and `noise=1` gives independent columns.

    >>> attribute_table(100, n_columns=3).columns
    ['attribute_1', 'attribute_2', 'attribute_3']
    """
    require_polars_threads()
    require_range(1, n_rows=n_rows, n_columns=n_columns, n_values=n_values, n_classes=n_classes)
    require_range(0, 1, noise=noise)
    require_range(0, seed=seed)
    random = stream(seed, "attributes")
    values = pl.Series([f"v{value + 1}" for value in range(n_values)])
    classes = random.choice(n_classes, n_rows, p=random.dirichlet(np.full(n_classes, 2)))

    def make_column() -> pl.Series:
        shares = random.dirichlet(np.full(n_values, 0.7))
        typical = random.choice(n_values, n_classes, p=shares)[classes]
        fresh = random.choice(n_values, n_rows, p=shares)
        # Columns differ in how noisy they are, as real ones do.
        spread = min(noise, 1 - noise)
        is_fresh = random.random_sample(n_rows) < random.uniform(noise - spread, noise + spread)
        return values.gather(np.where(is_fresh, fresh, typical))

    return pl.DataFrame({f"attribute_{n + 1}": make_column() for n in range(n_columns)})
