"""The options of the searches that follow each customer through time."""

from typing import ClassVar, Literal

from basketry.options.checks import check_order, zero_or_more
from basketry.options.declaring import Several, option
from basketry.options.inputs import Label
from basketry.options.mining import (
    Across,
    ItemsetOptions,
    Limits,
    Sides,
    Sizes,
    Strength,
    Threshold,
)
from basketry.options.running import RunOptions


class CustomerLimits(RunOptions, Limits):
    """A threshold that is counted in customers."""

    topic: ClassVar[str] = "Search"

    min_support: float | None = Threshold.like(
        "min_support",
        text="The minimum share of customers: 0.01 is 1%. Default: chosen from the data.",
    )
    min_count: int | None = Threshold.like(
        "min_count", text="The minimum number of customers, in place of a share."
    )


class SequenceOptions(Sizes, CustomerLimits):
    """The options of `mine_sequences`."""

    topic: ClassVar[str] = "Search"

    min_size: int = option(
        "The minimum number of items in a sequence, over all its visits.", default=1
    )
    max_size: int | None = option("The maximum number of items in a sequence.", default=None)
    min_gap: int | None = option(
        "The minimum number of days, or steps, between consecutive visits of a sequence.",
        default=None,
        check=zero_or_more,
        metavar="DAYS",
    )
    max_gap: int | None = option(
        "The maximum number of days, or steps, between consecutive visits of a sequence.",
        default=None,
        check=zero_or_more,
        metavar="DAYS",
    )
    sort: Literal["count", "support", "size"] | None = ItemsetOptions.like("sort")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_order(min_gap=self.min_gap, max_gap=self.max_gap)


class LaterOptions(Across, Strength, CustomerLimits):
    """The options of `mine_later`."""

    topic: ClassVar[str] = "Rules"

    within: int = option(
        "How many days, or steps, to follow a customer after their first purchase of an item.",
        default=30,
        metavar="DAYS",
    )
    antecedent: Several[Label] = Sides.like(
        "antecedent", text="The item bought first must be one of these. `*` matches any text."
    )
    consequent: Several[Label] = Sides.like(
        "consequent", text="The item tried later must be one of these. `*` matches any text."
    )
    sort: Literal["evidence", "count", "confidence", "lift"] = option(
        "What to sort by.", default="evidence"
    )
