"""Tables of results that remember how they were made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import polars as pl

from basketry.errors import BasketryError
from basketry.model.audit import Audit
from basketry.model.folding import fold_mirrors
from basketry.model.settings import Settings
from basketry.model.verdicts import describe_funnel, why_none_confirmed
from basketry.wording.grid import Grid, html_block
from basketry.wording.text import (
    escape_controls,
    format_count,
    format_items,
    format_share,
    terminal_width,
)

if TYPE_CHECKING:
    import pandas as pd

_REPR_ROWS = 15
_REPR_WIDTH = 110
_LEADERS = 5


class Preview(NamedTuple):
    """The first rows of a result, ready to show."""

    grid: Grid
    #: How many rows of the table the grid stands for.
    n_rows: int
    #: What the signs in the grid mean, if that needs saying.
    legend: str = ""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """A table, with what is needed to read it rightly.

    The terminal, the notebook and the workbook all show it through `summary`, `remarks` and
    `preview`. A subclass overrides those, and is declared with `eq=False, repr=False`.
    """

    #: What one row is called.
    noun: ClassVar[str] = "row"

    table: pl.DataFrame
    n_baskets: int
    n_items: int
    settings: Settings
    #: What a reader should know, in sentences: why the table is empty, which test was skipped.
    notes: tuple[str, ...] = ()
    #: The files that the baskets came from. The result is never written over them.
    paths: tuple[Path, ...] = field(default=(), compare=False)
    #: How the baskets were read, for the workbook.
    audit: Audit = field(default_factory=Audit, compare=False)

    def __len__(self) -> int:
        return self.table.height

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        names = (each.name for each in fields(self) if each.compare)
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)

    def __repr__(self) -> str:
        parts, width = self._parts(), terminal_width() or _REPR_WIDTH
        return "\n".join(p.text(width) if isinstance(p, Grid) else p for p in parts if p)

    def _repr_html_(self) -> str:
        return html_block(*self._parts())

    def filter(self, *predicates: pl.Expr | str, **values: Any) -> Self:
        """Return the rows for which every condition holds and each column has its value.

        A condition is a Polars expression, or SQL as in `"lift > 2"`. A column of lists has an item
        as its value if the list holds it.
        """
        try:
            conditions = [pl.sql_expr(p) if isinstance(p, str) else p for p in predicates]
            conditions += [self._has(name, value) for name, value in values.items()]
            return replace(self, table=self.table.filter(True, *conditions))
        except (pl.exceptions.PolarsError, TypeError) as error:
            reason = str(error).partition("\n")[0]
            raise BasketryError(
                f"Cannot filter these {self.noun}s: {reason}",
                f'Write a condition such as "count > 10", on {", ".join(self.table.columns)}.',
            ) from error

    def head(self, n: int = 10) -> Self:
        """Return the first `n` rows."""
        return replace(self, table=self.table.head(n))

    def to_pandas(self) -> "pd.DataFrame":
        """Return the table as a pandas DataFrame."""
        import pandas as pd

        if find_spec("pyarrow"):
            return self.table.to_pandas()
        return pd.DataFrame(self.table.to_dict(as_series=False))

    def summary(self) -> list[str]:
        """Return the lines above the table: what was searched, and what was found."""
        return [self.describe_search(), format_count(len(self), self.noun)]

    def remarks(self) -> list[str]:
        """Return the sentences that a reader of the table should not miss."""
        return list(self.notes)

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        return Preview(Grid.of(head), head.height)

    def describe_search(self) -> str:
        """Say what was read and which thresholds were used."""
        read = f"{format_count(self.n_baskets, 'basket')}, {format_count(self.n_items, 'item')}"
        return "; ".join([read, *_describe_thresholds(self.settings, self.n_baskets)])

    def describe_cut(self, preview: Preview) -> str:
        """Say how much of the table `preview` holds, or nothing if it holds all."""
        if preview.n_rows == len(self):
            return ""
        return f"Showing {preview.n_rows:,} of {format_count(len(self), self.noun)}."

    def _has(self, name: str, value: Any) -> pl.Expr:
        if isinstance(self.table.schema.get(name), pl.List) and isinstance(value, str | int):
            return pl.col(name).cast(pl.List(pl.String)).list.contains(str(value))
        return pl.col(name).eq(value)

    def _parts(self) -> list[str | Grid]:
        preview = self.preview(_REPR_ROWS)
        table: list[str | Grid] = [preview.grid, preview.legend] if len(self) else []
        remarks = map(escape_controls, self.remarks())
        return [*self.summary(), *table, self.describe_cut(preview), *remarks]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Itemsets(Result):
    """Frequent itemsets: `items`, `count` and `support`."""

    noun: ClassVar[str] = "itemset"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Judged(Result):
    """A result whose rows can have verdicts."""

    #: How many rows got each verdict, before `verdict` or `top` cut the table; empty if none did.
    funnel: Mapping[str, int] = field(default_factory=dict)

    def summary(self) -> list[str]:
        """Return the search, then the funnel."""
        if not self.funnel:
            return super().summary()
        kept = "" if sum(self.funnel.values()) == len(self) else f"; {len(self):,} kept"
        return [self.describe_search(), describe_funnel(self.funnel, self.noun) + kept]

    def remarks(self) -> list[str]:
        """Return the notes, after the reason why nothing is confirmed, if nothing is."""
        reason = why_none_confirmed(self.funnel, self.n_baskets, self.noun)
        reasons = [reason] if reason and reason not in self.notes else []
        return [*reasons, *self.notes, *self._describe_dominant()]

    def _describe_dominant(self) -> list[str]:
        """Point out one item that fills the top of a ranking by value, as postage does."""
        head, asked = self.table.head(_LEADERS), self.settings
        if (
            asked.sort != "excess_value"
            or len(head) < _LEADERS
            or asked.antecedent + asked.consequent
        ):
            return []
        sides = [name for name in ("antecedent", "consequent", "a", "b") if name in head.columns]
        shared = set.intersection(
            *map(set, head.select(pl.concat_list(sides)).to_series().to_list())
        )
        return [
            f"The first {_LEADERS} {self.noun}s all hold {item!r}. If that is a charge, such as "
            f"postage, leave it out with exclude={str(item)!r}."
            for item in sorted(shared)[:1]
        ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rules(Judged):
    """Association rules, one a row."""

    noun: ClassVar[str] = "rule"

    #: Every `item` of the baskets with its `count`, commonest first: the best-sellers.
    item_counts: pl.DataFrame = field(
        default_factory=lambda: pl.DataFrame(schema={"item": pl.String, "count": pl.Int64}),
        compare=False,
    )

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows, with mirror images folded into one."""
        rows = fold_mirrors(self.table, limit)
        n_folded = rows["reverse"].count()
        asked = {self.settings.sort, *self.settings.measures}
        hidden = {"antecedent", "consequent", "antecedent_count", "consequent_count", "support"}
        hidden |= {column.name for column in rows if not column.count()}
        names = ["rule", *(name for name in self.table.columns if name not in hidden - asked)]
        if n_folded:
            names.insert(names.index("confidence") + 1, "reverse")
        optional = tuple(n for n in ("expected", "adjusted_lift", "baseline") if n not in asked)
        legend = "↔ holds both ways; reverse is the confidence from right to left."
        if "excess_value" in names:
            legend += " Excess value is from left to right."
        grid = Grid.of(rows.select(names), optional=optional)
        return Preview(grid, rows.height + n_folded, legend if n_folded else "")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pairs(Judged):
    """Unordered pairs of items, one a row."""

    noun: ClassVar[str] = "pair"

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` rows."""
        head = self.table.head(limit)
        if "adjusted_lift" in head.columns and not head["adjusted_lift"].count():
            head = head.drop("adjusted_lift")
        optional = tuple(n for n in ("adjusted_lift", "expected") if n != self.settings.sort)
        return Preview(Grid.of(head, optional=optional), head.height)


def _same(left: object, right: object) -> bool:
    if isinstance(left, pl.DataFrame) and isinstance(right, pl.DataFrame):
        return left.schema == right.schema and left.equals(right)
    return left == right


def _describe_thresholds(settings: Settings, n_baskets: int) -> list[str]:
    support = format_share(settings.min_support or settings.min_count / max(n_baskets, 1))
    chosen = ", chosen automatically" if settings.threshold_chosen else ""
    phrases = {
        f"count ≥ {settings.min_count:,} (support {support}{chosen})": settings.min_count,
        f"confidence ≥ {settings.min_confidence}": settings.min_confidence,
        f"lift ≥ {settings.min_lift}": settings.min_lift,
        f"size ≥ {settings.min_size}": settings.min_size > 2,
        f"size ≤ {settings.max_size}": settings.max_size,
        f"left side ≤ {settings.max_antecedent}": settings.max_antecedent,
        f"{settings.kind} only": settings.kind != "all",
        f"if {format_items(settings.antecedent)}": settings.antecedent,
        f"then {format_items(settings.consequent)}": settings.consequent,
        f"top {settings.top}": settings.top,
    }
    return [phrase for phrase, applies in phrases.items() if applies]
