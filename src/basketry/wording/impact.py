"""The impact of an item, in words."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from basketry.messages import COLUMN, FILE, Message, one_of, use
from basketry.options.mining import APART, BELIEVED, VALUE
from basketry.wording.columns import SHARE, STANDARD_FORMATS, Formats
from basketry.wording.money import describe_period, format_money
from basketry.wording.results import Preview, View
from basketry.wording.text import Terms, format_count, format_items, format_rules, format_share
from basketry.wording.verdicts import no_cause, verdict_phrases

if TYPE_CHECKING:
    from basketry.model.impact import Impact
    from basketry.model.provenance import Provenance

#: With fewer buyers, a share can be off by twenty points or more.
FEW_CUSTOMERS = 30


_NO_CATEGORIES = Message(
    "Without categories, nothing says which items could stand in for this one, or tells its own "
    "flavours from the sales that it exposes. Give ",
    one_of([use(category=COLUMN), use(catalog=FILE)]),
    ".",
)
_NO_CUSTOMERS = Message(
    "Without customers, nothing says where its buyers would switch, or how much is at risk. Give ",
    use(customer=COLUMN),
    ".",
)
_NAMED = 3
_UNCONFIRMED_SHOWN = 3
_SHOWN = (*BELIEVED, APART)
#: How the roles are shown for a table of attributes, where nothing is bought or sold.
_TABLE_ROLES = {
    "exposes": "it points to",
    "it sells": "it points to",
    "sells it": "points to it",
    "bought apart": "seldom together",
}
_Row = dict[str, Any]


def describe_limits(provenance: "Provenance", n_customers: int | None) -> list[str]:
    """Say what these baskets cannot tell about an item."""
    caveat = no_cause(Terms(provenance.audit.is_table))
    if provenance.audit.is_table:
        return [caveat]
    lacking = {_NO_CUSTOMERS: n_customers is None, _NO_CATEGORIES: provenance.categories is None}
    return [*(note for note, applies in lacking.items() if applies), caveat]


class ImpactView(View["Impact"]):
    """The sales and the links of one item."""

    noun = "link"
    formats: ClassVar[Formats] = {**STANDARD_FORMATS, "share": SHARE}

    def sentences(self) -> list[str]:
        """Put the findings into plain words. Only confirmed and likely links are named."""
        rows: dict[str, list[_Row]] = defaultdict(list)
        for row in self.table.filter(pl.col("verdict").is_in(_SHOWN)).rows(named=True):
            rows["exposed" if row["exposed"] else row["role"]].append(row)
        name = format_items([self.result.item])
        said = [
            self._describe_sales(name),
            *self._describe_switching(),
            self._describe_exposure(rows["exposed"]),
            _describe_siblings(rows["it_sells"]),
            _describe_drivers(rows["sells_it"], name, self.terms),
            _describe_apart(rows["likely_substitute"], rows["bought_apart"], self.terms),
        ]
        return [sentence for sentence in said if sentence]

    def summary(self) -> list[str]:
        """Return the findings, then the search and the number of links."""
        counts = {verdict: self.table.filter(verdict=verdict).height for verdict in _SHOWN}
        kinds = [f"{counts['confirmed']:,} confirmed", f"{counts['likely']:,} likely"]
        kinds.append(f"{counts[APART]:,} {verdict_phrases(self.terms)[APART]}")
        kinds += [f"{n:,} to switch to" for n in [self.result.switches.height] if n]
        total = format_count(self.table.height, self.noun)
        return [*self.sentences(), self.describe_search(), f"{total}: {', '.join(kinds)}"]

    def preview(self, limit: int) -> Preview:
        """Return the first rows of each role, taking them in turns until there are `limit`."""
        role = pl.col("role").cast(pl.String).str.replace("_", " ")
        table = self.table.with_row_index("row").with_columns(
            role=pl.when("exposed").then(pl.lit("exposes")).otherwise(role)
        )
        turn = pl.int_range(pl.len()).over("role")
        is_shown = pl.col("verdict").is_in(_SHOWN).fill_null(True) | (turn < _UNCONFIRMED_SHOWN)
        order = table.with_columns(turn=turn, is_shown=is_shown)
        order = order.sort("is_shown", "turn", "row", descending=[True, False, False])
        place = pl.col("role").replace_strict({"switches to": 0, "exposes": 1}, default=2)
        rows = order.head(limit).sort(place, "row")
        figures = ["share", "customers", "count", "excess", "confidence", "lift", VALUE, "verdict"]
        known = {column.name for column in rows if column.count()}
        shown = rows.select(
            pl.col("role").replace(_TABLE_ROLES) if self.terms.is_table else "role",
            pl.Series("rule", format_rules(rows), pl.String),
            *dict.fromkeys(name for name in [*figures, self.settings.sort] if name in known),
        )
        return Preview(self.grid(shown, optional=("confidence", "lift", "count")), rows.height)

    def _describe_sales(self, name: str) -> str:
        own = self.result
        share = format_share(own.count / own.n_baskets)
        said = f"{name} is in {self.terms.count(own.count)} ({share})"
        if own.customers:
            said += f", bought by {format_count(own.customers, 'customer')}"
            if own.anonymous:
                said += f" ({self.terms.count(own.anonymous)} had no known customer)"
        if own.revenue is not None:
            said += f", and took {format_money(own.revenue)} "
            said += describe_period(own.period, own.n_baskets)
        return f"{said}."

    def _describe_switching(self) -> list[str]:
        own = self.result
        if own.at_risk is None or not own.customers:
            if own.customers is None or own.provenance.categories is None:
                return []
            lacking = "none of its buyers is known"
            if own.customers:
                lacking = "it has no category, or is one itself"
            return [f"Where its buyers would switch cannot be told, because {lacking}."]
        switches = [
            f"{format_items([item])} ({format_share(share)}, {format_count(n, 'customer')})"
            for item, share, n in own.switches.rows()
        ]
        at_risk = f"At risk: {format_share(own.at_risk)} of its baskets"
        if own.revenue is not None:
            at_risk += f", or about {format_money(own.at_risk * own.revenue)}"
        at_risk += ", whose buyers take nothing else in its category on other trips."
        if own.customers < FEW_CUSTOMERS:
            few = format_count(own.customers, "customer")
            at_risk += f" These shares rest on only {few}, so take them as a rough guide."
        if own.anonymous:
            at_risk += " The shares are of the baskets with a known customer."
        where = (
            f"Where its buyers would switch, by what they take on other trips: {_some(switches)}."
        )
        return [where, at_risk] if switches else [at_risk]

    def _describe_exposure(self, rows: list[_Row]) -> str:
        own = self.result
        where = "" if own.provenance.categories is None else " in other categories"
        if not own.n_exposed and self.terms.is_table:
            return "What it points to: no link is confirmed."
        if not own.n_exposed:
            return f"What it sells{where}: no link is confirmed, so nothing is shown to be exposed."
        exposed = [
            f"{format_items(row['consequent'])} ({_if_likely(row)}"
            f"{self.terms.count(round(row['excess']))}, "
            f"{format_share(row['excess'] / row['consequent_count'])} "
            f"of that item's {self.terms.units})"
            for row in rows
        ]
        listed = _some(exposed, own.n_exposed)
        if self.terms.is_table:
            return f"What it points to, as rows beyond chance: {listed}."
        said = f"What it sells{where}, as baskets beyond chance that a delisting exposes: {listed}."
        if own.exposed_value is None:
            return said
        is_whole = all(row[VALUE] is not None for row in rows)
        which = "In all" if is_whole else "Where prices are known"
        return f"{said} {which} that is worth {format_money(own.exposed_value)}."


def _describe_siblings(rows: list[_Row]) -> str:
    kin = [row for row in rows if row.get("antecedent_category") == row.get("consequent_category")]
    said = "Bought with it within its own category, and not counted as exposed"
    return f"{said}: {_names(kin)}." if kin else ""


def _describe_drivers(rows: list[_Row], name: str, terms: Terms) -> str:
    heading = "What points to it" if terms.is_table else "What sells it"
    if not rows:
        return f"{heading}: no link is confirmed."
    shares = [
        f"{format_items(row['antecedent'])} ({_if_likely(row)}{format_share(row['confidence'])})"
        for row in rows
    ]
    return (
        f"{heading}: {name} is in {format_share(rows[0]['baseline'])} of all {terms.units}, "
        f"but in more of those with {_some(shares)}."
    )


def _describe_apart(substitutes: list[_Row], others: list[_Row], terms: Terms) -> str:
    if terms.is_table:
        return f"Seldom in one row with it: {_names(others)}." if others else ""
    said = []
    if substitutes:
        said.append(f"Likely substitutes, bought apart within its category: {_names(substitutes)}.")
    if others:
        said.append(f"Bought apart, perhaps just on different shopping trips: {_names(others)}.")
    return " ".join(said)


def _if_likely(row: _Row) -> str:
    return "likely: " if row["verdict"] == "likely" else ""


def _names(rows: list[_Row]) -> str:
    return _some([format_items(row["consequent"]) for row in rows])


def _some(phrases: list[str], n_in_all: int = 0) -> str:
    named = phrases[:_NAMED]
    rest = max(n_in_all, len(phrases)) - len(named)
    if not named:
        return format_count(rest, "item")
    return "; ".join([*named, *([f"and {rest:,} more"] if rest else [])])
