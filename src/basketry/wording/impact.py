"""The impact of an item, in words."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import polars as pl

from basketry.messages import COLUMN, FILE, Message, one_of, use
from basketry.wording.results import Preview, View
from basketry.wording.text import (
    Terms,
    format_count,
    format_items,
    format_number,
    format_rules,
    format_share,
)

if TYPE_CHECKING:
    from basketry.model.impact import Impact


NO_CAUSE = "These are associations. They do not show what a promotion or a delisting would do."
NO_CATEGORIES = Message(
    "Without categories, no item that is bought apart can be told to stand in for this one. Give ",
    one_of([use(category=COLUMN), use(catalog=FILE)]),
    ".",
)
_NAMED = 3
_UNCONFIRMED_SHOWN = 3
_Row = dict[str, Any]


class ImpactView(View["Impact"]):
    """The links of one item."""

    noun = "link"

    def sentences(self) -> list[str]:
        """Put the findings into plain words. Only confirmed links are named."""
        rows: dict[str, list[_Row]] = defaultdict(list)
        for row in self.table.rows(named=True):
            if row["verdict"] in ("confirmed", "apart"):
                rows[row["role"]].append(row)
        name = format_items([self.result.item])
        share = format_share(self.result.count / self.result.n_baskets)
        return [
            f"{name} is in {self.terms.count(self.result.count)} ({share}).",
            _describe_drivers(rows["sells_it"], name, self.terms),
            _describe_exposure(rows["it_sells"], self.terms),
            *(
                [_describe_apart(rows["likely_substitute"], rows["bought_apart"])]
                if self.result.has_apart
                else []
            ),
        ]

    def summary(self) -> list[str]:
        """Return the search, the findings, then the number of links."""
        n_confirmed = self.table.filter(verdict="confirmed").height
        tally = f"{n_confirmed:,} confirmed, {self.result.apart.height:,} bought apart"
        total = format_count(self.table.height, self.noun)
        return [self.describe_search(), *self.sentences(), f"{total}: {tally}"]

    def preview(self, limit: int) -> Preview:
        """Return the first rows of each role, taking them in turns until there are `limit`."""
        turn = pl.int_range(pl.len()).over("role")
        is_shown = pl.col("verdict").is_in(["confirmed", "apart"]) | (turn < _UNCONFIRMED_SHOWN)
        order = self.table.with_row_index("row").with_columns(turn=turn, is_shown=is_shown)
        order = order.sort("is_shown", "turn", "row", descending=[True, False, False])
        rows = order.head(limit).sort("row")
        figures = ["count", "expected", "confidence", "baseline", "lift", "excess_value", "verdict"]
        shown = rows.select(
            pl.col("role").cast(pl.String).str.replace("_", " "),
            pl.Series("rule", format_rules(rows), pl.String),
            *dict.fromkeys(name for name in [*figures, self.settings.sort] if name in rows.columns),
        )
        return Preview(
            self.grid(shown, optional=("baseline", "expected", "confidence")), rows.height
        )


def _describe_drivers(rows: list[_Row], name: str, terms: Terms) -> str:
    if not rows:
        return "What sells it: no link is confirmed."
    shares = [
        f"{format_items(row['antecedent'])} ({format_share(row['confidence'])})" for row in rows
    ]
    return (
        f"What sells it: {name} is in {format_share(rows[0]['baseline'])} of all {terms.units}, "
        f"but in more of those with {_some(shares)}."
    )


def _describe_exposure(rows: list[_Row], terms: Terms) -> str:
    if not rows:
        return "What it sells: no link is confirmed, so nothing is shown to be exposed."
    exposed = [
        f"{format_items(row['consequent'])} ({terms.count(round(row['excess']))}, "
        f"{format_share(row['excess'] / row['consequent_count'])} of its own)"
        for row in rows
    ]
    values = [row["excess_value"] for row in rows if row.get("excess_value") is not None]
    which = "In all" if len(values) == len(rows) else "Where prices are known"
    worth = f" {which} that is worth {format_number(sum(values))}." if values else ""
    if terms.is_table:
        return f"What it goes with, as rows beyond chance: {_some(exposed)}."
    return (
        "What it sells, as baskets beyond chance that are exposed if it is delisted: "
        f"{_some(exposed)}.{worth}"
    )


def _describe_apart(substitutes: list[_Row], others: list[_Row]) -> str:
    def names(rows: list[_Row]) -> str:
        return _some([format_items(row["consequent"]) for row in rows])

    said = []
    if substitutes:
        said.append(f"Likely substitutes, bought apart within its category: {names(substitutes)}.")
    if others:
        said.append(f"Bought apart, perhaps just on different shopping trips: {names(others)}.")
    return " ".join(said) or "In its place: nothing is shown to be bought apart from it."


def _some(phrases: list[str]) -> str:
    rest = len(phrases) - _NAMED
    return "; ".join([*phrases[:_NAMED], *([f"and {rest:,} more"] if rest > 0 else [])])
