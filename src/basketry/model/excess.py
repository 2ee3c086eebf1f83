"""A link's *excess*: its count minus E, the count that chance and basket sizes predict."""

import polars as pl


def size_expected(table: pl.DataFrame) -> pl.Expr:
    """Return E for a table of rules or pairs: `expected`, allowing for basket size where known."""
    if "adjusted_lift" not in table.columns:
        return pl.col("expected")
    adjusted = (pl.col("count") / pl.col("adjusted_lift")).fill_nan(None)
    return pl.coalesce(adjusted, "expected")


def excess(table: pl.DataFrame) -> pl.Expr:
    """Return the count less E, for a table of rules or pairs.

    >>> pairs = pl.DataFrame({"count": 30, "expected": 10.0, "adjusted_lift": [2.0, None]})
    >>> pairs.select(excess(pairs)).to_series().to_list()
    [15.0, 20.0]
    """
    if "excess" in table.columns:
        return pl.col("excess")
    return (pl.col("count") - size_expected(table)).alias("excess")
