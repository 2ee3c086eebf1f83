"""Order lines: each row names a basket and one of its items."""

import re
from itertools import product

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.sample import Profile, Sample
from basketry.reading.sources.grid import Origin
from basketry.reading.vocabulary import hints_at_basket, is_place_name

_MOST_CHOICES = 8
_COUNTER = re.compile(r"\D{0,3}0*\d{1,5}")
_AMOUNT = re.compile(r"\W?\d+[.,](?:[1-9]\d?|0[1-9])")


def is_named_so(sample: Sample, options: ReadOptions) -> bool:
    """Say whether the header has both a basket and an item in it."""
    has_key = options.basket or sample.with_role("basket", "customer", "id", "date")
    return bool(_named_items(sample, options) and (has_key or len(sample.names) == 2))


def looks_so(sample: Sample, options: ReadOptions) -> bool:
    """Say whether a column repeats as order numbers do, beside one that could hold items."""
    columns = sample.apart_from(options.roles)
    if options.basket or options.quantity:
        return True
    return len(columns) > 1 and any(
        _repeats_like_key(column, is_one_of_two=len(columns) == 2 and column is columns[0])
        and (len(columns) == 2 or any(other.is_words for other in columns if other is not column))
        for column in columns
    )


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """Pick the basket, item and quantity columns, or list the ways to."""
    if len(sample.names) < 2:
        raise BasketryError(
            f"Order lines need a basket column and an item column, and {origin.name} has only one.",
            'If each line is a basket, give layout="lines".',
        )
    quantities = _quantity_choices(sample, options)
    items = [options.item] if options.item else _item_choices(sample, options, quantities)
    keys = [options.basket] if options.basket else _key_choices(sample, options, items, quantities)
    ways = [way for way in product(keys, items, quantities) if way[1] not in way[0]]
    if not ways:
        raise BasketryError(
            f"Order lines need a basket column and another for the item; {origin.name} has "
            f"{', '.join(sample.names)}.",
            "Name them with basket=COLUMN and item=COLUMN.",
        )
    if len(ways) > 1:
        raise _open_question(origin, ways, options, len(quantities) > 1)
    basket, item, quantity = ways[0]
    return Plan(
        entries=lambda scan: Entries(scan.columns[item]),
        columns=(item,),
        basket=basket,
        scopes=() if options.basket else _scopes(sample, basket),
        quantity=quantity,
        shown={"item": (item,)},
    )


def _scopes(sample: Sample, basket: tuple[str, ...]) -> tuple[str, ...]:
    """Return the columns for the place and the day, if the key is short enough to be a counter."""
    key = sample[basket[0]]
    if key.role != "basket" or not any(map(_COUNTER.fullmatch, key.distinct)):
        return ()
    places = [column.name for column in sample.profiles if is_place_name(column.name)]
    days = [c.name for c in sample.with_role("date") if c.is_dates and c.name.lower() != "time"]
    return (*places, *days[:1])


def _repeats_like_key(column: Profile, *, is_one_of_two: bool) -> bool:
    n_distinct, n_rows = len(column.distinct), len(column.filled)
    if column.is_unique or column.is_flags or column.role == "attribute":
        return False
    if column.role == "basket":
        return n_distinct > n_rows / 40
    if column.counts_up:
        return n_distinct > n_rows / 15 and (is_one_of_two or n_distinct > 3)
    return is_one_of_two and column.serial_prefix is not None and len(min(column.distinct)) > 3


def _named_items(sample: Sample, options: ReadOptions) -> list[str]:
    named = sample.with_role("item", "list")
    return [
        column.name
        for column in named
        if column.name not in options.roles
        and not (len(sample.names) > 2 and column.is_flags and column.distinct)
    ]


def _quantity_choices(sample: Sample, options: ReadOptions) -> list[str | None]:
    if options.quantity is not None:
        return [options.quantity or None]
    taken = {*options.roles, options.item}
    return [c.name for c in sample.with_role("quantity") if c.name not in taken] or [None]


def _item_choices(sample: Sample, options: ReadOptions, quantities: list[str | None]) -> list[str]:
    if named := _named_items(sample, options):
        return named
    free = sample.apart_from({*options.roles, *quantities})
    free = [column for column in free if column.role not in ("basket", "date", "price")]
    if len(sample.names) == 2 and len(free) == 2 and not free[0].is_words:
        return [free[1].name]
    is_sure = options.layout == "long" or options.basket or len(sample.names) == 2
    if is_sure and len(sample.names) == 2 and not sample.has_header:
        return [column.name for column in free[-1:]]
    likely = [column for column in free if column.is_words and len(column.distinct) > 1]
    return [
        column.name for column in likely + [c for c in free if c not in likely and not c.is_dates]
    ]


def _key_choices(
    sample: Sample, options: ReadOptions, items: list[str], quantities: list[str | None]
) -> list[tuple[str, ...]]:
    def named(role: str) -> list[str]:
        return [column.name for column in sample.with_role(role) if column.name != options.item]

    # A column such as "bill" may hold the amount, which cannot name a basket.
    keys = [n for n in named("basket") if not any(map(_AMOUNT.fullmatch, sample[n].distinct))]
    keys = keys or [name for name in sample.names if hints_at_basket(name) and name not in items]
    if keys:
        return [(name,) for name in keys]
    ids = [name for name in named("id") if not sample[name].is_unique]
    dates = named("date")
    if buyers := named("customer") + ids:
        visits = [(buyer, date) for buyer in buyers for date in dates[:1]]
        return [*visits, *((buyer,) for buyer in buyers)]
    free = sample.apart_from(
        {*quantities, *items[: len(items) == 1], options.weight, options.price}
    )
    free = [column for column in free if column.role != "price"]
    likely = [column for column in free if column.serial_prefix is not None and column.counts_up]
    return [(column.name,) for column in likely + [c for c in free if c not in likely]]


def _open_question(
    origin: Origin,
    ways: list[tuple[tuple[str, ...], str, str | None]],
    options: ReadOptions,
    asks_quantity: bool,
) -> AmbiguousInputError:
    choices: list[dict[str, object]] = [
        {"basket": basket[0] if len(basket) == 1 else list(basket), "item": item}
        | ({"quantity": quantity} if asks_quantity else {})
        for basket, item, quantity in ways[:_MOST_CHOICES]
    ]
    roles = zip(("basket", "item", "quantity"), zip(*ways, strict=True), strict=True)
    unsure = " and the ".join(role for role, columns in roles if len(set(columns)) > 1)
    if not (options.layout or options.item) and len(ways) > 2:
        choices.append({"layout": "table"})
    return AmbiguousInputError(
        f"{origin.name} looks like order lines, but leaves open which column is the {unsure}.",
        choices,
    )
