"""A table of attributes, whose cells become items such as `sex=female`."""

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.arrays import Longs
from basketry.reading.bins import Bins, label_numbers, parse_bins
from basketry.reading.cleaning import merge_spellings
from basketry.reading.columns import Column, encode
from basketry.reading.expressions import Formula
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.options import Options
from basketry.reading.sample import DATE, Sample, mostly
from basketry.reading.sources.grid import Origin, Scan
from basketry.reading.values import as_labels, parse_numbers, without_missing
from basketry.reading.vocabulary import is_id_name, role_of

_FEW_VALUES = 12
_LONG_TEXT = 50


def plan(sample: Sample, options: Options, origin: Origin) -> Plan:
    """Take the columns that were asked for, or all that have no other part to play."""
    formulas: dict[str, Formula] = {}
    for name, expression in options.derive:
        formulas[name] = Formula(expression, [*sample.names, *formulas], "derive")
    sources = {column: name for name, formula in formulas.items() for column in formula.columns}
    free = [column.name for column in sample.apart_from(options.roles)]
    wanted = [name for name in options.columns or free if name not in formulas]
    left_out = {
        n: f"{sources[n]} is made from it" for n in free if n in sources and not options.columns
    }
    wanted = [name for name in wanted if name not in left_out]
    bins = parse_bins(options.bins, [*sample.names, *formulas])
    _ask_about_counts(sample, options, origin)
    needed = (*wanted, *(name for name in sources if name in sample.names))
    table = _Table(wanted, formulas, bins, options, origin)
    return Plan(
        entries=table.entries,
        columns=tuple(dict.fromkeys(needed)),
        basket=options.basket,
        shown={"derived": tuple(formulas)} if formulas else {},
        left_out=left_out,
        keeps_empty=True,
    )


def _ask_about_counts(sample: Sample, options: Options, origin: Origin) -> None:
    """Ask whether a table with one row for each combination is a table of frequencies."""
    counts = [c for c in sample.with_role("count") if c.is_numbers and c.serial_prefix == ""]
    if not counts or options.layout or options.weight or options.derive or options.columns:
        return
    others = [c.cells for c in sample.profiles if c is not counts[0] and c.role != "id"]
    if all(len(set(cells)) <= _FEW_VALUES for cells in others) and (
        len(set(zip(*others, strict=True))) == len(sample.rows)
    ):
        raise AmbiguousInputError(
            f"Column {counts[0].name!r} of {origin.name} may count the cases of each row.",
            [{"weight": counts[0].name}, {"layout": "table"}],
        )


class _Table:
    """Turns each column into items."""

    def __init__(
        self,
        wanted: list[str],
        formulas: dict[str, Formula],
        bins: Bins,
        options: Options,
        origin: Origin,
    ) -> None:
        self.wanted, self.formulas, self.bins = wanted, formulas, bins
        self.options, self.origin = options, origin
        self.left_out: dict[str, str] = {}
        self.notes: list[str] = []

    def entries(self, scan: Scan) -> Entries:
        known = dict(scan.columns)
        weights = known[self.options.weight].cells().to_numpy() if self.options.weight else None
        columns = [self._attribute(name, known[name], weights) for name in self.wanted]
        for name, formula in self.formulas.items():
            result = formula.evaluate(known, scan.n_rows, folds=self._folds)
            known[name] = encode(result)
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
                'Name some with columns=COLUMN, or if each line is a basket give layout="lines".',
            )
        codes, first = np.empty((scan.n_rows, len(used)), np.uint32), 0
        for place, column in enumerate(used):
            np.add(column.codes, first, out=codes[:, place])
            first += len(column.values)
        items = Column(codes.ravel(), pl.concat([column.values for column in used]))
        offsets = np.arange(scan.n_rows + 1) * len(used)
        return Entries(items, offsets, left_out=self.left_out, notes=tuple(self.notes))

    @property
    def _folds(self) -> bool:
        return self.origin.is_text and not self.options.keep_case

    def _attribute(self, name: str, column: Column, weights: Longs | None) -> Column | None:
        """Return the column with an item for each value, or None if it is no attribute."""
        if column.values.dtype.is_nested():
            self.left_out[name] = "it holds lists"
            return None
        rows = column.counts()
        counts = rows if weights is None else np.bincount(column.codes, weights, len(rows))
        values = without_missing(column.values)
        values = values.set(pl.Series(rows == 0), None) if not rows.all() else values
        numbers = _as_numbers(values, rows)
        is_asked = name in (*self.options.columns, *self.formulas, *self.bins.by_column)
        if not is_asked and (reason := self._reason_to_leave(name, values, numbers, rows)):
            self.left_out[name] = reason
            return None
        if numbers is None:
            if name in self.bins.by_column:
                raise BasketryError(f"bins needs numbers, and column {name!r} holds text.")
            labels = (
                as_labels(Column(np.arange(len(values), dtype=np.uint32), values))
                .cells()
                .cast(pl.String)
            )
            labels = (
                merge_spellings(labels, counts, keep_case=not self._folds)
                if self.origin.is_text
                else labels
            )
        else:
            labels = label_numbers(numbers, counts, self.bins, name)
            labels = labels.fill_null(values) if values.dtype == pl.String else labels
        distinct = encode(labels)
        return column.recode(distinct.codes, (f"{name}=" + distinct.values).rename("item"))

    def _reason_to_leave(
        self, name: str, values: pl.Series, numbers: pl.Series | None, rows: Longs
    ) -> str | None:
        distinct = values.drop_nulls()
        n_filled = int(rows[values.is_not_null().to_numpy()].sum())
        if not n_filled:
            return "it is empty"
        if values.dtype.is_float() and not is_id_name(name):
            return None
        n_distinct = distinct.n_unique()
        is_many, is_unique = n_distinct > _FEW_VALUES, n_distinct == n_filled > 1
        is_key = role_of(name) == "basket" or (
            role_of(name) is None and 1.5 < n_filled / n_distinct < 100 and _are_serial(distinct)
        )
        if is_key and is_many and not is_unique and not self._is_settled:
            raise AmbiguousInputError(
                f"Column {name!r} of {self.origin.name} repeats, as in order lines.",
                [{"layout": "long", "basket": name}, {"layout": "table"}],
            )
        if is_id_name(name) and (is_unique or is_many):
            return "it is an id"
        if numbers is not None:
            spread = numbers.to_frame().select(pl.first().max() - pl.first().min()).item()
            is_serial = is_unique and is_many and spread == n_filled - 1
            return "it numbers the rows" if is_serial and role_of(name) is None else None
        if is_many and (
            values.dtype.is_temporal() or mostly(map(DATE.fullmatch, distinct.cast(pl.String)[:50]))
        ):
            return "it holds dates"
        is_long = distinct.cast(pl.String).str.len_chars().to_numpy().mean() > _LONG_TEXT
        if n_distinct > (0.5 if not is_long else 0.1) * n_filled and (
            is_many or (is_unique and n_filled >= 8)
        ):
            return "it is an id or free text"
        return None

    @property
    def _is_settled(self) -> bool:
        options = self.options
        return bool(options.layout or options.derive or options.columns or options.bins)


def _are_serial(values: pl.Series) -> bool:
    """Say whether values are numbered nearly without a gap, as orders are and measures are not."""
    if len(values) <= _FEW_VALUES or values.dtype.is_temporal():
        return False
    numbers = values.cast(pl.String).str.extract(r"^[A-Za-z_#-]*([0-9]{1,18})$").cast(pl.Int64)
    if numbers.has_nulls():
        return False
    distinct = numbers.unique().sort()
    is_large = len(distinct) > 1000 or distinct[0] >= 10_000
    return bool(is_large and distinct[-1] - distinct[0] < 1.2 * len(distinct))


def _as_numbers(values: pl.Series, rows: Longs) -> pl.Series | None:
    """Read a column as numbers if nearly all its cells are, and none is a code such as 007."""
    if values.dtype != pl.String:
        return parse_numbers(values) if values.dtype.is_numeric() else None
    n_filled = rows[values.is_not_null().to_numpy()].sum()

    def is_usual(flags: pl.Series) -> bool:
        return bool(rows[flags.fill_null(False).to_numpy()].sum() >= max(1, 0.8 * n_filled))

    if not is_usual(values.str.contains("^[^A-Za-z]")) or values.str.contains("^0[0-9]").any():
        return None
    numbers = parse_numbers(values)
    return numbers if is_usual(numbers.is_not_null()) else None
