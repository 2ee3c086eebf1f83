"""What goes with one item, and what is bought in its place."""

from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from basketry.model.results import Result
from basketry.options.inputs import Label
from basketry.wording.impact import ImpactView
from basketry.wording.results import View

SELLS_IT, IT_SELLS, SUBSTITUTE, BOUGHT_APART = ROLES = (
    "sells_it",
    "it_sells",
    "likely_substitute",
    "bought_apart",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Impact(Result):
    """The rules about one item, each with its `role`, best first within a role."""

    view_class: ClassVar[type[View[Any]]] = ImpactView

    item: Label
    #: The number of baskets that hold the item.
    count: int
    #: Whether pairs bought apart were looked for.
    has_apart: bool = True

    @property
    def sells_it(self) -> pl.DataFrame:
        """The rules that lead to the item."""
        return self.table.filter(role=SELLS_IT)

    @property
    def it_sells(self) -> pl.DataFrame:
        """The rules from the item to another, whose excess baskets a delisting would expose."""
        return self.table.filter(role=IT_SELLS)

    @property
    def apart(self) -> pl.DataFrame:
        """Every item that is bought with it less than chance, likely substitutes first."""
        return self.table.filter(pl.col("role").is_in([SUBSTITUTE, BOUGHT_APART]))

    @property
    def substitutes(self) -> pl.DataFrame:
        """The items of its own category that are bought apart from it."""
        return self.table.filter(role=SUBSTITUTE)

    @property
    def sentences(self) -> list[str]:
        """The findings in plain words. Only confirmed links are named."""
        return ImpactView(self).sentences()
