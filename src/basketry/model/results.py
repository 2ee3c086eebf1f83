"""Tables of results that remember how they were made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.host.forks import require_polars_threads
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.model.audit import Audit
from basketry.model.categories import with_categories
from basketry.model.flat import ITEM_COLUMNS, flatten_table
from basketry.model.provenance import Provenance
from basketry.model.sealed import with_enum_as
from basketry.model.settings import Settings
from basketry.options.inputs import BasketsLike
from basketry.wording.results import ItemsetsView, PairsView, RulesView, View

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """A table, with the settings, the provenance and the notes that are needed to interpret it.

    A subclass names the view that puts it into words, and is declared with `eq=False, repr=False`.
    """

    view_class: ClassVar[type[View[Any]]] = View

    table: pl.DataFrame
    settings: Settings
    provenance: Provenance = field(compare=False)
    #: What a reader should know, in sentences: why the table is empty, which test was skipped.
    notes: tuple[str, ...] = ()

    @property
    def n_baskets(self) -> int:
        """The number of baskets that were counted."""
        return self.provenance.n_baskets

    @property
    def n_items(self) -> int:
        """The number of distinct items in those baskets."""
        return self.provenance.n_items

    @property
    def audit(self) -> Audit:
        """How the baskets were read."""
        return self.provenance.audit

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were read. The result is never written over them."""
        return self.provenance.paths

    @property
    def view(self) -> View[Any]:
        """The sentences and the rows that show this result."""
        require_polars_threads()
        return self.view_class(self)

    def __len__(self) -> int:
        return self.table.height

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        names = ("n_baskets", "n_items", *(each.name for each in fields(self) if each.compare))
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)

    def __repr__(self) -> str:
        return self.view.text()

    def _repr_html_(self) -> str:
        return self.view.html()

    def filter(self, *predicates: pl.Expr | pl.Series | str, **values: Any) -> Self:
        """Return the rows for which every condition holds and each column has its value.

        A condition is a Polars expression, or SQL as in `"lift > 2"`. For a column of items,
        `antecedent="tea"` keeps the rows that hold that item. Names match as in any other call.
        """
        require_polars_threads()
        try:
            conditions = [pl.sql_expr(p) if isinstance(p, str) else p for p in predicates]
            conditions += [self._has(name, value) for name, value in values.items()]
            return replace(self, table=self.table.filter(True, *conditions))
        except (pl.exceptions.PolarsError, TypeError) as error:
            reason = str(error).partition("\n")[0]
            raise BasketryError(
                f"Cannot filter these {self.view.noun}s: {reason}",
                f'Write a condition such as "count > 10", on {", ".join(self.table.columns)}.',
            ) from error

    def head(self, n: int = 10) -> Self:
        """Return the first `n` rows."""
        return replace(self, table=self.table.head(n))

    def flat(self) -> pl.DataFrame:
        """Return the table in plain columns, for a database or a BI tool.

        A list of items becomes text. The codes and the categories of the items, where they are
        known, follow it in columns such as `antecedent_code`.
        """
        require_polars_threads()
        return flatten_table(self.table, self.provenance)

    def to_pandas(self) -> "pd.DataFrame":
        """Return the table as a pandas DataFrame, with each list of items as a tuple."""
        from basketry.model.pandas_table import as_pandas

        require_polars_threads()
        return as_pandas(self.table)

    def _has(self, name: str, value: Any) -> pl.Expr:
        is_list = isinstance(self.table.schema.get(name), pl.List)
        if not (isinstance(value, str | int) and (is_list or name in ITEM_COLUMNS)):
            return pl.col(name).eq(value)
        labels = self.provenance.labels
        meant = [str(value), *labels.names.gather(labels.index.candidates(value)).cast(pl.String)]
        return _holds(pl.col(name), self.table.schema.get(name), meant)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Itemsets(Result):
    """Frequent itemsets: `items`, `count` and `support`."""

    view_class: ClassVar[type[View[Any]]] = ItemsetsView


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Judged(Result):
    """A result whose rows can have verdicts."""

    #: How many rows got each verdict, before `verdict` or `top` cut the table; empty if none did.
    funnel: Mapping[str, int] = field(default_factory=dict)

    @property
    def item_counts(self) -> pl.DataFrame:
        """Every `item` of the baskets with its `count`, commonest first: the best-sellers."""
        return self.provenance.items.select("item", "count")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rules(Judged):
    """Association rules, one a row."""

    view_class: ClassVar[type[View[Any]]] = RulesView

    def matches(self, baskets: BasketsLike) -> "csr_array[np.bool_]":
        """Return a sparse matrix of baskets by rules, true where a basket holds both sides.

        Its rows are in the order of `baskets.ids`, and a weighted row is one row.
        """
        from basketry.analysis.matches import find_matches

        return find_matches(self, baskets)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pairs(Judged):
    """Unordered pairs of items, one a row."""

    view_class: ClassVar[type[View[Any]]] = PairsView

    def as_rules(self, *, both_ways: bool = False) -> Rules:
        """Return each pair as the rule a → b, and with `both_ways` as b → a after it."""
        require_polars_threads()
        pairs, labels = self.table, self.provenance.labels
        if both_ways:
            turns = pl.concat([pairs, pairs.with_columns(a="b", b="a")])
            pairs = turns[np.arange(turns.height).reshape(2, -1).T.ravel()]
        names = labels.names.cast(pairs["a"].dtype)
        a, b = (pairs[s].replace_strict(names, self.provenance.item_counts) for s in "ab")
        cells = Cells(self.n_baskets, a, b, pairs["count"])
        shown = ("expected", "support", "confidence", "baseline", "lift")
        table = pairs.select(
            pl.concat_list("a").alias("antecedent"),
            pl.concat_list("b").alias("consequent"),
            "count",
            a.cast(pl.Int64).alias("antecedent_count"),
            b.cast(pl.Int64).alias("consequent_count"),
            *(pl.Series(name, MEASURES[name].compute(cells)) for name in shown),
            *(name for name in _SAME_BOTH_WAYS if name in pairs.columns),
        )
        return Rules(
            table=with_categories(table, self.provenance),
            settings=replace(self.settings, max_size=2, sort=None, measures=()),
            provenance=self.provenance,
            notes=self.notes,
            funnel={verdict: n * (1 + both_ways) for verdict, n in self.funnel.items()},
        )


_SAME_BOTH_WAYS = ("excess", "adjusted_lift", "customers", "verdict")


def _holds(items: pl.Expr, dtype: object, names: list[str]) -> pl.Expr:
    """Test whether an item, or any in a list or in a list of lists, has one of these names."""
    if isinstance(dtype, pl.List):
        return items.list.eval(_holds(pl.element(), dtype.inner, names)).list.any()
    return items.cast(pl.String).is_in(names)


def _same(left: object, right: object) -> bool:
    if isinstance(left, pl.DataFrame) and isinstance(right, pl.DataFrame):
        if left.schema != right.schema:
            # The Enum of saved rules lacks the items that they left out.
            left, right = map(_with_text, (left, right))
        return left.schema == right.schema and left.equals(right)
    return left == right


def _with_text(table: pl.DataFrame) -> pl.DataFrame:
    return table.cast(pl.Schema({n: with_enum_as(t, pl.String()) for n, t in table.schema.items()}))
