"""The passes over the input, in which the local reader's code filters rows and extracts items.

A *kind of line* is a distinct item together with what its line says about it, such as its name and
its category. Only these kinds, with their numbers of lines, go to the driver to be named.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.messages import Message
from basketry.reading.amounts import LINES_COMPARED, price_and_quantity
from basketry.reading.cleaning import merge_spellings
from basketry.reading.columns import Column
from basketry.reading.dates import holds_dates
from basketry.reading.filtering import filter_rows, without_headers
from basketry.reading.recipe import Recipe
from basketry.reading.sources.scan import Scan
from basketry.reading.values import as_labels
from basketry.reading.witnesses import find_witnesses, with_witnesses
from basketry.spark.blocks import Packed
from basketry.spark.sources import Lines, Rows
from basketry.spark.worker import Parcel, with_report

#: A table of kinds has the columns ITEM, then "detail 0" and so on, and N_LINES.
ITEM, N_LINES = "item", "n_lines"


class Conventions(NamedTuple):
    """What must be known about a whole column of text before any part of it can be read."""

    #: For each column, the values that settle its decimal mark or its order of day and month.

    witnesses: dict[str, pl.Series]
    #: For each column that a condition tests, each distinct `name` with its number of lines.
    names: dict[str, pl.DataFrame]

    def plus(self, other: "Conventions") -> "Conventions":
        """Combine the conventions that two parts show."""
        return Conventions(
            {n: _join_witnesses(each, other.witnesses[n]) for n, each in self.witnesses.items()},
            {n: _add_lines(each, other.names[n]) for n, each in self.names.items()},
        )

    def spellings(self) -> dict[str, dict[str, str]]:
        """Return, for each column, the spellings that are merged into another."""
        found = {}
        for column, table in self.names.items():
            merged = merge_spellings(table["name"], table[N_LINES].to_numpy(), keep_case=False)
            pairs = pl.DataFrame({"from": table["name"], "to": merged})
            found[column] = dict(pairs.filter(pl.col("from") != pl.col("to")).rows())
        return found


class EntryBlock(NamedTuple):
    """The entries of a block that pass the filters. Consecutive lines of a basket are one row."""

    #: Each entry is a row number of `kinds`.
    rows: Packed
    kinds: pl.DataFrame
    #: The cells that say which basket each row is in, and describe that basket.
    cells: pl.DataFrame
    #: The price, the quantity and the revenue of each entry, where those are read.
    money: dict[str, Column]


class ScanReport(NamedTuple):
    """What the executors report to the driver about the input rows."""

    kinds: pl.DataFrame
    dropped: Counter[str]
    n_meeting: Longs
    n_returns: int
    n_cells: int
    notes: tuple[str, ...]
    time_witnesses: pl.Series | None
    #: The distinct prices and quantities of the first items, which show if a price is a line total.
    priced: pl.DataFrame | None

    def plus(self, other: "ScanReport") -> "ScanReport":
        """Combine the reports of two parts."""
        times, priced = self.time_witnesses, self.priced
        if times is not None and other.time_witnesses is not None:
            times = _join_witnesses(times, other.time_witnesses)
        if priced is not None and other.priced is not None:
            priced = _first_priced(_add_lines(priced, other.priced))
        return ScanReport(
            _add_lines(self.kinds, other.kinds),
            self.dropped + other.dropped,
            self.n_meeting + other.n_meeting,
            self.n_returns + other.n_returns,
            self.n_cells + other.n_cells,
            self.notes,
            times,
            priced,
        )


def scan_batches(
    opener: Rows | Lines, recipe: Recipe, batches: Iterator[Any], job: Job
) -> Iterator[Scan]:
    """Yield the columns of each block of a partition."""
    for source in opener.open(batches):
        with _counted_in_parts():
            scan = source.scan(recipe.scanned, recipe.plan.pool, job)
        yield without_headers(scan) if recipe.origin.is_text else scan


def columns_with_conventions(recipe: Recipe) -> list[str]:
    """Return the columns whose text is read as numbers, or tested by a condition."""
    options = recipe.options
    numbers = [recipe.plan.quantity, options.weight, options.revenue, recipe.per_line.get("price")]
    tested = [name for condition in recipe.conditions for name in condition.columns]
    return list(dict.fromkeys(filter(None, [*numbers, *tested])))


def survey(recipe: Recipe, texts: list[str], scans: Iterator[Scan]) -> Iterator[Parcel]:
    """Yield the scans unchanged, then report the conventions of the columns named in `texts`."""
    folds = recipe.origin.is_text and not recipe.options.keep_case
    # The names of baskets and customers are too many for the driver, and keep their spelling.
    ids = {*recipe.plan.basket, recipe.plan.id, *recipe.visits.columns.get("customer", ())}
    tested = {name for each in recipe.conditions for name in each.columns if folds} - ids

    def of_scan(scan: Scan) -> Conventions:
        witnesses = {name: find_witnesses(scan.columns[name].values) for name in texts}
        return Conventions(
            witnesses, {name: _count_spellings(scan.columns[name]) for name in tested}
        )

    return with_report(((scan, of_scan(scan)) for scan in scans), Conventions.plus)


def extract_entries(
    recipe: Recipe, witnesses: Mapping[str, pl.Series], scans: Iterator[Scan]
) -> Iterator[Parcel]:
    """Yield the entries of each scan that pass the filters, then report them."""
    return with_report((_extract(recipe, witnesses, scan) for scan in scans), ScanReport.plus)


def basket_columns(recipe: Recipe) -> list[str]:
    """Return the columns that say which basket a row is in, or describe it."""
    plan, visits = recipe.plan, sorted(recipe.visits.names)
    names = [*plan.basket, plan.id, *plan.scopes, *visits, recipe.options.weight, *recipe.context]
    return list(dict.fromkeys(filter(None, names)))


def _extract(
    recipe: Recipe, witnesses: Mapping[str, pl.Series], raw: Scan
) -> tuple[EntryBlock | None, ScanReport]:
    plan, options = recipe.plan, recipe.options
    told = {name: with_witnesses(raw.columns[name], each) for name, each in witnesses.items()}
    with _counted_in_parts():
        scan = replace(raw, columns=raw.columns | told)
        is_text = recipe.origin.is_text
        scan = filter_rows(scan, plan, recipe.conditions, options, is_text, is_whole=False)
        entries = plan.entries(scan)
    items = as_labels(entries.items)
    codes, kinds = _find_kinds(items, [as_labels(scan.columns[n]) for n in recipe.item_details])

    carried = {name: scan.columns[name] for name in basket_columns(recipe)}
    offsets = entries.offsets
    if offsets is None:
        is_first = np.arange(scan.n_rows) == 0
        for column in carried.values():
            is_first[1:] |= column.codes[1:] != column.codes[:-1]
        offsets = np.append(np.flatnonzero(is_first), scan.n_rows)
        carried = {name: column.keep(is_first) for name, column in carried.items()}
    cells = pl.DataFrame({name: column.cells() for name, column in carried.items()})

    paid = (plan.quantity, options.revenue, recipe.per_line.get("price"))
    has_money = options.revenue or options.price or options.catalog is not None
    money = {name: scan.columns[name] for name in paid if name and has_money}
    times = recipe.visits.columns.get("time")
    report = ScanReport(
        kinds=_add_lines(kinds.filter(pl.col(N_LINES) > 0)),
        dropped=Counter(scan.dropped),
        n_meeting=np.array(scan.n_meeting),
        n_returns=entries.n_returns,
        n_cells=len(codes) + len(offsets),
        notes=entries.notes,
        time_witnesses=_time_witnesses(scan.columns[times[0]]) if times else None,
        priced=_count_priced(items, *price_and_quantity(scan, plan, options)),
    )
    entered = EntryBlock(Packed.of(Sets(offsets, codes)), kinds.drop(N_LINES), cells, money)
    return entered if scan.n_rows else None, report


def _find_kinds(items: Column, details: list[Column]) -> tuple[Ids, pl.DataFrame]:
    """Return the kind of each entry, and the table of those kinds."""
    if not details:
        return items.codes, pl.DataFrame({ITEM: items.values, N_LINES: items.counts()})
    columns = {ITEM: items} | {f"detail {place}": each for place, each in enumerate(details)}
    lines = pl.DataFrame({name: column.codes for name, column in columns.items()})
    kinds = lines.group_by(*columns).agg(pl.len().cast(pl.Int64).alias(N_LINES))
    numbered = lines.join(
        kinds.with_row_index(), on=list(columns), how="left", maintain_order="left"
    )
    values = {name: column.values.gather(kinds[name]) for name, column in columns.items()}
    return numbered["index"].cast(pl.UInt32).to_numpy(), kinds.with_columns(**values)


def _time_witnesses(column: Column) -> pl.Series:
    if column.values.dtype.is_temporal():
        return column.values.clear()
    return find_witnesses((column.pruned() if column.values.dtype.is_numeric() else column).values)


def _count_priced(items: Column, price: Column | None, units: Column | None) -> pl.DataFrame | None:
    if not (price and units):
        return None
    cells = {ITEM: items.cells().cast(pl.String), "price": price.cells(), "units": units.cells()}
    return _first_priced(
        _add_lines(pl.DataFrame(cells).with_columns(pl.lit(1, pl.Int64).alias(N_LINES)))
    )


def _first_priced(priced: pl.DataFrame) -> pl.DataFrame:
    return priced.sort(pl.exclude(N_LINES)).head(LINES_COMPARED)


def _count_spellings(column: Column) -> pl.DataFrame:
    """Count the lines of each value that has letters, and so could be spelled in several ways."""
    table = pl.DataFrame({"name": column.values, N_LINES: column.counts()})
    is_worded = pl.col("name").str.contains(r"[\p{L}\xa0\u202f]") & (not holds_dates(column.values))
    return _add_lines(table.filter(is_worded))


def _add_lines(*tables: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(tables, how="vertical_relaxed").group_by(pl.exclude(N_LINES)).sum()


def _join_witnesses(first: pl.Series, second: pl.Series) -> pl.Series:
    both = pl.concat([first.to_frame(), second.to_frame()], how="vertical_relaxed")
    return find_witnesses(both.to_series())


@contextmanager
def _counted_in_parts() -> Iterator[None]:
    """If an error gives a row number, add that it is counted within one part of the input."""
    try:
        yield
    except BasketryError as error:
        if not re.search(r"\b(row|line) \d", error.fact):
            raise
        remark = " Spark reads in parts, and counts from the start of one."
        raise BasketryError(Message(error.fact, remark), error.hint) from None
