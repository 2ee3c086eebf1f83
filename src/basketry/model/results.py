"""Tables of results that remember how they were made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import polars as pl

from basketry.model.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A table, with what is needed to read it rightly."""

    table: pl.DataFrame
    n_baskets: int
    n_items: int
    settings: Settings
    #: What a reader should know, in sentences: why the table is empty, which test was skipped.
    notes: tuple[str, ...] = ()
    #: The files that the baskets came from. The result is never written over them.
    paths: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return self.table.height

    def filter(self, *predicates: pl.Expr) -> Self:
        """Return the rows for which every Polars expression holds."""
        return replace(self, table=self.table.filter(*predicates))

    def to_pandas(self) -> "pd.DataFrame":
        """Return the table as a pandas DataFrame."""
        return self.table.to_pandas()


@dataclass(frozen=True, eq=False, kw_only=True)
class Itemsets(Result):
    """Frequent itemsets: `items`, `count` and `support`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules(Result):
    """Association rules, one a row."""

    #: How many rules got each verdict, before `verdict` or `top` cut the table. Empty without evidence.
    funnel: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs(Result):
    """Unordered pairs of items, one a row."""

    funnel: Mapping[str, int] = field(default_factory=dict)
