"""Results as sentences and rows, for a terminal, a notebook or a workbook."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

import polars as pl

from basketry.messages import Message, use
from basketry.options.mining import LARGEST_SHARE, VALUE
from basketry.wording.columns import LABEL, SHARE, STANDARD_FORMATS, Formats
from basketry.wording.grid import Grid, html_block
from basketry.wording.money import IS_LOPSIDED
from basketry.wording.text import (
    Terms,
    escape_controls,
    format_count,
    format_items,
    format_rule,
    format_rules,
    format_share,
    terminal_width,
)
from basketry.wording.verdicts import MEANINGS, describe_funnel, why_none_confirmed

if TYPE_CHECKING:
    from basketry.model.results import Judged, Result
    from basketry.model.settings import Settings

Shown = TypeVar("Shown", bound="Result")
_REPR_ROWS = 15
_REPR_WIDTH = 110
_LEADERS = 5
_CATEGORIES = ("antecedent_category", "consequent_category", "a_category", "b_category")
# How far down the table to look for each row that is to be shown.
_ROWS_PER_BUNDLE = 16


class Preview(NamedTuple):
    """The first rows of a result, ready to show."""

    grid: Grid
    #: How many rows of the table the grid stands for.
    n_rows: int
    #: What the signs in the grid mean, if that needs saying.
    legend: str = ""


class View(Generic[Shown]):
    """How one result is shown. Each kind of result overrides `summary`, `remarks` or `preview`."""

    #: What one row is called.
    noun: ClassVar[str] = "row"
    formats: ClassVar[Formats] = STANDARD_FORMATS

    def __init__(self, result: Shown) -> None:
        self.result, self.table, self.settings = result, result.table, result.settings
        self.terms = Terms(result.audit.is_table)

    def text(self) -> str:
        """Return the whole view for a terminal."""
        parts, width = self._parts(), terminal_width() or _REPR_WIDTH
        return "\n".join(p.text(width) if isinstance(p, Grid) else p for p in parts if p)

    def html(self) -> str:
        """Return the whole view for a notebook."""
        return html_block(*self._parts())

    def grid(self, rows: pl.DataFrame, optional: tuple[str, ...] = ()) -> Grid:
        """Format some rows."""
        return Grid.of(rows, self.formats, optional=optional)

    def summary(self) -> list[str]:
        """Return the lines above the table: what was searched, and what was found."""
        return [self.describe_search(), format_count(self.table.height, self.noun)]

    def remarks(self) -> list[str]:
        """Return the sentences that a reader of the table should not miss."""
        return list(self.result.notes)

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        return Preview(self.grid(head), head.height)

    def describe_search(self) -> str:
        """Say what was read and which thresholds were used."""
        thresholds = describe_thresholds(self.settings, self.result.n_baskets)
        return "; ".join([self.describe_size(), *thresholds])

    def describe_size(self) -> str:
        """Say how many baskets and items were read."""
        items = format_count(self.result.n_items, "item")
        return f"{self.terms.count(self.result.n_baskets)}, {items}"

    def describe_verdicts(self, funnel: Mapping[str, int]) -> str:
        """Say how many rows got each verdict, and how many of them are in the table."""
        kept = "" if sum(funnel.values()) == self.table.height else f"; {self.table.height:,} kept"
        return describe_funnel(funnel, self.terms, self.noun) + kept

    def describe_cut(self, preview: Preview) -> str:
        """Say how much of the table `preview` holds, or nothing if it holds all."""
        if preview.n_rows == self.table.height:
            return ""
        return f"Showing {preview.n_rows:,} of {format_count(self.table.height, self.noun)}."

    def _parts(self) -> list[str | Grid]:
        preview = self.preview(_REPR_ROWS)
        table: list[str | Grid] = [preview.grid, preview.legend] if self.table.height else []
        remarks = map(escape_controls, self.remarks())
        return [*self.summary(), *table, self.describe_cut(preview), *remarks]


class ItemsetsView(View["Result"]):
    """Frequent itemsets."""

    noun = "itemset"


class JudgedView(View["Judged"]):
    """A result whose rows can have verdicts."""

    def summary(self) -> list[str]:
        """Return the search, then the funnel."""
        if not self.result.funnel:
            return super().summary()
        return [self.describe_search(), self.describe_verdicts(self.result.funnel)]

    def remarks(self) -> list[str]:
        """Return the notes, after the reason why nothing is confirmed, if nothing is."""
        reason = why_none_confirmed(
            self.result.funnel, self.terms, self.result.n_baskets, self.noun
        )
        reasons = [reason] if reason and reason not in self.result.notes else []
        return [*reasons, *self.result.notes, *self._describe_dominant()]

    def _describe_dominant(self) -> list[str]:
        """Point out one item that fills the top of a ranking by value, as postage does."""
        head, asked = self.table.head(_LEADERS), self.settings
        if asked.sort != VALUE or len(head) < _LEADERS or asked.antecedent + asked.consequent:
            return []
        sides = [name for name in ("antecedent", "consequent", "a", "b") if name in head.columns]
        shared = set.intersection(
            *map(set, head.select(pl.concat_list(sides)).to_series().to_list())
        )
        return [
            Message(
                f"The first {_LEADERS} {self.noun}s all hold {item!r}. ",
                "If that is a charge, such as postage, leave it out with ",
                use(exclude=str(item)),
                ".",
            )
            for item in sorted(shared)[:1]
        ]


class RulesView(JudgedView):
    """Association rules."""

    noun = "rule"

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows, with mirror images and rearrangements folded into one."""
        rows = fold_mirrors(self.table, limit, bundles=self.settings.sort == "evidence")
        n_rearranged = int(rows["rearranged"].sum())
        n_folded = rows["reverse"].count()
        asked = {self.settings.sort, *self.settings.measures}
        hidden = {"antecedent", "consequent", "antecedent_count", "consequent_count", "support"}
        hidden |= {column.name for column in rows if not column.count()} | _unshown_money(rows)
        names = ["rule", *(name for name in self.table.columns if name not in hidden - asked)]
        if n_folded:
            names.insert(names.index("confidence") + 1, "reverse")
        optional = tuple(
            name
            for name in (*_CATEGORIES, "expected", "adjusted_lift", "baseline", "customers")
            if name not in asked
        )
        legend = []
        if n_folded:
            legend.append("↔ holds both ways; reverse is the confidence from right to left.")
            legend += ["Excess value is from left to right."] * ("excess_value" in names)
        if n_rearranged:
            legend.append("Rules that only rearrange the items of one above are not shown.")
        grid = self.grid(rows.select(names), optional=optional)
        return Preview(grid, rows.height + n_folded + n_rearranged, " ".join(legend))


class PairsView(JudgedView):
    """Unordered pairs."""

    noun = "pair"
    formats: ClassVar[Formats] = {
        **STANDARD_FORMATS,
        **dict.fromkeys(("a", "b"), LABEL),
        **dict.fromkeys(("confidence_ab", "confidence_ba", "baseline_ab", "baseline_ba"), SHARE),
    }

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        head = head.drop(_unshown_money(head), strict=False)
        if "adjusted_lift" in head.columns and not head["adjusted_lift"].count():
            head = head.drop("adjusted_lift")
        optional = tuple(
            name
            for name in (*_CATEGORIES, "adjusted_lift", "expected", "customers")
            if name != self.settings.sort
        )
        return Preview(self.grid(head, optional=optional), head.height)


def _unshown_money(rows: pl.DataFrame) -> set[str]:
    """Return the money columns to hide. `largest_share` stays if one order dominates a row."""
    warns = LARGEST_SHARE in rows.columns and rows.select(IS_LOPSIDED.any()).item()
    return {"revenue"} if warns else {"revenue", LARGEST_SHARE}


def sample_verdicts(rules: pl.DataFrame) -> Grid:
    """Show the first rule that has each verdict but the best, with what that verdict says."""
    firsts = rules.filter(pl.col("verdict").is_first_distinct(), pl.col("verdict") != "confirmed")
    firsts = firsts.sort("verdict")
    meanings = [MEANINGS[verdict].partition(". ")[0].rstrip(".") for verdict in firsts["verdict"]]
    figures = "count", "lift", "verdict"
    shown = firsts.select(
        pl.Series("rule", format_rules(firsts)), *figures, why=pl.Series(meanings)
    )
    return Grid.of(shown, optional=("why",))


def fold_mirrors(rules: pl.DataFrame, limit: int, *, bundles: bool = False) -> pl.DataFrame:
    """Return the first `limit` rows left once B → A is folded into an earlier A → B.

    Four columns are added: `rule`, in words; `mirror` and `reverse`, the row number and the
    confidence of the rule that was folded in, if one was; and `rearranged`. With `bundles`, that
    counts the later confirmed rules of the same items, which are folded in too. Rules with
    different verdicts stay apart.
    """
    head = rules.head((_ROWS_PER_BUNDLE if bundles else 2) * limit)
    verdicts = head["verdict"].to_list() if "verdict" in head.columns else [None] * head.height
    sides = (map(tuple, head[side].to_list()) for side in ("antecedent", "consequent"))
    kept: dict[tuple[tuple[object, ...], tuple[object, ...], str | None], int] = {}
    mirrors: dict[int, int] = {}
    first_with: dict[frozenset[object], int] = {}
    rearranged = Counter[int]()
    for row, (left, right, verdict) in enumerate(zip(*sides, verdicts, strict=True)):
        bundle = frozenset(left + right) if bundles and verdict == "confirmed" else None
        if (right, left, verdict) in kept:
            mirrors[kept[right, left, verdict]] = row
        elif bundle is not None and bundle in first_with:
            rearranged[first_with[bundle]] += 1
        elif len(kept) < limit:
            kept[left, right, verdict] = row
            if bundle is not None:
                first_with[bundle] = row
    words = [format_rule(*key[:2], both_ways=row in mirrors) for key, row in kept.items()]
    mirror_rows = pl.Series([mirrors.get(row) for row in kept.values()], dtype=pl.UInt32)
    return head[list(kept.values())].with_columns(
        rule=pl.Series(words, dtype=pl.String),
        mirror=mirror_rows,
        reverse=head["confidence"].gather(mirror_rows),
        rearranged=pl.Series([rearranged[row] for row in kept.values()], dtype=pl.Int64),
    )


def describe_thresholds(settings: "Settings", n_baskets: int) -> list[str]:
    """Return a phrase for each limit that applied."""
    share = settings.min_support or settings.min_count / max(n_baskets, 1)
    support = f"support {format_share(share)}" if share <= 1 else "more than there are"
    chosen = ", chosen automatically" if settings.threshold_chosen else ""
    phrases = {
        f"count ≥ {settings.min_count:,} ({support}{chosen})": settings.min_count,
        f"confidence ≥ {settings.min_confidence}": settings.min_confidence,
        f"lift ≥ {settings.min_lift}": settings.min_lift,
        f"size ≥ {settings.min_size}": settings.min_size > 2,
        f"size ≤ {settings.max_size}": settings.max_size,
        f"left side ≤ {settings.max_antecedent}": settings.max_antecedent,
        f"{settings.kind} only": settings.kind != "all",
        f"if {format_items(settings.antecedent)}": settings.antecedent,
        f"then {format_items(settings.consequent)}": settings.consequent,
        "across categories": settings.across,
        f"top {settings.top}": settings.top,
    }
    return [phrase for phrase, applies in phrases.items() if applies]
