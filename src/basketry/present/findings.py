"""What a set of rules comes to, in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import polars as pl

from basketry.jobs import Job
from basketry.messages import Dialect, worded
from basketry.mining.rules.mine import mine_pairs
from basketry.model.baskets import Baskets
from basketry.model.explanation import RuleFacts, ShorterRule
from basketry.model.results import Pairs, Rules
from basketry.present.selection import most_misleading
from basketry.wording.results import fold_mirrors
from basketry.wording.text import (
    escape_controls,
    format_amount,
    format_count,
    format_items,
    format_number,
    format_rule,
    format_share,
    name_items,
)
from basketry.wording.verdicts import describe_rule

_LINKS = 7
_CANDIDATES = 300
_TRAPS = {
    "no_lift": "Common anyway",
    "basket_size": "Just big baskets",
    "unproven": "Too little to go on",
}
_TRAPS_OF_A_KIND = 2
_MOST_TRAPS = 3
_NEARLY = 0.7
_PAIRS_APART = 4
_APART_ITEMS = 5_000


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A rule that deserves a reader's attention."""

    #: Its row in the table of rules.
    row: int
    facts: RuleFacts
    title: str
    text: str
    #: A few words for what is wrong with it, if anything is.
    trap: str = ""
    #: The value of the excess baskets, if prices are known.
    value: float | None = None

    @property
    def excess(self) -> float:
        """How many more baskets hold both sides than chance and basket size would give."""
        facts = self.facts
        chance = facts.count / facts.adjusted_lift if facts.adjusted_lift else facts.expected
        return facts.count - chance


class PairFinding(NamedTuple):
    """A pair that is bought apart."""

    title: str
    text: str
    tag: str


@dataclass(frozen=True)
class Findings:
    """The conclusions from one search."""

    rules: Rules

    @property
    def is_table(self) -> bool:
        """Whether the baskets are the rows of an attribute table."""
        return self.rules.audit.is_table

    @property
    def unit(self) -> str:
        """The word for one observation."""
        return self.rules.view.terms.unit

    @property
    def has_confirmed(self) -> bool:
        """Whether the table holds a confirmed rule."""
        table = self.rules.table
        return "verdict" in table.columns and (table["verdict"] == "confirmed").any()

    def headline(self) -> str:
        """Say in one sentence what was found."""
        funnel = self.rules.funnel
        n_rules = sum(funnel.values()) or len(self.rules)
        found, n_confirmed = format_count(n_rules, "rule"), funnel.get("confirmed", 0)
        if not n_rules:
            return "No rule meets the thresholds."
        if not funnel:
            return f"{found} found, not tested against chance."
        if not n_confirmed:
            return f"{found} found, and none is confirmed."
        return f"{n_confirmed:,} of {found} {'is' if n_confirmed == 1 else 'are'} confirmed."

    def remarks(self, dialect: Dialect) -> list[str]:
        """Return what qualifies the findings, such as why there are none."""
        remarks = self.rules.view.remarks()
        if not len(self.rules) and not remarks:
            remarks = [f"Nothing is left of this search: {self.rules.view.describe_search()}."]
        return [escape_controls(worded(remark, dialect)) for remark in remarks]

    def links(self) -> list[Finding]:
        """Return the best confirmed rules, or else the best there are. Each adds a new item."""
        table = self.rules.table.with_row_index("source_row")
        if self.has_confirmed:
            table = table[(table["verdict"] == "confirmed").arg_true().head(2 * _CANDIDATES)]
        links: list[Finding] = []
        seen: set[object] = set()
        for row in fold_mirrors(table, _CANDIDATES).iter_rows(named=True):
            items = {*row["antecedent"], *row["consequent"]}
            if items <= seen or len(links) == _LINKS:
                continue
            seen |= items
            is_better_reversed = (row["reverse"] or 0) > row["confidence"]
            shown = table.row(row["mirror"], named=True) if is_better_reversed else row
            facts = self.facts(shown)
            links.append(
                Finding(
                    row=shown["source_row"],
                    facts=facts,
                    title=format_rule(
                        facts.antecedent, facts.consequent, both_ways=row["mirror"] is not None
                    ),
                    text=escape_controls(describe_rule(facts)[0]),
                    value=shown.get("excess_value"),
                )
            )
        return links

    def describe_tests(self, links: list[Finding]) -> str:
        """Say what the confirmed `links` have been shown to be."""
        allows_for_size = any(link.facts.adjusted_lift for link in links)
        return "Too strong to be chance" + (" or just big baskets." if allows_for_size else ".")

    def describe_apart(self, pairs: Pairs, limit: int = _PAIRS_APART) -> list[PairFinding]:
        """Put the first pairs that are bought apart into words, likely substitutes first."""
        table = pairs.table
        if "likely_substitutes" in table.columns:
            table = table.sort(~pl.col("likely_substitutes").fill_null(False), maintain_order=True)
        return [
            PairFinding(
                title=f"{format_items([row['a']])} · {format_items([row['b']])}",
                text=f"Together in {format_count(row['count'], self.unit)}, "
                f"where chance gives {format_amount(round(row['expected']))}.",
                tag="Likely substitutes" if row.get("likely_substitutes") else "",
            )
            for row in table.head(limit).iter_rows(named=True)
        ]

    def misleading(self) -> list[Finding]:
        """Return rules whose confidence invites an action that the evidence does not support."""
        if "verdict" not in self.rules.table.columns:
            return []
        # Where nothing is confirmed, the unproven rules are the best there is.
        verdicts = [v for v in _TRAPS if v != "unproven" or self.has_confirmed]
        in_turn = chain(*zip_longest(*map(self._traps, verdicts)))
        # A rule tempts only if its confidence comes near that of the links to act on.
        least = _NEARLY * min([0.5, *(link.facts.confidence or 0 for link in self.links())])
        return [f for f in in_turn if f and (f.facts.confidence or 0) >= least][:_MOST_TRAPS]

    def facts(self, row: Mapping[str, Any], shorter: ShorterRule | None = None) -> RuleFacts:
        """Return a row of the table in the form that the wording takes."""
        return RuleFacts.from_row(
            row, n_baskets=self.rules.n_baskets, is_table=self.is_table, shorter_rule=shorter
        )

    def _traps(self, verdict: str) -> Iterator[Finding]:
        rows = most_misleading(self.rules.table, verdict, _CANDIDATES)
        candidates = self.rules.table[rows].with_columns(source_row=rows)
        distinct = candidates.filter(pl.col("consequent").is_first_distinct())
        for row in distinct.head(_TRAPS_OF_A_KIND).iter_rows(named=True):
            facts = self.facts(row)
            yield Finding(
                row=row["source_row"],
                facts=facts,
                title=format_rule(facts.antecedent, facts.consequent),
                text=escape_controls(self._describe_trap(facts)),
                trap=_TRAPS[verdict],
            )

    def _describe_trap(self, facts: RuleFacts) -> str:
        right = f"Right {format_share(facts.confidence or 0)} of the time"
        if facts.verdict == "unproven":
            tried = format_count(facts.antecedent_count, self.unit)
            return f"{right}, but on only {tried}. In so large a search, that could be luck."
        if facts.verdict == "basket_size":
            return (
                f"{right}, with a lift of {format_number(facts.lift or 0)}. "
                "But these are big baskets: "
                f"allowing for size, the lift is {format_number(facts.adjusted_lift or 0)}."
            )
        have = f"of all {self.unit}s have {name_items(facts.consequent)}"
        return f"{right}, but {format_share(facts.baseline)} {have}."


def pairs_apart(baskets: Baskets, alpha: float, job: Job) -> Pairs:
    """Search the commonest items for the pairs that `Findings.describe_apart` takes."""
    counts = baskets.item_counts
    least = int(counts[_APART_ITEMS]) + 1 if len(counts) > _APART_ITEMS else None
    return mine_pairs(
        baskets,
        apart=True,
        min_count=least,
        alpha=alpha,
        threads=job.threads,
        progress=job.progress,
    )
