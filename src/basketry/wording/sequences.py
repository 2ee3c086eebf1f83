"""Sequences, follow-ups and repeat purchases, as sentences and rows."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import polars as pl

from basketry.messages import Message, Part, change, one_of, use
from basketry.wording.columns import SHARE, STANDARD_FORMATS, Format, Formats
from basketry.wording.results import Preview, View, describe_thresholds
from basketry.wording.search import use_count
from basketry.wording.text import (
    format_amount,
    format_count,
    format_items,
    format_number,
    format_share,
)

if TYPE_CHECKING:
    from basketry.model.sequences import (
        FollowUp,
        FollowUps,  # noqa: F401
        OverTime,
        Repeats,  # noqa: F401
        VisitCounts,
    )
    from basketry.model.settings import Settings

Followed = TypeVar("Followed", bound="OverTime")

_MEANINGS = {
    "confirmed": "More customers go on to try it than popularity, heavy shoppers, the calendar "
    "and the stores account for. An association, not a cause.",
    "store": "The customers' stores account for most of it.",
    "unproven": "Too few customers to rule out chance, which is not the same as false.",
    "no_lift": "No more customers go on to try it than their visits predict.",
}

_FORMATS: Formats = {
    **STANDARD_FORMATS,
    "share": SHARE,
    "median_days": Format(format_amount, "#,##0.0"),
}
_REPEATS_NAMED = 3


class OverTimeView(View[Followed]):
    """A result whose counts are of customers."""

    formats: ClassVar[Formats] = _FORMATS

    def describe_search(self) -> str:
        """Say who was followed, and which limits were used."""
        visits, asked = self.result.visits, self.settings
        each = " (one a day)" if visits.unit == "day" else ""
        each = " (one a basket)" if visits.are_baskets else each
        read = (
            f"{format_count(visits.n_customers, 'customer')}, "
            f"{format_count(visits.n_visits, 'visit')}{each}, "
            f"{format_count(self.result.n_items, 'item')}"
        )
        spans = {"gap ≥": asked.min_gap, "gap ≤": asked.max_gap, "within": asked.within}
        limits = [f"{s} {format_count(n, visits.unit)}" for s, n in spans.items() if n is not None]
        return "; ".join([read, *describe_thresholds(asked, visits.n_customers), *limits])

    def remarks(self) -> list[str]:
        """Return the notes, and what was left out."""
        return [*self.result.notes, *describe_left_out(self.result.visits)]

    def in_own_unit(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Head the column of times with the unit that they are in."""
        return rows.rename({"median_days": f"median_{self.result.visits.unit}s"})


class SequencesView(OverTimeView["OverTime"]):
    """Frequent sequences."""

    noun = "sequence"

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        words = [" → ".join(map(format_items, each)) for each in head["sequence"].to_list()]
        grid = self.grid(head.with_columns(sequence=pl.Series(words, dtype=pl.String)))
        return Preview(grid, head.height, "→ leads to a later visit. Counts are of customers.")


class RepeatsView(OverTimeView["Repeats"]):
    """Items that are bought again."""

    noun = "item"

    def summary(self) -> list[str]:
        """Return the search, then the number of items."""
        return [self.describe_search(), f"{format_count(self.table.height, 'item')} bought again"]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        legend = "Of the buyers, eligible came back in time, and count bought the item again."
        return Preview(self.grid(self.in_own_unit(head)), head.height, legend)


class FollowUpsView(OverTimeView["FollowUps"]):
    """Rules about what is bought later."""

    noun = "follow-up"

    def summary(self) -> list[str]:
        """Return the search, then the funnel."""
        return [self.describe_search(), self.describe_verdicts(self.result.funnel)]

    def remarks(self) -> list[str]:
        """Return the notes, why nothing is confirmed, and what is bought again most."""
        funnel, unit = self.result.funnel, self.result.visits.unit
        remarks = super().remarks()
        if not funnel["confirmed"] and funnel["unproven"]:
            customers = format_count(self.result.n_customers, "customer")
            remarks.append(
                f"No follow-up is confirmed: {customers} are too few to tell these from chance, "
                "which does not make them false."
            )
        repeats = [
            f"{format_items([row['item']])} ({row['count']:,} of {row['eligible']:,}, "
            f"after {_format_time(row['median_days'], unit)})"
            for row in self.result.repeats.table.head(_REPEATS_NAMED).iter_rows(named=True)
        ]
        heading = "Bought again, by the buyers who came back in time"
        return [*remarks, f"{heading}: {'; '.join(repeats)}."] if repeats else remarks

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        sides = head.select("antecedent", "consequent").iter_rows()
        words = pl.Series("rule", [format_follow_up(*each) for each in sides], pl.String)
        rows = self.in_own_unit(head.select(words, pl.exclude("^(antecedent|consequent).*$")))
        legend = (
            "Eligible customers bought the left side, had not bought the right side, and came back "
            "in time. The count is of those who then bought it."
        )
        optional = tuple(name for name in ("confidence", "lift") if name != self.settings.sort)
        if head["ordered"].count():
            legend += " Ordered: shown to be commoner than the reverse."
        else:
            rows = rows.drop("ordered")
        return Preview(self.grid(rows, optional), head.height, legend)


def format_follow_up(antecedent: list[Any], consequent: list[Any]) -> str:
    """Write a rule about what is bought later.

    >>> format_follow_up(["tent"], ["stove"])
    'tent ⇒ stove'
    """
    return f"{format_items(antecedent)} ⇒ {format_items(consequent)}"


def describe_follow_up(rule: "FollowUp") -> list[str]:
    """Return two paragraphs: the rule with its verdict, and the evidence."""
    title = format_follow_up(rule.antecedent, rule.consequent)
    return [f"{title}: {rule.verdict}. {_MEANINGS[rule.verdict]}", " ".join(_evidence(rule))]


def _evidence(rule: "FollowUp") -> list[str]:
    """Say who went on to try the consequent, against chance and against the reverse."""
    x, y = format_items(rule.antecedent), format_items(rule.consequent)
    window = format_count(rule.within, rule.unit)
    if rule.confidence is None:
        return [
            f"No customer came back within {window} of first buying {x} and had yet to try {y}."
        ]
    seen = f"Of those, {rule.count:,} ({format_share(rule.confidence)}) tried it then"
    if rule.median_days is not None:
        seen += f", after a median of {_format_time(rule.median_days, rule.unit)}"
    chance = f"The sizes and times of their visits predict {format_amount(rule.expected)}"
    if rule.lift:
        chance += f", so the lift is {format_number(rule.lift)}"
    if rule.store_expected is not None:
        chance += f"; with their stores too, {format_amount(rule.store_expected)}"
    reverse = f"In reverse, {rule.reverse_count:,} tried {x} after {y}"
    if rule.ordered is not None:
        reverse += f", so {x} is {'' if rule.ordered else 'not '}shown to come first more often"
    return [
        f"{format_count(rule.eligible, 'customer')} came back within {window} of first buying {x}, "
        f"and had not bought {y} yet.",
        f"{seen}.",
        f"{chance}.",
        f"{reverse}.",
        *_describe_repeats(x, rule.repeats, rule.unit),
    ]


def _describe_repeats(item: str, repeats: Mapping[str, Any], unit: str) -> list[str]:
    if not repeats["count"]:
        return []
    return [
        f"Of all {repeats['eligible']:,} who came back in that time, {repeats['count']:,} bought "
        f"{item} again, after a median of {_format_time(repeats['median_days'], unit)}."
    ]


def _format_time(time: float, unit: str) -> str:
    return f"{format_amount(time)} {unit}{'' if time == 1 else 's'}"


def describe_left_out(visits: "VisitCounts") -> list[str]:
    """Count what could not be followed."""
    counts = {"row": visits.n_rows_left_out, "basket": visits.n_baskets_left_out}
    left_out = " and ".join(format_count(n, noun) for noun, n in counts.items() if n)
    return [f"Left out for want of a customer or a time: {left_out}."] if left_out else []


def describe_rare_follow_ups(n_rare: int) -> tuple[str, ...]:
    """Say that some rows are under the count that was chosen, if any are."""
    return (f"Also listed: {format_count(n_rare, 'rarer follow-up')}, confirmed.",) * bool(n_rare)


def why_no_sequences(settings: "Settings", commonest: int) -> str:
    """Say why no sequence was found, given the customers of the commonest item."""
    needed = format_count(settings.min_count, "customer")
    if not commonest:
        return "The visits hold no items."
    if settings.threshold_chosen and commonest == settings.min_count - 1 > 1:
        fact = f"Too many sequences have {format_count(commonest, 'customer')} to list them all."
        return Message(fact, Message(" Try ", use(max_size=settings.min_size + 1), "."))
    if commonest < settings.min_count:
        fact = f"No item has {needed}: the commonest has {commonest:,}."
        return Message(fact, Message(" Try ", use_count(settings, commonest), "."))
    ways = [Message("a lower ", each) for each in (use_count(settings), change("min_size"))]
    return Message(f"No sequence of that size has {needed}.", Message(" Try ", one_of(ways), "."))


def why_no_follow_ups(
    settings: "Settings", unit: str, *, any_came_back: bool, any_came_later: bool
) -> str:
    """Say why no rule was found, given whether any visit is within the window, and after it."""
    window = format_count(settings.within or 0, unit)
    ways: list[Part] = [Message("a longer ", change("within"))] if any_came_later else []
    fact = f"No customer came back within {window}."
    if any_came_back:
        among = " of those named" if settings.antecedent or settings.consequent else ""
        customers = format_count(settings.min_count, "customer")
        fact = f"No item{among} was tried by {customers} within {window} of another."
        ways += [Message("a lower ", use_count(settings))] * (settings.min_count > 1)
    return Message(fact, Message(" Try ", one_of(ways), ".")) if ways else fact
