"""What to offer next, and how often that is right."""

from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from basketry.model.results import Result
from basketry.wording.recommendations import BacktestView, PagesView, RecommendationsView
from basketry.wording.results import View

#: The values of a `source` column.
RULE, CATEGORY, BEST_SELLER = "rule", "category", "best_seller"
#: The methods of a backtest that are not scores.
EACH_ITEM, USUAL_ITEMS, BEST_SELLERS = "each_item", "usual_items", "best_sellers"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recommendations(Result):
    """For each basket the items to offer, best first, each with its `source` and its rule."""

    view_class: ClassVar[type[View[Any]]] = RecommendationsView

    #: The name of the measure in the `score` column.
    score: str
    n_rules: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProductPages(Recommendations):
    """For each product, `for_item`, the items to offer on its page."""

    view_class: ClassVar[type[View[Any]]] = PagesView

    #: The share of the products that have an offer other than a best-seller.
    product_coverage: float
    #: Their share of the revenue, or None if the sales have no money.
    revenue_coverage: float | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(Result):
    """How often a hidden item was among those offered, for each `method`."""

    view_class: ClassVar[type[View[Any]]] = BacktestView

    #: The number of items that were offered to each basket.
    top: int
    n_rules: int
    #: The first day of the weeks that were held out, or None if baskets were not chosen by date.
    held_out_from: date | None = None

    @property
    def hit_rate(self) -> float:
        """The share of the tested baskets whose hidden item was offered, by the first score."""
        return float(self.table["hit_rate"][0])

    @property
    def best_seller_hit_rate(self) -> float:
        """The same share, if each basket is offered the best-sellers that it lacks."""
        return float(self.table["hit_rate"][-1])
