"""The options that say what to search for."""

import math
from typing import Any, ClassVar, Literal, get_args

from basketry.errors import BasketryError
from basketry.measures.catalogue import MeasureName, find_measure
from basketry.messages import OMITTED, Message, mention, omit, one_of, use
from basketry.options.checks import (
    check_order,
    choice,
    fold_choice,
    item_name,
    not_negative,
    number,
    proper_fraction,
    refusal,
    whole_number,
)
from basketry.options.declaring import Options, Several, option
from basketry.options.inputs import Label
from basketry.options.running import RunOptions

Algorithm = Literal["auto", "eclat", "fpgrowth", "apriori", "brute"]
Kind = Literal["all", "closed", "maximal", "generators"]
#: Strongest first. A table's `verdict` column is an Enum of these.
Verdict = Literal[
    "confirmed", "likely", "season", "store", "few_customers", "basket_size", "redundant",
    "unproven", "no_lift",
]  # fmt: skip
RuleSort = Literal["evidence", "adjusted_lift", "value", "excess_value"] | MeasureName
#: The columns of pairs that depend on which item is `a`.
DirectedSort = Literal["confidence_ab", "confidence_ba"]

VERDICTS: tuple[str, ...] = get_args(Verdict)
#: The verdicts of the rules that are worth believing.
BELIEVED: tuple[Verdict, ...] = ("confirmed", "likely")
#: The verdict of a pair that is bought together less than chance.
APART = "apart"
#: The column that `sort="value"` ranks by.
VALUE = "excess_value"
#: The share of a rule's revenue that one basket paid.
LARGEST_SHARE = "largest_share"
MONEY_COLUMNS = (VALUE, "revenue", LARGEST_SHARE)
MAX_RESULTS = 50_000_000


def _support(name: str, value: Any) -> float:
    support = number(name, value)
    if 0 < support <= 1:
        return support
    hint = Message(
        "It is a fraction of the baskets. A number of them is ", mention("min_count"), "."
    )
    if 1 < support < math.inf:
        count = use(min_count=math.ceil(support), min_support=OMITTED)
        as_count = Message(f"{support:g} baskets use ", count, ".")
        as_percent = _percent(name, support)
        hint = Message(as_percent, "; for " if as_percent else "For ", as_count)
    raise refusal(name, "above 0 and at most 1", value, hint)


def _percent(name: str, value: float) -> Message:
    if not 1 < value <= 100:
        return Message()
    return Message(f"For {value:g}% use ", use(**{name: float(f"{value / 100:g}")}))


def _count(name: str, value: Any) -> int:
    if isinstance(value, float) and 0 < value < 1:
        hint = "For a fraction of the baskets use ", use(min_support=value, min_count=OMITTED), "."
        raise refusal(name, "a whole number of baskets", value, *hint)
    return whole_number(name, value)


def _confidence(name: str, value: Any) -> float:
    if 0 <= (confidence := number(name, value)) <= 1:
        return confidence
    hint = _percent(name, confidence)
    raise refusal(name, "from 0 to 1", value, hint, hint and ".")


def _lift(name: str, value: Any) -> float:
    return not_negative(name, value, "A lift of 1 means no link at all.")


def _alpha(name: str, value: Any) -> float:
    hint = "It is the accepted risk of confirming any false rule. For 5% use "
    return proper_fraction(name, value, hint, use(alpha=0.05), ".")


def _rule_size(name: str, value: Any) -> int:
    if value == 1:
        raise refusal(name, "2 or more, since it counts both sides of a rule", value)
    return whole_number(name, value)


def _measure(name: str, value: Any) -> str:
    return find_measure(value).name


def _rule_sort(name: str, value: Any) -> str | None:
    own = {"none": None, "evidence": "evidence", "adjustedlift": "adjusted_lift"}
    own |= dict.fromkeys(("value", "money", "excessvalue"), VALUE)
    return own[key] if (key := fold_choice(value)) in own else _measure(name, value)


def _pair_sort(name: str, value: Any) -> str | None:
    return str(value) if value in get_args(DirectedSort) else _rule_sort(name, value)


def _itemset_sort(name: str, value: Any) -> str | None:
    sort = choice(name, value, ("count", "support", "size", "none"))
    return None if sort == "none" else sort


class Threshold(Options):
    """How common a set of items must be."""

    topic: ClassVar[str] = "Search"

    min_support: float | None = option(
        "The minimum support, as a share of baskets: 0.01 is 1%. Default: chosen from the data.",
        default=None,
        check=_support,
        metavar="FRACTION",
    )
    min_count: int | None = option(
        "The minimum number of baskets, in place of a share.", default=None, check=_count
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_support is not None and self.min_count is not None:
            both = mention(min_support=self.min_support), " and ", mention(min_count=self.min_count)
            raise BasketryError(
                Message("Give one threshold, got ", *both, "."),
                "The first is a fraction of the baskets and the second is a number of baskets.",
            )

    @property
    def has_threshold(self) -> bool:
        """Whether one was given, so that none has to be chosen."""
        return self.min_support is not None or self.min_count is not None


class Limits(Threshold):
    """How many results there may be."""

    top: int | None = option("Keep at most this many rows.", default=None)
    max_results: int = option(
        "Stop with an error if the search finds more results than this.", default=MAX_RESULTS
    )


class Sizes(Options):
    """How many items a result may hold."""

    topic: ClassVar[str] = "Search"

    min_size: int = option("The minimum number of items in an itemset.", default=1)
    max_size: int | None = option("The maximum number of items in an itemset.", default=None)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_order(min_size=self.min_size, max_size=self.max_size)


class SearchOptions(Sizes, RunOptions, Limits):
    """What itemsets and rules share."""

    topic: ClassVar[str] = "Search"

    algorithm: Algorithm = option("The search algorithm. All give the same result.", default="auto")


class ItemsetOptions(SearchOptions):
    """The options of `mine_itemsets`."""

    kind: Kind = option("Which frequent itemsets to keep.", default="all")
    sort: Literal["count", "support", "size"] | None = option(
        "What to sort by. `none` keeps the order of the search.",
        default="count",
        check=_itemset_sort,
    )


class Risk(Options):
    """How strict a verdict is."""

    topic: ClassVar[str] = "Evidence"

    alpha: float = option(
        "The accepted risk of confirming any false rule.",
        default=0.05,
        check=_alpha,
        metavar="FRACTION",
    )


class Strength(Risk):
    """How good a rule or a pair must be."""

    min_confidence: float = option(
        "The minimum confidence: 0.5 is 50%.", default=0, check=_confidence, metavar="FRACTION"
    )
    min_lift: float | None = option("The minimum lift.", default=None, check=_lift)
    verdict: Several[Verdict] = option("Keep only the rules with these verdicts.", default=())


class Ranking(Options):
    """The order of rules."""

    topic: ClassVar[str] = "Evidence"

    sort: RuleSort | None = option(
        "What to sort by: `evidence`, `adjusted_lift`, `value` (which needs revenue or prices) or "
        "any measure. `none` keeps the order of the search.",
        default="evidence",
        check=_rule_sort,
    )


class Across(Options):
    """Which links are too obvious to keep."""

    topic: ClassVar[str] = "Rules"

    across: Literal["category"] | None = option(
        "`category` keeps only the links between different categories.", default=None
    )


class Scoring(Ranking, Across, Strength):
    """Which rules or pairs are kept, what they show and how they are ranked."""

    evidence: bool = option("Give each rule a verdict.", default=True)
    measures: Several[MeasureName] = option(
        "Measures to add as columns, such as `conviction` or `jaccard`.", default=(), check=_measure
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.evidence and (self.verdict or self.sort == "adjusted_lift"):
            lacking = "verdict to filter by" if self.verdict else "adjusted lift to sort by"
            fact = Message(f"Rules have no {lacking} with ", mention(evidence=False), ".")
            raise BasketryError(fact, "Leave out ", omit("evidence"), ".")

    @property
    def purpose(self) -> Literal["evidence", "items"]:
        """What the baskets are read for. Without verdicts, customers and dates are not needed."""
        return "evidence" if self.evidence else "items"


class Sides(Options):
    """Which items a rule must hold, and how many."""

    topic: ClassVar[str] = "Rules"

    antecedent: Several[Label] = option(
        "The left side must hold one of these items. `*` matches any text.",
        default=(),
        check=item_name,
        flags=("--if",),
    )
    consequent: Several[Label] = option(
        "The right side must hold one of these items. `*` matches any text.",
        default=(),
        check=item_name,
        flags=("--then",),
    )
    max_size: int | None = option(
        "The maximum number of items on both sides together.", default=None, check=_rule_size
    )


class RuleOptions(Scoring, Sides, SearchOptions):
    """The options of `mine_rules`."""

    topic: ClassVar[str] = "Rules"

    min_size: int = option("The minimum number of items on both sides together.", default=2)
    max_antecedent: int | None = option(
        "The maximum number of items on the left side.", default=None
    )
    max_consequent: int | None = option(
        "The maximum number of items on the right side. `none` means no limit.", default=1
    )


class PairOptions(Scoring, RunOptions, Limits):
    """The options of `mine_pairs`."""

    topic: ClassVar[str] = "Evidence"

    verdict: Several[Verdict | Literal["apart"]] = Scoring.like("verdict")  # type: ignore[assignment]
    sort: RuleSort | DirectedSort | None = Scoring.like("sort", check=_pair_sort)  # type: ignore[assignment]
    apart: bool = option(
        "Find the pairs that occur together less often than chance predicts, or never. "
        "The minimum support or count then applies to each item, not to the pair.",
        default=False,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        unfit = self.given().keys() & {"min_confidence", "min_lift", "evidence"}
        unfit |= {"verdict"} if set(self.verdict) - {APART} else set()
        if self.seeks_apart and unfit:
            raise BasketryError(
                Message(
                    mention(apart=True),
                    " picks its own pairs, so it takes no ",
                    one_of(map(mention, sorted(unfit))),
                    ".",
                ),
                *("Leave out ", omit(*sorted(unfit)), ". For more or fewer pairs, change "),
                *(mention("alpha"), " or ", mention("top"), "."),
            )

    @property
    def seeks_apart(self) -> bool:
        """Whether the pairs bought apart were asked for, by `apart` or by `verdict`."""
        return self.apart or APART in self.verdict
