"""Groups of linked items."""

from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from basketry.model.results import Result
from basketry.wording.results import View
from basketry.wording.themes import ThemesView


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Themes(Result):
    """A row for each `item` of each `theme`. Themes count from 1, and leading items come first."""

    view_class: ClassVar[type[View[Any]]] = ThemesView

    #: The number of confirmed pairs that the themes were made from.
    n_pairs: int

    @property
    def groups(self) -> pl.DataFrame:
        """A row for each `theme`: its `items`, `baskets`, baskets `together` and `revenue`."""
        totals = pl.col("^theme_.*$").first().name.map(lambda name: name.removeprefix("theme_"))
        by_theme = self.table.group_by("theme", maintain_order=True)
        return by_theme.agg(pl.col("item").alias("items"), totals)
