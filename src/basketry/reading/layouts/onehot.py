"""A column for each item, with a flag or a quantity for each basket."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.messages import Message, one_of, use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.offers import Offer, Strength
from basketry.reading.layouts.plan import Entries, Plan, find_id, span_of
from basketry.reading.sample import NUMBER, Profile, Sample, are_padded, is_absent, is_flag, mostly
from basketry.reading.sources.scan import Origin, Pool, PooledCells, Scan
from basketry.reading.values import NO, YES, parse_numbers, without_missing
from basketry.reading.vocabulary import is_id_name

_NOT_GOODS = ("attribute", "price", "count")
_FEW_ROWS = 20


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if most of the columns hold flags, or quantities that are often zero."""
    if not sample.has_header:
        is_grid = len(sample.names) > 2 and len(sample.rows) > 1 and sample.is_rectangular
        if is_grid and all(cell in ("0", "1", "") for row in sample.rows for cell in row):
            yield Offer("onehot", Strength.CERTAIN)
        elif is_grid and mostly((column.is_flags for column in sample.profiles), 0.7):
            yield Offer("onehot", Strength.USUAL)
        return
    free = sample.apart_from(options.roles)
    columns = [c for c in free if not _is_id(c, sample) and (c.is_flags or not c.is_dates)]
    amounts = [column for column in columns if _holds_amounts(column)]
    flags = [column for column in amounts if column.is_flags]
    if not any(column.distinct for column in amounts) or len(amounts) < 0.7 * len(columns):
        return
    # A column called "stock" or "item" is just one of the goods, if it is one of many like it.
    is_contested = any(
        c not in amounts or len(amounts) < 5 for c in sample.with_role("item", "list")
    )
    clear = Offer("onehot", Strength.SHOWN if is_contested else Strength.CERTAIN)
    # One program writes all its flags alike, so yes and no beside 0 and 1 suggest attributes.
    if len(amounts) < 5 and len({column.is_numbers for column in flags if column.distinct}) > 1:
        clear = Offer("onehot", Strength.HINTED)
    if len(flags) == len(columns):
        if len(columns) > 1 or len(sample.names) == 1 or _is_id(sample.profiles[0], sample):
            yield clear
        return
    odd = [c for c in columns if c not in amounts or (not c.is_flags and _is_measure(c))]
    goods = [column for column in amounts if column not in odd]
    absent = sum(column.absent_share for column in goods) / max(1, len(goods))
    is_ragged = not any(column.distinct for column in flags) and are_padded(amounts)
    if len(goods) < max(2, 0.7 * len(columns)) or absent < 0.2 or is_ragged:
        return
    # A toolkit's file with a class beside its yes and no is about that class.
    if any(c.name in origin.nominal for c in odd) and any(len(c.distinct) > 1 for c in flags):
        return
    has_only_remarks = len(flags) == len(amounts) >= 0.9 * len(columns)
    if has_only_remarks or (not odd and (absent >= 0.5 or len(sample.rows) < _FEW_ROWS)):
        yield clear
        return
    if odd:
        yield Offer("onehot", Strength.HINTED, {"context": [column.name for column in odd]})
    if all(column in amounts for column in odd):
        yield Offer("onehot", Strength.HINTED)


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Take every column of flags or numbers as an item."""
    free = sample.apart_from(options.roles)
    ids = [column for column in free if _is_id(column, sample)]
    row_id = None if options.basket else find_id(ids)
    others = [c for c in free if c in ids or not _holds_amounts(c)]
    items = options.columns or tuple(column.name for column in free if column not in others)
    if not items:
        raise BasketryError(
            f"No column of {origin.name} holds flags or quantities, as a one-hot table does.",
            Message("For columns of attributes, give ", use(layout="table"), "."),
        )
    labels = pl.Series([origin.labels.get(name, name) for name in items], strict=False)
    spellings = Counter(chain.from_iterable(sample[name].cells for name in items[:20]))
    absent = next((cell for cell, _ in spellings.most_common() if cell and is_absent(cell)), "0")
    return Plan(
        entries=lambda scan: _entries(scan, labels),
        pool=Pool(items, absent=absent),
        basket=options.basket,
        id=row_id,
        shown={"items": span_of(items)},
        left_out={
            column.name: "it holds no quantities"
            for column in others
            if column.name != row_id and not options.columns
        },
        keeps_empty=True,
    )


def _is_id(column: Profile, sample: Sample) -> bool:
    if column.role == "id" and (column is sample.profiles[0] or column.is_unique):
        return True
    if is_id_name(column.name) and not column.is_flags and column.absent_share < 0.3:
        return True
    if column is not sample.profiles[0] or column.is_flags or not column.is_unique:
        return False
    is_serial = column.serial_prefix is not None and len(column.filled) == len(column.cells)
    return column.is_words or (is_serial and (column.counts_up or len(min(column.distinct)) > 2))


def _holds_amounts(column: Profile) -> bool:
    if column.is_flags:
        return True
    if all(map(is_flag, column.distinct)):
        return False
    return column.fits(lambda cell: NUMBER.fullmatch(cell) or is_flag(cell), 70)


def _is_measure(column: Profile) -> bool:
    """Say whether a column of numbers is more like an age or a total than like a quantity."""
    return column.role in _NOT_GOODS or (column.absent_share == 0 and len(column.cells) >= 5)


def _entries(scan: Scan, labels: pl.Series) -> Entries:
    assert scan.cells is not None
    offsets, cells, places = scan.cells
    assert places is not None
    values = without_missing(cells.values)
    amounts = parse_numbers(values)
    if values.dtype == pl.String:
        words = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
        amounts = amounts.fill_null(values.str.to_lowercase().replace_strict(words, default=None))
    if (is_wrong := cells.flags(amounts.is_null() & values.is_not_null())).any():
        cell = int(is_wrong.argmax())
        raise BasketryError(
            f"A one-hot table must hold flags or quantities, "
            f"got {values[int(cells.codes[cell])]!r} "
            f"in column {labels[int(places[cell])]!r}, "
            f"data row {np.searchsorted(offsets, cell, 'right'):,}.",
            "Correct that cell, or give ",
            one_of([use(context=str(labels[int(places[cell])])), use(layout="table")]),
            ".",
        )
    bought = PooledCells(offsets, Column(places, labels))
    if (is_absent := cells.flags(amounts.fill_null(0) <= 0)).any():
        bought = bought.keep(~is_absent)
    return Entries(bought.pooled, bought.offsets, int(np.count_nonzero(cells.flags(amounts < 0))))
