"""Rules that were counted again, in groups or on other baskets, in words."""

from typing import TYPE_CHECKING, ClassVar

import polars as pl

from basketry.wording.columns import P_VALUE, SHARE, STANDARD_FORMATS, Formats
from basketry.wording.results import Preview, View, fold_mirrors
from basketry.wording.text import (
    Terms,
    escape_controls,
    format_count,
    format_rules,
    format_some,
    format_tally,
)

if TYPE_CHECKING:
    from basketry.model.comparison import Comparison
    from basketry.model.recount import Recount
    from basketry.model.results import Result


#: The words for each finding after a number, as in "3 gone within groups".
_FINDINGS = {
    "reverses": "reversed within groups",
    "vanishes": "gone within groups",
    "weakens": "much weaker within groups",
    "differs": "different between groups",
    "no_difference": "with no difference shown",
}
#: Up to this many groups get columns of their own.
WIDE_GROUPS = 12

_LEGEND = "mh lift is the Mantel-Haenszel lift, within groups. "
_OWN_LIFTS = "Under the name of a group is its own lift."
_STANDOUT = "standout is the group most unlike the rest."
_PARADOX = (
    "A rule that reverses, vanishes or weakens is Simpson's paradox: most of its link comes from "
    "which groups its items sell in, and not from sharing baskets."
)
#: The words for each outcome after a number.
_OUTCOMES = {
    "held": "held",
    "weaker": "weaker",
    "failed": "failed",
    "unclear": "unclear for want of evidence",
    "absent": "with an absent item",
    "had_no_lift": "had no lift",
}


class GroupCountsView(View["Result"]):
    """Each rule in each group."""

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        figures = ["group", "n_baskets", "count", "expected", "confidence", "baseline", "lift"]
        shown = head.select(pl.Series("rule", format_rules(head), pl.String), *figures)
        return Preview(self.grid(shown, optional=("baseline", "expected")), head.height)


class ComparisonView(View["Comparison"]):
    """Rules with the tests across groups."""

    noun = "rule"
    formats: ClassVar[Formats] = {
        **STANDARD_FORMATS,
        **dict.fromkeys(("mh_p", "differ_p", "differ_corrected_p"), P_VALUE),
    }

    def summary(self) -> list[str]:
        """Return the search, the groups, then the findings."""
        sizes = [f"{name} ({size:,})" for name, size in self.result.groups.items()]
        if len(sizes) > WIDE_GROUPS:
            each = self.result.groups.values()
            sizes = [f"from {min(each):,} to {max(each):,} {self.terms.units}"]
        groups = format_count(len(self.result.groups), "group")
        groups += f" by {self.result.by}: {', '.join(sizes)}"
        kept = (
            f" (of {self.result.n_compared:,} compared)"
            if self.table.height < self.result.n_compared
            else ""
        )
        findings = format_tally(self.table["finding"], self.noun, _FINDINGS) + kept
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
        return [*remarks, *self.result.notes]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rules, with each group's lift or else that of the standout."""
        rows = fold_mirrors(self.table, limit)
        # The space keeps a group from taking the name of another column.
        lifts = {f"lift: {name}": f" {name}" for name in self.result.groups}
        is_wide = lifts.keys() <= set(rows.columns)
        by_group = lifts if is_wide else ["standout", "standout_count", "standout_lift"]
        shown = rows.select("rule", "count", "lift", "mh_lift", *by_group, "finding", "verdict")
        grid = self.grid(shown.rename(lifts, strict=False), optional=("verdict", "standout_count"))
        legend = _LEGEND + (_OWN_LIFTS if is_wide else _STANDOUT)
        return Preview(grid, rows.height + rows["reverse"].count(), legend)


class RecountView(View["Recount"]):
    """Rules with their old figures and their new ones."""

    noun = "rule"
    formats: ClassVar[Formats] = {**STANDARD_FORMATS, "old_confidence": SHARE}

    def summary(self) -> list[str]:
        """Return the numbers of baskets, then the outcomes of the confirmed rules and of all."""
        lines = [
            f"Counted on {self.terms.count(self.result.n_baskets)}; "
            f"found in {self.terms.count(self.result.n_old_baskets)}",
            format_tally(self.table["outcome"], "rule", _OUTCOMES),
        ]
        if "old_verdict" in self.table.columns:
            confirmed = self.table.filter(old_verdict="confirmed")["outcome"]
            if 0 < len(confirmed) < self.table.height:
                lines.append(format_tally(confirmed, "confirmed rule", _OUTCOMES))
        return lines

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rules, each old figure beside the new."""
        head = self.table.head(limit)
        figures = ["old_count", "count", "old_confidence", "confidence", "old_lift", "lift"]
        shown = head.select(pl.Series("rule", format_rules(head), pl.String), *figures, "outcome")
        return Preview(self.grid(shown, optional=("old_confidence", "confidence")), head.height)


def describe_absent(items: pl.Series, terms: Terms) -> tuple[str, ...]:
    """Return a note on the items of rules that are in no basket, if there are any."""
    lacking = format_count(len(items), "item")
    said = f"These {terms.units} lack {lacking} of the rules: {format_some(items)}."
    return (said,) if len(items) else ()
