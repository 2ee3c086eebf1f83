"""Themes, in words."""

from typing import TYPE_CHECKING, ClassVar

import polars as pl

from basketry.wording.columns import LABEL, MONEY, STANDARD_FORMATS, Formats
from basketry.wording.money import describe_period
from basketry.wording.results import Preview, View
from basketry.wording.text import format_count, format_some

if TYPE_CHECKING:
    from basketry.model.baskets import Baskets
    from basketry.model.themes import Themes

_LEADING = 4


def describe_themes(baskets: "Baskets", *, is_empty: bool) -> tuple[str, ...]:
    """Return the notes on the themes of these baskets."""
    if is_empty:
        return ("No pair is confirmed, so there is no theme.",)
    if baskets.amounts is None:
        return ()
    covered = describe_period(baskets.period, len(baskets))
    return (f"Revenue is all that was paid for a theme's items {covered}.",)


class ThemesView(View["Themes"]):
    """A line for each theme."""

    noun = "item"
    formats: ClassVar[Formats] = {**STANDARD_FORMATS, "theme": LABEL, "theme_revenue": MONEY}

    def summary(self) -> list[str]:
        """Return what was read, then what the themes are made of."""
        found = (
            f"{format_count(self._n_themes, 'theme')} of {format_count(self.table.height, 'item')}"
        )
        across = " across categories" if self.settings.across else ""
        return [
            self.describe_size(),
            f"{found}, from {format_count(self.result.n_pairs, 'confirmed pair')}{across}",
        ]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` themes, each with its leading items."""
        head = self.result.groups.head(limit)
        leading = [format_some(items, _LEADING) for items in head["items"]]
        rows = head.with_columns(items=pl.Series(leading, dtype=pl.String))
        units = self.terms.units
        legend = (
            f"The column '{units}' counts the {units} with any of a theme's items. "
            "The column 'together' counts those with two or more."
        )
        return Preview(self.grid(rows.rename({"baskets": units})), head.height, legend)

    def describe_cut(self, preview: Preview) -> str:
        """Say how many of the themes `preview` holds, or nothing if it holds all."""
        is_whole = preview.n_rows == self._n_themes
        return "" if is_whole else f"Showing {preview.n_rows:,} of {self._n_themes:,} themes."

    @property
    def _n_themes(self) -> int:
        return self.table["theme"].n_unique()
