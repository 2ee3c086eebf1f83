"""What to offer next, and how often that is right."""

from dataclasses import dataclass
from typing import Any, ClassVar

from basketry.model.results import Result
from basketry.wording.recommendations import BacktestView, RecommendationsView
from basketry.wording.results import View

RULE, BEST_SELLER = SOURCES = ("rule", "best_seller")
BEST_SELLERS = "best_sellers"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recommendations(Result):
    """For each basket the items to offer, best first, each with its `source` and its rule."""

    view_class: ClassVar[type[View[Any]]] = RecommendationsView

    #: The name of the measure in the `score` column.
    score: str
    n_rules: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(Result):
    """How often a hidden item was among those offered, for each `method`."""

    view_class: ClassVar[type[View[Any]]] = BacktestView

    #: The number of items that were offered to each basket.
    top: int
    n_rules: int

    @property
    def hit_rate(self) -> float:
        """The share of the tested baskets whose hidden item was offered, by the first score."""
        return float(self.table["hit_rate"][0])

    @property
    def best_seller_hit_rate(self) -> float:
        """The same share, if each basket is offered the best-sellers that it lacks."""
        return float(self.table["hit_rate"][-1])
