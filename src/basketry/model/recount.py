"""Rules, counted again on other baskets."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from basketry.model.results import Preview, Result
from basketry.wording.grid import Grid
from basketry.wording.text import format_count, format_rules, format_tally

#: Each outcome, as it follows a number of rules.
_PHRASES = {
    "held": "held",
    "weaker": "weaker",
    "failed": "failed",
    "unclear": "unclear for want of baskets",
    "absent": "with an absent item",
    "had_no_lift": "had no lift",
}
OUTCOMES = tuple(_PHRASES)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recount(Result):
    """The rules in their old order, with their new columns, their `old_` ones and an `outcome`."""

    noun: ClassVar[str] = "rule"

    #: The number of baskets that the rules were found in.
    n_old_baskets: int

    def summary(self) -> list[str]:
        """Return the numbers of baskets, then the outcomes of the confirmed rules and of all."""
        lines = [
            f"Counted on {format_count(self.n_baskets, 'basket')}; "
            f"found in {format_count(self.n_old_baskets, 'basket')}",
            format_tally(self.table["outcome"], "rule", _PHRASES),
        ]
        if "old_verdict" in self.table.columns:
            confirmed = self.table.filter(old_verdict="confirmed")["outcome"]
            if 0 < len(confirmed) < len(self):
                lines.append(format_tally(confirmed, "confirmed rule", _PHRASES))
        return lines

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rules, each old figure beside the new."""
        head = self.table.head(limit)
        figures = ["old_count", "count", "old_confidence", "confidence", "old_lift", "lift"]
        shown = head.select(pl.Series("rule", format_rules(head), pl.String), *figures, "outcome")
        return Preview(Grid.of(shown, optional=("old_confidence", "confidence")), head.height)
