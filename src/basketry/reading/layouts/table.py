"""A table of attributes, whose cells become items such as `sex=female`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from textwrap import shorten

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Longs
from basketry.messages import COLUMN, Message, mention, use
from basketry.options.reading import ReadOptions
from basketry.reading.bins import Bins, label_numbers, parse_bins
from basketry.reading.columns import Column, encode
from basketry.reading.dates import holds_dates
from basketry.reading.expressions import Formula, parse_definitions
from basketry.reading.layouts.long import ask_if_order_lines
from basketry.reading.layouts.offers import Offer, Strength
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.naming import clean_names
from basketry.reading.sample import Sample, columns_differ, is_flag
from basketry.reading.sources.scan import Origin, Scan
from basketry.reading.values import parse_numbers, without_missing
from basketry.reading.vocabulary import identifies_customers, is_id_name, role_of

FEW_VALUES = 12
_FEW_ROWS = 8
_LONG_TEXT = 50
_LONGEST_QUESTION = 60
_ANSWER = re.compile(r" - .+$| \[[^\[]+\]$")


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if each column seems to have its own meaning."""
    if not sample.has_header and sample.has_columns and not options.basket:
        differ = columns_differ(sample.apart_from(options.roles))
        yield Offer("table", Strength.HINTED if differ else Strength.POSSIBLE)
    elif counts := _find_frequencies(sample, options):
        contents = f"a table in which {counts!r} counts the cases of each row"
        yield Offer("table", Strength.HINTED, {"weight": counts}, contents)


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Take the columns that were asked for, or all that have no other part to play."""
    formulas = parse_definitions(options, sample.names)
    sources = {column: name for name, formula in formulas.items() for column in formula.columns}
    free = [column.name for column in sample.apart_from(options.roles)]
    wanted = [name for name in options.columns or free if name not in formulas]
    left_out = {
        n: f"{sources[n]} is made from it" for n in free if n in sources and not options.columns
    }
    left_out |= {
        n: "it is declared as meta" for n in free if n in origin.metas and not options.columns
    }
    wanted = [name for name in wanted if name not in left_out]
    bins = parse_bins(options.bins, [*sample.names, *formulas])
    needed = (*wanted, *(name for name in sources if name in sample.names))
    table = _Table(wanted, formulas, bins, sample, options, origin)
    return Plan(
        entries=table.entries,
        columns=tuple(dict.fromkeys(needed)),
        basket=options.basket,
        shown={"derived": tuple(formulas)} if formulas else {},
        left_out=left_out,
        keeps_empty=True,
    )


def _find_frequencies(sample: Sample, options: ReadOptions) -> str | None:
    """Return the column of counts, in a table that has one row for each combination of values."""
    counts = [c for c in sample.with_role("count") if c.is_numbers and c.serial_prefix == ""]
    if not counts or options.weight or options.derive or options.columns or options.basket:
        return None
    others = [c.cells for c in sample.profiles if c is not counts[0] and c.role != "id"]
    is_few = all(len(set(cells)) <= FEW_VALUES for cells in others)
    is_each_once = len(set(zip(*others, strict=True))) == len(sample.rows)
    return counts[0].name if is_few and is_each_once else None


def _shorten(items: pl.Series, columns: list[str]) -> pl.Series | None:
    """Shorten the items of a survey, whose columns are named by whole questions.

    Where each answer has a column, such as "Which pie? - Pumpkin", the answer alone is enough.
    """
    questions = {name: _ANSWER.sub("", name) for name in columns}
    if all(name == asked and len(name) <= _LONGEST_QUESTION for name, asked in questions.items()):
        return None
    numbers = {asked: number for number, asked in enumerate(dict.fromkeys(questions.values()), 1)}
    by_length = sorted(columns, key=len, reverse=True)
    parts: list[tuple[str, str, bool] | None] = []
    for item in items:
        name = next((name for name in by_length if item and item.startswith(f"{name}=")), None)
        answer = item[len(name) + 1 :] if name else ""
        is_ticked = (
            name is not None and name != questions[name] and name.rstrip("]").endswith(answer)
        )
        parts.append((name, answer, is_ticked) if name else None)
    ticked = Counter(part[1] for part in parts if part and part[2])

    def label(name: str, answer: str, is_ticked: bool) -> str:
        if is_ticked and ticked[answer] == 1:
            return answer
        asked = questions[name]
        if len(name) > _LONGEST_QUESTION:
            choice = "" if is_ticked else name[len(asked) :]
            return f"Q{numbers[asked]} {shorten(asked, 30, placeholder='...')}{choice}={answer}"
        return f"{asked if is_ticked else name}={answer}"

    labels = pl.Series([part and label(*part) for part in parts], dtype=pl.String).fill_null(items)
    return None if labels.equals(items) else labels


class _Table:
    """Turns each column into items."""

    def __init__(
        self,
        wanted: list[str],
        formulas: dict[str, Formula],
        bins: Bins,
        sample: Sample,
        options: ReadOptions,
        origin: Origin,
    ) -> None:
        self.wanted, self.formulas, self.bins = wanted, formulas, bins
        self.sample, self.options, self.origin = sample, options, origin
        self.left_out: dict[str, str] = {}
        self.missing: dict[str, int] = {}
        self.notes: list[str] = []

    def entries(self, scan: Scan) -> Entries:
        options = self.options
        if not (options.layout or options.derive or options.columns or options.bins):
            ask_if_order_lines(self.sample, scan.columns, options, self.origin)
        known, folds = dict(scan.columns), self.origin.is_text and not self.options.keep_case
        weights = known[self.options.weight].cells().to_numpy() if self.options.weight else None
        columns = [self._attribute(name, known[name], weights) for name in self.wanted]
        for name, formula in self.formulas.items():
            result = formula.evaluate(known, scan.n_rows, folds=folds)
            known[name] = encode(result)
            if name in self.options.context:
                continue
            if result.dtype != pl.Boolean:
                columns.append(self._attribute(name, known[name], weights))
                continue
            if not result.any():
                self.notes.append(f"No row meets the condition for {name}.")
            codes = result.fill_null(False).cast(pl.UInt32).to_numpy(writable=True)
            columns.append(Column(codes, pl.Series([None, name])))
        used = [column for column in columns if column is not None]
        if not used:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in self.left_out.items())
            raise BasketryError(
                f"No column of {self.origin.name} is an attribute ({reasons or 'there are none'}).",
                Message("Name some with ", use(columns=COLUMN), ". "),
                Message("If each line is a basket, give ", use(layout="lines"), "."),
            )
        codes, first = np.empty((scan.n_rows, len(used)), np.uint32), 0
        for place, column in enumerate(used):
            np.add(column.codes, first, out=codes[:, place])
            first += len(column.values)
        items = Column(codes.ravel(), pl.concat([column.values for column in used]))
        offsets = np.arange(scan.n_rows + 1) * len(used)
        return Entries(
            items,
            offsets,
            short_labels=_shorten(items.values, self.wanted),
            missing=self.missing,
            left_out=self.left_out,
            notes=tuple(self.notes),
        )

    def _attribute(self, name: str, column: Column, weights: Longs | None) -> Column | None:
        """Return the column with an item for each value, or None if it is no attribute."""
        if column.values.dtype.is_nested() or column.values.dtype == pl.Object:
            self.left_out[name] = "it holds lists or objects"
            return None
        attribute, options = Attribute(name, column, name in self.origin.nominal), self.options
        is_asked = name in (*options.columns, *self.formulas, *self.bins.by_column)
        if not is_asked and (reason := attribute.reason_to_leave()):
            self.left_out[name] = reason
            return None
        values, rows = attribute.values, attribute.rows
        counts = rows if weights is None else np.bincount(column.codes, weights, len(rows))
        if attribute.numbers is not None:
            labels = label_numbers(attribute.numbers, counts, self.bins, name)
            labels = labels.fill_null(values) if values.dtype == pl.String else labels
        elif name in self.bins.by_column:
            raise BasketryError(
                Message(mention("bins"), f" needs numbers, and column {name!r} holds text.")
            )
        else:
            labels = clean_names(values.cast(pl.String), counts, options, self.origin.is_text)
        if labels.has_nulls() and (n_missing := int(counts[labels.is_null().to_numpy()].sum())):
            self.missing[name] = n_missing
        distinct = encode(labels)
        return column.recode(distinct.codes, (f"{name}=" + distinct.values).rename("item"))


class Attribute:
    """One column of a table."""

    def __init__(self, name: str, column: Column, is_nominal: bool) -> None:
        self.name, self.is_nominal = name, is_nominal
        #: How many rows hold each of `values`, which are null where missing or in no row.
        self.rows = column.counts()
        self.values = without_missing(column.values).set(pl.Series(self.rows == 0), None)
        self._filled = self.values.drop_nulls()
        self._n_filled = self._n_rows_with(self.values.is_not_null())

    @cached_property
    def numbers(self) -> pl.Series | None:
        """The values as numbers, if nearly all cells are, and none is a code such as 007."""
        values, enough = self.values, max(1, 0.8 * self._n_filled)
        if self.is_nominal:
            return None
        if values.dtype != pl.String:
            return parse_numbers(values) if values.dtype.is_numeric() else None
        if self._n_rows_with(values.str.contains("^[^A-Za-z]")) < enough:
            return None
        numbers = parse_numbers(values)
        is_numeric = self._n_rows_with(numbers.is_not_null()) >= enough
        return numbers if is_numeric and not values.str.contains("^0[0-9]").any() else None

    def reason_to_leave(self) -> str | None:
        """Say why the column would give no useful items, if it would not."""
        if not self._n_filled:
            return "it is empty"
        is_many = self._n_distinct > FEW_VALUES
        # A column called "Email" may only say whether there is one.
        if identifies_customers(self.name) and (is_many or not all(map(is_flag, self._texts))):
            return "it identifies customers"
        if is_id_name(self.name) and (self._is_unique or is_many):
            return "it is an id"
        if is_many and role_of(self.name) == "date" and self._is_unique:
            return "it holds dates"
        if self.numbers is not None:
            low, high = self.numbers.min(), self.numbers.max()
            counts_rows = (low, high) in ((0, self._n_filled - 1), (1, self._n_filled))
            is_index = is_many and self._is_unique and counts_rows
            return "it numbers the rows" if is_index else None
        if is_many and holds_dates(self._filled):
            return "it holds dates"
        if self._is_unique and self._n_filled >= _FEW_ROWS:
            return "it is an id or free text"
        most = (
            0.1 if is_many and self._texts.str.len_chars().to_numpy().mean() > _LONG_TEXT else 0.5
        )
        is_varied = is_many and self._n_distinct > most * self._n_filled
        return "it is an id or free text" if is_varied else None

    @cached_property
    def _texts(self) -> pl.Series:
        return self._filled.cast(pl.String)

    @cached_property
    def _n_distinct(self) -> int:
        return self._filled.n_unique()

    @property
    def _is_unique(self) -> bool:
        return self._n_distinct == self._n_filled > 1

    def _n_rows_with(self, flags: pl.Series) -> int:
        known = flags.fill_null(False) if flags.has_nulls() else flags
        return int(self.rows[known.to_numpy()].sum())
