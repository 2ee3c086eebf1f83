"""The options of the questions that build on mining."""

from datetime import date
from typing import Any, ClassVar, Literal

from basketry.errors import BasketryError
from basketry.messages import Message, mention, omit
from basketry.options.checks import as_tuple, column_name, item_name, not_negative
from basketry.options.declaring import Options, Several, option
from basketry.options.inputs import BasketsLike, Label, RulesLike
from basketry.options.mining import (
    Across,
    Limits,
    Ranking,
    Risk,
    RuleOptions,
    Sides,
    Strength,
    Threshold,
)
from basketry.options.reading import DateOrder, ReadOptions
from basketry.options.running import RunOptions

Period = Literal["hour", "day", "weekday", "week", "month", "month_of_year", "quarter", "year"]


class ExplainOptions(RunOptions, Risk):
    """The options of `explain`."""

    topic: ClassVar[str] = "Rule"

    antecedent: Several[Label] = option(
        "The items on the left side. A basket must hold all of them.",
        check=item_name,
        flags=("--if",),
        kw_only=False,
    )
    consequent: Several[Label] = option(
        "The items on the right side.", check=item_name, flags=("--then",), kw_only=False
    )
    within: int | None = option(
        "Also count who tries the right side within this many days of first buying the left.",
        default=None,
        metavar="DAYS",
    )


def _one_item(name: str, value: Any) -> Label:
    if len(items := as_tuple(value)) != 1:
        raise BasketryError(f"impact is of one item, got {len(items)}.", "Ask about each in turn.")
    return item_name(name, items[0])


class ImpactOptions(RunOptions, Ranking, Risk, Threshold):
    """The options of `impact`."""

    topic: ClassVar[str] = "Search"

    of: Label = option(
        "The item to ask about.", check=_one_item, metavar="ITEM", repeats=True, kw_only=False
    )
    max_antecedent: int | None = RuleOptions.like("max_antecedent", default=2)
    top: int | None = option("Keep at most this many rows for each role.", default=None)


class Grouping(Options):
    """How baskets are sorted into groups."""

    topic: ClassVar[str] = "Groups"

    by: str = option(
        "The column whose values form the groups, or a period of the dates, such as `weekday`.",
        check=column_name,
        kw_only=False,
    )
    period: Period | None = option(
        "For a column of dates, the period that forms each group.", default=None
    )
    split: str | date | None = option(
        "For a column of dates, compare the baskets before this day with those on or after it.",
        default=None,
        metavar="DATE",
    )
    date_order: DateOrder | None = ReadOptions.like("date_order")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.period is not None and self.split is not None:
            fact = Message("Give ", mention("period"), " or ", mention("split"), ", not both.")
            raise BasketryError(fact, "Leave out ", omit("period"), " or ", omit("split"), ".")


def _difference(name: str, value: Any) -> float:
    return not_negative(name, value, "At 0.5, one lift must be 1.5 times the other.")


class CompareOptions(RunOptions, Across, Strength, Sides, Limits, Grouping):
    """The options of `compare`."""

    topic: ClassVar[str] = "Rules"

    rules: RulesLike | None = option(
        "Rules or pairs to compare, in place of a search.", default=None, metavar="FILE"
    )
    min_difference: float = option(
        "Count two lifts as different only if one is this much above the other: 0.25 is 25%.",
        default=0,
        check=_difference,
        metavar="FRACTION",
    )


class RecountOptions(RunOptions, Risk):
    """The options of `recount`."""

    baskets: BasketsLike = option(
        "The baskets in which to count the rules.", flags=(), kw_only=False
    )
