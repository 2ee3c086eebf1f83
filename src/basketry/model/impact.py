"""What goes with one item, and what is bought in its place."""

from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl

from basketry.model.results import Preview, Result
from basketry.options.inputs import Label
from basketry.wording.grid import Grid
from basketry.wording.text import (
    format_count,
    format_items,
    format_number,
    format_rules,
    format_share,
)

SELLS_IT, IT_SELLS, SUBSTITUTE, BOUGHT_APART = ROLES = (
    "sells_it",
    "it_sells",
    "likely_substitute",
    "bought_apart",
)

_NAMED = 3
_UNCONFIRMED_SHOWN = 3
_Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Impact(Result):
    """The rules about one item, each with its `role`, best first within a role."""

    noun: ClassVar[str] = "link"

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
        rows: dict[str, list[_Row]] = {role: [] for role in ROLES}
        for row in self.table.rows(named=True):
            if row["verdict"] in ("confirmed", "apart"):
                rows[row["role"]].append(row)
        name = format_items([self.item])
        share = format_share(self.count / self.n_baskets)
        return [
            f"{name} is in {format_count(self.count, 'basket')} ({share}).",
            _describe_drivers(rows[SELLS_IT], name),
            _describe_exposure(rows[IT_SELLS]),
            *([_describe_apart(rows[SUBSTITUTE], rows[BOUGHT_APART])] if self.has_apart else []),
        ]

    def summary(self) -> list[str]:
        """Return the search, the findings, then the number of links."""
        n_confirmed = self.table.filter(verdict="confirmed").height
        tally = f"{n_confirmed:,} confirmed, {self.apart.height:,} bought apart"
        total = format_count(len(self), self.noun)
        return [self.describe_search(), *self.sentences, f"{total}: {tally}"]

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
        return Preview(Grid.of(shown, optional=("baseline", "expected", "confidence")), rows.height)


def _describe_drivers(rows: list[_Row], name: str) -> str:
    if not rows:
        return "What sells it: no link is confirmed."
    shares = [
        f"{format_items(row['antecedent'])} ({format_share(row['confidence'])})" for row in rows
    ]
    return (
        f"What sells it: {name} is in {format_share(rows[0]['baseline'])} of all baskets, "
        f"but in more of those with {_some(shares)}."
    )


def _describe_exposure(rows: list[_Row]) -> str:
    if not rows:
        return "What it sells: no link is confirmed, so nothing is shown to be exposed."
    exposed = [
        f"{format_items(row['consequent'])} ({format_count(round(row['excess']), 'basket')}, "
        f"{format_share(row['excess'] / row['consequent_count'])} of its own)"
        for row in rows
    ]
    values = [row["excess_value"] for row in rows if row.get("excess_value") is not None]
    which = "In all" if len(values) == len(rows) else "Where prices are known"
    worth = f" {which} that is worth {format_number(sum(values))}." if values else ""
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
