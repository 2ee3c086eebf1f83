"""Rules, group by group."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl

from basketry.model.results import Result
from basketry.wording.comparison import ComparisonView, GroupCountsView
from basketry.wording.results import View

#: The first three are Simpson's paradox.
FINDINGS = ("reverses", "vanishes", "weakens", "differs", "no_difference")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupCounts(Result):
    """One row for each rule in each group."""

    view_class: ClassVar[type[View[Any]]] = GroupCountsView


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """One row for each rule, with the tests across groups and a `finding`."""

    view_class: ClassVar[type[View[Any]]] = ComparisonView

    #: What the groups are of, such as "store" or "weekday of Date".
    by: str
    #: The number of baskets in each group.
    groups: Mapping[str, int]
    #: How many rules were compared, which the tests are corrected for.
    n_compared: int
    #: Gives the table of `per_group` for a table of rules.
    count_by_group: Callable[[pl.DataFrame], pl.DataFrame] = field(compare=False)

    def per_group(self) -> GroupCounts:
        """Return the counts and the lift of each of these rules in each group, one a row."""
        return GroupCounts(
            table=self.count_by_group(self.table),
            settings=self.settings,
            provenance=self.provenance,
        )
