"""What to offer next, and how often that is right."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from basketry.model.results import Preview, Result
from basketry.wording.grid import Grid
from basketry.wording.text import format_count, format_items, format_share

RULE, BEST_SELLER = SOURCES = ("rule", "best_seller")
BEST_SELLERS = "best_sellers"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recommendations(Result):
    """For each basket the items to offer, best first, each with its `source` and its rule."""

    noun: ClassVar[str] = "recommendation"

    #: The name of the measure in the `score` column.
    score: str
    n_rules: int

    def summary(self) -> list[str]:
        """Return the rules that were used, then the number of offers."""
        rules = f"{format_count(self.n_rules, 'rule')} from {self.describe_search()}"
        offers = format_count(len(self), self.noun)
        if "basket" in self.table.columns:
            offers += f" for {format_count(self.table.filter(rank=1).height, 'basket')}"
        return [rules, f"{offers}, scored by {self.score}"]

    def remarks(self) -> list[str]:
        """Return the notes, and how many offers are only best-sellers."""
        n_filled = self.table.filter(source=BEST_SELLER).height
        filled = (
            f"Where no rule does better, best-sellers are offered: {n_filled:,} of "
            f"{format_count(len(self), self.noun)}."
        )
        return [*self.notes, *([filled] if n_filled else [])]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` offers, each with its reason."""
        head = self.table.head(limit)
        reasons = [
            format_items(held) if held else "(best-seller)" for held in head["antecedent"].to_list()
        ]
        order = ["basket", "item", "because_of", "score", "count", "confidence", "baseline", "lift"]
        shown = head.with_columns(because_of=pl.Series(reasons, dtype=pl.String))
        shown = shown.select(name for name in [*order, "verdict"] if name in shown.columns)
        return Preview(Grid.of(shown, optional=("baseline", "count", "score")), head.height)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(Result):
    """How often a hidden item was among those offered, for each `method`."""

    noun: ClassVar[str] = "method"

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

    def summary(self) -> list[str]:
        """Return the rules that were used, the test, then its outcome."""
        rules = f"{format_count(self.n_rules, 'rule')} from {self.describe_search()}"
        if BEST_SELLERS not in self.table["method"].tail(1) or len(self) < 2:
            return [rules, format_count(len(self), self.noun)]
        return [
            rules,
            f"Hid one item in each of {format_count(self.table['n_baskets'][0], 'held-out basket')}"
            f", and offered {format_count(self.top, 'item')}",
            f"Hit rate {format_share(self.hit_rate)}, "
            f"against {format_share(self.best_seller_hit_rate)} for best-sellers",
        ]
