"""The columns of order lines that the header and the first rows leave open for each role."""

import re

from basketry.options.reading import ReadOptions
from basketry.reading.sample import Profile, Sample
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import hints_at_basket, is_id_name, is_place_name, visit_rank

_MOST_CANDIDATES = 10
_COUNTER = re.compile(r"\D{0,3}0*\d{1,5}")


def named_keys(sample: Sample, options: ReadOptions) -> list[str]:
    """List the columns that are named as order numbers."""
    return [
        column.name
        for column in sample.profiles
        if sample.has_header and (column.role == "basket" or hints_at_basket(column.name))
        # A column such as "bill" may hold the amount.
        if column.name != options.item and not column.is_amounts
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


def possible_keys(sample: Sample, options: ReadOptions) -> list[str]:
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
