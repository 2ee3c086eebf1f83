"""A basket a line, ragged or padded."""

from itertools import chain, islice

import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.layouts.plan import Entries, Plan, find_id, pooled_entries, span_of
from basketry.reading.sample import Profile, Sample, mostly, repeat_in_rows, share_values
from basketry.reading.sources.scan import Origin, Pool, Scan
from basketry.reading.values import MISSING
from basketry.reading.vocabulary import is_id_name, numbered_run, numbered_runs, role_of, stem_of

_BESIDE_ITEMS = ("basket", "customer", "id", "date", "count", "price", "attribute")
_PLAIN_STEMS = ("", "v", "x", "c", "col", "column", "field", "var", "unnamed")


def runs_on(sample: Sample) -> bool:
    """Say whether the rows run on past a header that ends in a word such as "items"."""
    is_longer = any(any(row[len(sample.names) :]) for row in sample.rows)
    return is_longer and (len(sample.names) == 1 or role_of(sample.names[-1]) in ("list", "basket"))


def header_matches(sample: Sample) -> bool:
    """Say whether the header counts items, as "Item 1, Item 2" does."""
    run = numbered_run(sample.names)
    return bool(run) and role_of(stem_of(run[0]) or "") in ("item", "list")


def matches_layout(sample: Sample, options: ReadOptions) -> bool:
    """Say whether the columns under a header are just places for items."""
    if header_matches(sample) or (
        len(sample.names) == 1 and sample.with_role("list", "basket", "item")
    ):
        return True
    if run := numbered_run(sample.names):
        stem = stem_of(run[0]) or ""
        columns = [sample[name] for name in run]
        is_few = len(sample.rows) < 10 or not stem
        if stem in _PLAIN_STEMS and (is_few or share_values(columns)):
            return _is_padded(columns) or not repeat_in_rows(columns)
    columns = [c for c in sample.apart_from(options.roles) if c.role not in _BESIDE_ITEMS]
    return (
        len(columns) > 1
        and _is_padded(columns)
        and share_values(columns)
        and not repeat_in_rows(columns)
    )


def ask_about_series(sample: Sample, origin: Origin) -> None:
    """Ask about columns like "SYMPTOM1, VERSION1, SYMPTOM2, VERSION2" under an id."""
    runs = numbered_runs(sample.names)
    runs = [run for run in runs if len(run) == len(runs[0])]
    words = [run for run in runs if sample[run[0]].is_words]
    ids = [column for column in sample.profiles[:1] if is_id_name(column.name)]
    if len(runs) > 1 and words and ids:
        key = {} if ids[0].is_unique else {"basket": ids[0].name}
        choices: list[dict[str, object]] = [
            {"layout": "lines", "columns": run, **key} for run in words
        ]
        raise AmbiguousInputError(
            f"The numbered columns of {origin.name} may be places for items, or attributes.",
            [*choices, {"layout": "table"}],
        )


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Set aside the columns that hold no items."""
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


def _is_padded(columns: list[Profile]) -> bool:
    """Say whether some rows stop early, and none has a gap."""
    cells = zip(*(column.cells for column in columns), strict=True)
    rows = [[bool(cell) and cell not in MISSING for cell in row] for row in cells]
    is_packed = mostly(row == sorted(row, reverse=True) for row in rows)
    return is_packed and mostly((not row[-1] for row in rows), 0.2)


def _padding(sample: Sample) -> set[str]:
    """Return the words such as NA that fill up the short rows of a rectangle."""
    if not sample.is_rectangular:
        return set()
    ends = [row[-1] for row in sample.rows if row[-1] in MISSING or row[-1] == "None"]
    return {str(end) for end in ends} if len(ends) >= 0.2 * len(sample.rows) else set()


def _beside_header(sample: Sample, options: ReadOptions) -> dict[str, str]:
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
    if len(first.distinct) < 2 or not first.filled[0][-1].isdigit() or not rest.filled:
        return {}
    if first.is_dates and not rest.is_dates:
        return {name: "it holds dates"}
    if not first.is_unique or (prefix := first.serial_prefix) is None:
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
