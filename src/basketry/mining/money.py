"""What the baskets beyond chance are worth."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.evidence.subrules import sets_at
from basketry.kernels.arrays import Floats
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.model.settings import Settings
from basketry.wording.text import format_count

VALUE = "excess_value"


class Pricing(NamedTuple):
    """The price of each item id, NaN where it is unknown, and which items of a rule are priced."""

    prices: Floats
    both_sides: bool

    def per_basket(self, lattice: Lattice, rules: RuleNodes) -> Floats:
        """Return the price of one unit of each priced item of each rule, added up."""
        sets = sets_at(lattice, rules.whole if self.both_sides else rules.consequent)
        return np.add.reduceat(self.prices[sets.item_ids], sets.offsets[:-1])

    def describe(self) -> str:
        """Say what the column means, and what it does not."""
        priced = "both items" if self.both_sides else "the item on the right"
        n_missing = int(np.isnan(self.prices).sum())
        missing = f" It is blank where a price is missing ({format_count(n_missing, 'item')})."
        return (
            f"Excess value is (count - expected) times the price of {priced}. It measures "
            f"association, not what a promotion would earn.{missing if n_missing else ''}"
        )


def pricing_of(
    prices: pl.Series | None, settings: Settings, *, both_sides: bool = False
) -> Pricing | None:
    """Return the pricing if there are prices. Refuse a sort by value if there are none."""
    if prices is not None:
        return Pricing(prices.cast(pl.Float64).to_numpy(), both_sides)
    if settings.sort == VALUE:
        raise BasketryError(
            "Sorting by value needs prices, and these baskets have none.",
            "Read them with price=COLUMN.",
        )
    return None
