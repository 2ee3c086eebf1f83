"""Rules, group by group."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import polars as pl

from basketry.model.folding import fold_mirrors
from basketry.model.results import Preview, Result
from basketry.wording.grid import Grid
from basketry.wording.text import escape_controls, format_count, format_rules, format_tally

#: Each finding, as it follows a number of rules. The first three are Simpson's paradox.
_PHRASES = {
    "reverses": "reversed within groups",
    "vanishes": "gone within groups",
    "weakens": "much weaker within groups",
    "differs": "different between groups",
    "no_difference": "with no difference shown",
}
FINDINGS = tuple(_PHRASES)
#: Up to this many groups get columns of their own.
WIDE_GROUPS = 12

_LEGEND = "mh lift is the Mantel-Haenszel lift, within groups. "
_OWN_LIFTS = "Under the name of a group is its own lift."
_STANDOUT = "standout is the group most unlike the rest."
_PARADOX = (
    "A rule that reverses, vanishes or weakens is Simpson's paradox: most of its link comes from "
    "which groups its items sell in, and not from sharing baskets."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupCounts(Result):
    """One row for each rule in each group."""

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        figures = ["group", "n_baskets", "count", "expected", "confidence", "baseline", "lift"]
        shown = head.select(pl.Series("rule", format_rules(head), pl.String), *figures)
        return Preview(Grid.of(shown, optional=("baseline", "expected")), head.height)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """One row for each rule, with the tests across groups and a `finding`."""

    noun: ClassVar[str] = "rule"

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
            n_baskets=self.n_baskets,
            n_items=self.n_items,
            settings=self.settings,
            paths=self.paths,
            audit=self.audit,
        )

    def summary(self) -> list[str]:
        """Return the search, the groups, then the findings."""
        sizes = [f"{name} ({size:,})" for name, size in self.groups.items()]
        if len(sizes) > WIDE_GROUPS:
            sizes = [f"from {min(self.groups.values()):,} to {max(self.groups.values()):,} baskets"]
        groups = f"{format_count(len(self.groups), 'group')} by {self.by}: {', '.join(sizes)}"
        kept = f" (of {self.n_compared:,} compared)" if len(self) < self.n_compared else ""
        findings = format_tally(self.table["finding"], self.noun, _PHRASES) + kept
        return [self.describe_search(), escape_controls(groups), findings]

    def remarks(self) -> list[str]:
        """Return the notes, and what the paradox is if a rule shows it."""
        differs = self.table["differs"].filter(self.table["simpson"])
        remarks = [_PARADOX] if len(differs) else []
        if differs.any():
            remarks.append(
                f"For {format_count(int(differs.sum()), self.noun)} of that kind the groups also "
                "differ, so the link may still hold in one of them."
            )
        return [*remarks, *self.notes]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rules, with the lift of each group or of the one most unlike."""
        rows = fold_mirrors(self.table, limit)
        # The space keeps a group from taking the name of another column.
        lifts = {f"lift: {name}": f" {name}" for name in self.groups}
        is_wide = lifts.keys() <= set(rows.columns)
        by_group = lifts if is_wide else ["standout", "standout_count", "standout_lift"]
        shown = rows.select("rule", "count", "lift", "mh_lift", *by_group, "finding", "verdict")
        grid = Grid.of(shown.rename(lifts, strict=False), optional=("verdict", "standout_count"))
        legend = _LEGEND + (_OWN_LIFTS if is_wide else _STANDOUT)
        return Preview(grid, rows.height + rows["reverse"].count(), legend)
