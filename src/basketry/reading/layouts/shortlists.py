"""The columns of order lines that could play each role, going by the header and first rows."""

import re
from typing import NamedTuple

from basketry.options.reading import ReadOptions
from basketry.reading.sample import Profile, Sample
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import (
    hints_at_basket,
    is_id_name,
    is_place_name,
    names_a_title,
    visit_rank,
)

_MOST_CANDIDATES = 10
_COUNTER = re.compile(r"\D{0,3}0*\d{1,5}")


class Shortlist(NamedTuple):
    """The columns to compare, once their rows are read."""

    keys: list[str]
    items: list[str]
    #: A column of days, which may divide a customer's lines into visits.
    day: str | None

    @property
    def names(self) -> list[str]:
        """All the columns."""
        return list(dict.fromkeys([*self.keys, *self.items, *filter(None, [self.day])]))


def shortlist(
    sample: Sample,
    options: ReadOptions,
    origin: Origin,
    *,
    all_keys: bool = False,
    all_items: bool = False,
) -> Shortlist:
    """List the columns that are named for each role or, if asked or if none is, all that fit it."""
    keys, day = list(options.basket[:1]) or _named_keys(sample, options), None
    if not options.basket and (all_keys or not keys):
        keys += [
            *_possible_keys(sample, options),
            *([options.customer] if options.customer else []),
        ]
        day = options.time or next(iter(sample.ranked_for("time", {options.item})), None)
    elif not options.basket and not origin.can_reread:
        # The key may have gaps further down, and a stream gives no second chance to replace it.
        keys += [name for name in _possible_keys(sample, options) if sample[name].has_short_runs]
    items = [options.item] if options.item else named_items(sample, options)
    if items and not options.item:
        free = sample.apart_from(options.roles)
        items += [c.name for c in free if names_a_title(c.name) and not c.role]
    if not options.item and (all_items or not items):
        quantities = quantity_choices(sample, options)
        items += [name for name in possible_items(sample, options) if name not in quantities]
    return Shortlist(list(dict.fromkeys(keys)), list(dict.fromkeys(items)), day)


def _named_keys(sample: Sample, options: ReadOptions) -> list[str]:
    """List the columns that are named as order numbers."""
    return [
        column.name
        for column in sample.profiles
        if sample.has_header and (column.role == "basket" or hints_at_basket(column.name))
        # "Bill" may hold the amount, and "Tid" is Swedish for the time.
        if column.name != options.item and not (column.is_amounts or column.is_clocks)
    ]


def named_items(sample: Sample, options: ReadOptions) -> list[str]:
    """List the columns that are named as items."""
    return [
        column.name
        for column in sample.with_role("item", "list")
        if column.name not in options.roles
        and not (
            len(sample.names) > 2 and column.is_flags and column.distinct and not column.is_numbers
        )
    ]


def _possible_keys(sample: Sample, options: ReadOptions) -> list[str]:
    """List the columns that the first rows do not rule out as the basket, likeliest first."""
    taken = {options.item, options.weight, options.price, options.revenue, *sample.list_columns}
    columns = [
        column
        for column in sample.apart_from(taken)
        if column.role not in ("price", "quantity", "item", "list", "category")
        if not column.is_amounts and (column.is_numbers or not column.is_flags)
    ]

    def doubt(column: Profile) -> tuple[bool, bool]:
        is_id = is_id_name(column.name) or visit_rank("customer", column.name) is not None
        return 2 * len(column.filled) < len(column.cells), not (is_id or column.has_short_runs)

    return [column.name for column in sorted(columns, key=doubt)[:_MOST_CANDIDATES]]


def possible_items(sample: Sample, options: ReadOptions) -> list[str]:
    """List the columns that the first rows do not rule out as the item, likeliest first."""
    free = sample.apart_from({*options.roles, *sample.list_columns})
    if len(sample.names) == 2:
        free.sort(key=lambda column: column.role != "basket")
        return [column.name for column in free[-1:]]
    columns = [
        column
        for column in free
        if column.role not in ("basket", "date", "price", "quantity") and column.filled
        if not (column.is_dates or column.is_amounts or (column.is_flags and not column.is_numbers))
    ]
    columns.sort(key=lambda column: (not column.is_words, -len(column.distinct)))
    return [column.name for column in columns[:_MOST_CANDIDATES]]


def quantity_choices(sample: Sample, options: ReadOptions) -> list[str | None]:
    """List the columns that could be the quantity, or None alone if there is to be none."""
    if options.quantity is not None:
        return [options.quantity or None]
    taken = {*options.roles, options.item} - set(options.context)
    named = [column for column in sample.with_role("quantity") if column.name not in taken]
    # "Units" may hold "kg" and "each".
    return [column.name for column in named if len(named) == 1 or not column.is_words] or [None]


def scope_columns(
    sample: Sample, origin: Origin, keys: tuple[str, ...] | list[str]
) -> tuple[str, ...]:
    """Return the columns for the place and the day, if a key could be a counter that restarts."""
    orders = [sample[name] for name in keys if sample[name].role in ("basket", None)]
    is_counter = any(_COUNTER.fullmatch(cell) for key in orders for cell in key.distinct)
    if not (is_counter or (orders and len(origin.paths) > 1)):
        return ()
    places = [name for name in sample.names if is_place_name(name) or name in origin.partitions]
    days = [name for name in sample.ranked_for("time") if sample[name].is_dates]
    scopes = dict.fromkeys([*places, *days[:1]])
    return tuple(name for name in scopes if name not in keys or len(keys) > 1)
