"""Offers and their backtest, in words."""

from typing import TYPE_CHECKING, ClassVar

import polars as pl

from basketry.wording.columns import SHARE, STANDARD_FORMATS, Formats
from basketry.wording.results import Preview, View
from basketry.wording.text import format_count, format_items, format_share, format_some

if TYPE_CHECKING:
    from basketry.model.recommendations import Backtest, Recommendations


class RecommendationsView(View["Recommendations"]):
    """Offers, each with its reason."""

    noun = "recommendation"

    def summary(self) -> list[str]:
        """Return the rules that were used, then the number of offers."""
        rules = f"{format_count(self.result.n_rules, 'rule')} from {self.describe_search()}"
        offers = format_count(self.table.height, self.noun)
        if "basket" in self.table.columns:
            offers += f" for {format_count(self.table.filter(rank=1).height, 'basket')}"
        return [rules, f"{offers}, scored by {self.result.score}"]

    def remarks(self) -> list[str]:
        """Return the notes, and how many offers are only best-sellers."""
        n_filled = self.table.filter(source="best_seller").height
        filled = (
            f"Where no rule does better, best-sellers are offered: {n_filled:,} of "
            f"{format_count(self.table.height, self.noun)}."
        )
        return [*self.result.notes, *([filled] if n_filled else [])]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` offers, each with its reason."""
        head = self.table.head(limit)
        reasons = [
            format_items(held) if held else "(best-seller)" for held in head["antecedent"].to_list()
        ]
        order = ["basket", "item", "because_of", "score", "count", "confidence", "baseline", "lift"]
        shown = head.with_columns(because_of=pl.Series(reasons, dtype=pl.String))
        shown = shown.select(name for name in [*order, "verdict"] if name in shown.columns)
        return Preview(self.grid(shown, optional=("baseline", "count", "score")), head.height)


class BacktestView(View["Backtest"]):
    """How often each method found the hidden item."""

    noun = "method"
    formats: ClassVar[Formats] = {**STANDARD_FORMATS, "hit_rate": SHARE}

    def summary(self) -> list[str]:
        """Return the rules that were used, the test, then its outcome."""
        rules = f"{format_count(self.result.n_rules, 'rule')} from {self.describe_search()}"
        if "best_sellers" not in self.table["method"].tail(1) or self.table.height < 2:
            return [rules, format_count(self.table.height, self.noun)]
        return [
            rules,
            f"Hid one item in each of {format_count(self.table['n_baskets'][0], 'held-out basket')}"
            f", and offered {format_count(self.result.top, 'item')}",
            f"Hit rate {format_share(self.result.hit_rate)}, "
            f"against {format_share(self.result.best_seller_hit_rate)} for best-sellers",
        ]


def describe_unknown(items: pl.Series) -> tuple[str, ...]:
    """Return a note on the items of a basket that the rules do not know, if there are any."""
    said = (
        f"Ignored {format_count(len(items), 'unknown item')}, in none of the baskets that the "
        f"rules came from: {format_some(items)}."
    )
    return (said,) if len(items) else ()
