"""A basket on each line, where the lines differ in length or are padded to the same length."""

from collections.abc import Iterator
from itertools import chain, islice

import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.layouts.offers import Offer, Strength
from basketry.reading.layouts.plan import Entries, Plan, find_id, pooled_entries, span_of
from basketry.reading.sample import (
    Profile,
    Sample,
    are_padded,
    columns_differ,
    mostly,
    repeat_in_rows,
    share_values,
)
from basketry.reading.sources.scan import Origin, Pool, Scan
from basketry.reading.values import MISSING
from basketry.reading.vocabulary import is_id_name, numbered_run, role_of, stem_of

_BESIDE_ITEMS = ("basket", "customer", "id", "date", "count", "price", "attribute")
_PLAIN_STEMS = ("", "v", "x", "c", "col", "column", "field", "var", "unnamed")


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if the rows differ in length, or the columns are just places for items."""
    if not sample.has_header:
        columns = sample.apart_from(options.roles) if sample.has_columns else []
        if not columns or (are_padded(columns) and not repeat_in_rows(columns, 0.8)):
            # The last column of a table may often be empty too.
            yield Offer("lines", Strength.HINTED if columns_differ(columns) else Strength.STRONG)
    elif _runs_on(sample):
        yield Offer("lines", Strength.CERTAIN)
    elif len(sample.names) == 1 and sample.with_role("list", "basket", "item"):
        yield Offer("lines", Strength.SHOWN)
    elif sample.series and role_of(stem_of(sample.series[0][0]) or "") in ("item", "list"):
        # Numbers under such names could also be the quantities of items that are numbered.
        first = sample[sample.series[0][0]]
        is_filled = first.is_words or first.absent_share < 0.2
        yield Offer("lines", Strength.STRONG if is_filled else Strength.HINTED)
    elif not options.columns and (series := _offer_series(sample)):
        yield from series
    elif strength := _judge_columns(sample, options):
        yield Offer("lines", strength)


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Take every column as a place for items, apart from those such as an id or a date."""
    beside = (
        _beside_header(sample, options) if sample.has_header else _leading(sample, options, origin)
    )
    unused = {*beside, *options.roles}
    items = options.columns or tuple(name for name in sample.names if name not in unused)
    if not items:
        raise BasketryError(f"{origin.name} has no column left to hold the items.")
    is_open = not options.columns and items[-1] == sample.names[-1]
    padding = _padding(sample) if origin.is_text else set()
    row_id = None if options.basket else next((n for n, why in beside.items() if why == "id"), None)

    def entries(scan: Scan) -> Entries:
        found = pooled_entries(scan)
        if not padding:
            return found
        names = found.items.values
        is_padding = names.is_in(pl.Series(list(padding)).implode()).fill_null(False)
        notes = (f"{', '.join(sorted(padding))} is read as padding.",)
        return Entries(found.items.holding(names.set(is_padding, None)), found.offsets, notes=notes)

    return Plan(
        entries=entries,
        pool=Pool(items, is_open),
        basket=options.basket,
        id=row_id,
        shown={"items": span_of(items)} if sample.has_header else {},
        left_out={n: why for n, why in beside.items() if n != row_id and n not in items},
        keeps_empty=not origin.is_text,
    )


def _runs_on(sample: Sample) -> bool:
    """Say whether the rows run on past a header that ends in a word such as "items"."""
    is_open = len(sample.names) == 1 or role_of(sample.names[-1]) in ("list", "basket")
    return is_open and any(any(row[len(sample.names) :]) for row in sample.rows)


def _offer_series(sample: Sample) -> list[Offer]:
    """Offer each series of words in a header like "ID, SYMPTOM1, VERSION1, SYMPTOM2, VERSION2"."""
    runs, first = sample.series, sample.profiles[0]
    runs = [run for run in runs if len(run) == len(runs[0])]
    if len(runs) < 2 or not is_id_name(first.name):
        return []
    key = {} if first.is_unique else {"basket": first.name}
    return [
        Offer("lines", Strength.HINTED, {"columns": run, **key}, "items in its numbered columns")
        for run in runs
        if sample[run[0]].is_words
    ]


def _judge_columns(sample: Sample, options: ReadOptions) -> Strength | None:
    """Say how much the columns look like places for items, under names that do not say so."""
    columns = [c for c in sample.apart_from(options.roles) if c.role not in _BESIDE_ITEMS]
    stem = stem_of(sample.series[0][0]) if sample.series else None
    if stem in _PLAIN_STEMS:
        series = [sample[name] for name in sample.series[0]]
        if len(sample.rows) < 10 or not stem or share_values(series):
            return Strength.SHOWN if are_padded(series) or not repeat_in_rows(series) else None
    if len(columns) < 2 or not share_values(columns) or repeat_in_rows(columns):
        return None
    if are_padded(columns):
        return Strength.SHOWN
    is_table = columns_differ(columns) or repeat_in_rows(columns, 0.1)
    return None if is_table else Strength.HINTED


def _padding(sample: Sample) -> set[str]:
    """Return the words such as NA that fill up the short rows of a rectangle."""
    if not sample.is_rectangular:
        return set()
    ends = [row[-1] for row in sample.rows if row[-1] in MISSING or row[-1] == "None"]
    return {str(end) for end in ends} if len(ends) >= 0.2 * len(sample.rows) else set()


def _beside_header(sample: Sample, options: ReadOptions) -> dict[str, str]:
    """Return the columns whose names show that they hold no items, each with the reason."""
    columns = [column for column in sample.profiles if column.name not in options.roles]
    run = set(numbered_run([c.name for c in columns if c.role != "id" or c is not columns[0]]))
    if run:
        others = [
            c
            for c in columns
            if c.name not in run and (c.distinct or not c.name.lower().startswith("unnamed"))
        ]
    else:
        others = [c for c in columns[:-1] if c.role in _BESIDE_ITEMS and c.distinct]
    row_id = find_id([column for column in others if is_id_name(column.name)] or others)
    return {c.name: "id" if c.name == row_id else "it holds no items" for c in others}


def _leading(sample: Sample, options: ReadOptions, origin: Origin) -> dict[str, str]:
    """Say what the first cell of each line is, if it is not an item."""
    name, rows = sample.names[0], sample.rows
    if name in options.roles or options.columns or len(sample.names) < 2 or len(rows) < 2:
        return {}
    first = Profile(name, [row[0] for row in rows])
    rest = Profile("", list(islice(chain.from_iterable(row[1:] for row in rows), 100)))
    is_size = (row[0] == str(sum(map(bool, row)) - 1) for row in rows)
    if all(is_size) and len(first.distinct) > 1 and (len(rows) >= 10 or not rest.is_numbers):
        return {name: "it counts the items"}
    if not (first.filled and first.filled[0][-1].isdigit() and rest.filled):
        return {}
    if first.is_dates and not rest.is_dates:
        return {name: "it holds dates"}
    if len(first.distinct) < 2 or not first.is_unique or (prefix := first.serial_prefix) is None:
        return {}
    if not mostly((stem_of(cell) == stem_of(f"{prefix}1") for cell in rest.filled), 0.3):
        is_id = len(prefix) <= 3 or is_id_name(prefix) or not sample.is_rectangular
        return {name: "id"} if is_id else {}
    if first.counts_up and len(rows) >= 4 and not options.layout:
        raise AmbiguousInputError(
            f"The first cell of each line of {origin.name} counts up. It may be an id, or an item.",
            [{"layout": "lines", "basket": name}, {"layout": "lines"}],
        )
    return {}
