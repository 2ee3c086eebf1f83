"""Results that follow each customer through time."""

from dataclasses import dataclass
from typing import Any, ClassVar

from basketry.model.results import Judged, Result
from basketry.options.inputs import Label
from basketry.wording.results import View
from basketry.wording.sequences import FollowUpsView, RepeatsView, SequencesView


@dataclass(frozen=True, kw_only=True)
class VisitCounts:
    """How some baskets were made into each customer's visits."""

    n_customers: int
    n_visits: int
    #: The baskets, and the input rows that are in none, whose customer or time is not known.
    n_baskets_left_out: int
    n_rows_left_out: int
    #: Whether each basket is a visit. If not, a customer's baskets of one day or step are.
    are_baskets: bool
    #: What time is counted in: "day" or "step".
    unit: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OverTime(Result):
    """A result whose counts are of customers."""

    visits: VisitCounts

    @property
    def n_customers(self) -> int:
        """The number of customers who were followed."""
        return self.visits.n_customers


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sequences(OverTime):
    """Frequent sequences: `sequence`, a list of itemsets; `count` and `support`."""

    view_class: ClassVar[type[View[Any]]] = SequencesView


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Repeats(OverTime):
    """Items that are bought again, with how many customers do so and how soon."""

    view_class: ClassVar[type[View[Any]]] = RepeatsView


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FollowUps(OverTime, Judged):
    """Rules that say what customers try after their first purchase of an item, one a row."""

    view_class: ClassVar[type[View[Any]]] = FollowUpsView

    #: How many customers come back for the same item, and how soon.
    repeats: Repeats


@dataclass(frozen=True, kw_only=True)
class FollowUp:
    """One rule about what is bought later, with the columns of `FollowUps`. 0/0 is None."""

    antecedent: list[Label]
    consequent: list[Label]
    eligible: int
    count: int
    confidence: float | None
    expected: float
    lift: float | None
    reverse_count: int
    #: Whether it is shown to be commoner than its reverse. None unless it is confirmed.
    ordered: bool | None
    median_days: float | None
    verdict: str
    within: int
    #: What `within` and `median_days` are counted in: "day" or "step".
    unit: str
    #: The count that is expected once stores are allowed for too, if there are stores.
    store_expected: float | None
    #: The antecedent's row of `Repeats`.
    repeats: dict[str, Any]
