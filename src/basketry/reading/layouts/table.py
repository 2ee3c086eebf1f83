"""A table of attributes, whose cells become items such as `sex=female`."""

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.arrays import Longs
from basketry.options.reading import ReadOptions
from basketry.reading.bins import Bins, label_numbers, parse_bins
from basketry.reading.columns import Column, encode
from basketry.reading.expressions import Formula, parse_definitions
from basketry.reading.layouts.attributes import FEW_VALUES, Attribute
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.naming import clean_names
from basketry.reading.sample import Sample
from basketry.reading.sources.grid import Origin, Scan


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Take the columns that were asked for, or all that have no other part to play."""
    formulas = parse_definitions(options, sample.names)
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


def _ask_about_counts(sample: Sample, options: ReadOptions, origin: Origin) -> None:
    """Ask whether a table with one row for each combination is a table of frequencies."""
    counts = [c for c in sample.with_role("count") if c.is_numbers and c.serial_prefix == ""]
    if not counts or options.layout or options.weight or options.derive or options.columns:
        return
    others = [c.cells for c in sample.profiles if c is not counts[0] and c.role != "id"]
    if all(len(set(cells)) <= FEW_VALUES for cells in others) and (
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
        options: ReadOptions,
        origin: Origin,
    ) -> None:
        self.wanted, self.formulas, self.bins = wanted, formulas, bins
        self.options, self.origin = options, origin
        self.left_out: dict[str, str] = {}
        self.notes: list[str] = []

    def entries(self, scan: Scan) -> Entries:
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
                'Name some with columns=COLUMN, or if each line is a basket give layout="lines".',
            )
        codes, first = np.empty((scan.n_rows, len(used)), np.uint32), 0
        for place, column in enumerate(used):
            np.add(column.codes, first, out=codes[:, place])
            first += len(column.values)
        items = Column(codes.ravel(), pl.concat([column.values for column in used]))
        offsets = np.arange(scan.n_rows + 1) * len(used)
        return Entries(items, offsets, left_out=self.left_out, notes=tuple(self.notes))

    def _attribute(self, name: str, column: Column, weights: Longs | None) -> Column | None:
        """Return the column with an item for each value, or None if it is no attribute."""
        if column.values.dtype.is_nested() or column.values.dtype == pl.Object:
            self.left_out[name] = "it holds lists or objects"
            return None
        attribute, options = Attribute(name, column), self.options
        is_settled = options.layout or options.derive or options.columns or options.bins
        if not is_settled and attribute.is_order_number():
            raise AmbiguousInputError(
                f"Column {name!r} of {self.origin.name} repeats, as in order lines.",
                [{"layout": "long", "basket": name}, {"layout": "table"}],
            )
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
            raise BasketryError(f"bins needs numbers, and column {name!r} holds text.")
        else:
            labels = clean_names(values.cast(pl.String), counts, options, self.origin.is_text)
        distinct = encode(labels)
        return column.recode(distinct.codes, (f"{name}=" + distinct.values).rename("item"))
