"""One item's sales, where its buyers would switch, and what goes with it."""

from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

import polars as pl

from basketry.model.results import Result
from basketry.options.inputs import Label
from basketry.wording.impact import ImpactView
from basketry.wording.results import View

SWITCHES_TO, SELLS_IT, IT_SELLS, SUBSTITUTE, BOUGHT_APART = ROLES = (
    "switches_to",
    "sells_it",
    "it_sells",
    "likely_substitute",
    "bought_apart",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Impact(Result):
    """One item's own sales, and a row for each of its links, best first within a `role`."""

    view_class: ClassVar[type[View[Any]]] = ImpactView

    #: The item that was asked about.
    item: Label
    #: The number of baskets that hold the item.
    count: int
    #: All that was paid for it, or None if that is not known.
    revenue: float | None = None
    #: How many known customers bought it, or None without a column of customers.
    customers: int | None = None
    #: How many of its baskets have no known customer. The shares leave them out.
    anonymous: int | None = None
    #: The share of its baskets whose buyers take nothing else in its category on other trips.
    #: It is None without customers or without a category.
    at_risk: float | None = None
    #: How many items it exposes, before `top` cuts the table.
    n_exposed: int = 0
    #: The sum of their excess values, or None if there is none to add.
    exposed_value: float | None = None
    #: The first and the last day of the sales, if they have dates.
    period: tuple[date, date] | None = None

    @property
    def switches(self) -> pl.DataFrame:
        """Each `item` that its buyers would turn to, its `share`, and the `customers` behind it."""
        rows = self.table.filter(role=SWITCHES_TO)
        if not rows.height:
            rows = rows.with_columns(share=pl.lit(None, pl.Float64), customers=pl.lit(0, pl.Int64))
        return rows.select(pl.col("consequent").list.first().alias("item"), "share", "customers")

    @property
    def exposed(self) -> pl.DataFrame:
        """The confirmed and likely rules from the item to the items of other categories."""
        return self.table.filter("exposed")

    @property
    def sells_it(self) -> pl.DataFrame:
        """The rules that lead to the item."""
        return self.table.filter(role=SELLS_IT)

    @property
    def it_sells(self) -> pl.DataFrame:
        """The rules from the item to any other, whatever their verdict and category."""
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
        """The findings in plain words. Only confirmed and likely links are named."""
        return ImpactView(self).sentences()
