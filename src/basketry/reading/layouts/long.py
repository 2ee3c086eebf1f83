"""Order lines: each row names a basket and one of its items."""

from collections.abc import Iterator, Mapping
from itertools import chain, permutations

from basketry.errors import BasketryError
from basketry.messages import use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.candidates import Candidate, KeyRank
from basketry.reading.layouts.choice import ColumnChoice, likeliest, rank_readings
from basketry.reading.layouts.offers import Offer, Strength, ask_which
from basketry.reading.layouts.plan import Plan
from basketry.reading.layouts.shortlists import named_items, possible_items
from basketry.reading.sample import (
    Profile,
    Sample,
    columns_differ,
    keep_apart,
    repeat_in_rows,
)
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import hints_at_basket, is_id_name, visit_rank


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if a column is named as a key, or repeats as one, beside one of items."""
    if options.item or not sample.has_columns:
        return
    columns = sample.apart_from(options.roles)
    if not sample.has_header:
        yield from _offers_without_header([c for c in columns if c.distinct], options)
        return
    has_items, is_pair = bool(named_items(sample, options)), len(sample.names) == 2
    numbered = set(chain.from_iterable(sample.series))
    plain = [column for column in columns if column.name not in numbered]
    pair = sample.profiles
    are_lines = is_pair and _could_be_lines(*pair)
    if has_items and (options.basket or options.customer or are_lines or _names_a_key(sample)):
        yield Offer("long", Strength.STRONG)
    elif options.basket or options.quantity:
        return
    elif are_lines and _runs_come_second(*pair):
        # Either the order number comes second, or the lines are sorted by the product's code.
        for key, item in permutations(pair[::-1]):
            if key.is_codes:
                yield Offer("long", Strength.HINTED, {"basket": key.name, "item": item.name})
    elif any(_is_key(column, plain, has_items=has_items) for column in plain):
        yield Offer("long", Strength.SHOWN)
    elif is_pair and has_items:
        yield Offer("long", Strength.HINTED)
    elif are_lines and pair[1].is_words and keep_apart(pair):
        yield Offer("long", Strength.HINTED, {"basket": pair[0].name, "item": pair[1].name})
    elif plain[2:] and any(map(_could_be_key, plain)) and any(c.is_words for c in plain):
        yield Offer("long", Strength.POSSIBLE)


def plan(sample: Sample, options: ReadOptions, origin: Origin) -> Plan:
    """List the columns that could be the basket and the item. The rows then settle it."""
    if len(sample.names) < 2:
        raise BasketryError(
            f"Order lines need a basket column and an item column, and {origin.name} has only one.",
            "If each line is a basket, give ",
            use(layout="lines"),
            ".",
        )
    return ColumnChoice(sample, options, origin).first_plan()


def ask_if_order_lines(
    sample: Sample, columns: Mapping[str, Column], options: ReadOptions, origin: Origin
) -> None:
    """Ask about a table in which an id repeats, beside a column that varies as items do."""
    known = {
        name: Candidate(sample[name], column)
        for name, column in columns.items()
        if name in sample.names and name not in sample.list_columns
    }
    many = sorted((c for c in known.values() if c.repeats_like_ids), key=lambda c: -c.n_distinct)
    if not many:
        return
    items = [known[name] for name in possible_items(sample, options) if name in known]
    keys = [key for key in many if key.is_id() or any(map(key.never_repeats, items))]
    # The product's code also comes in runs if the lines are sorted by it, so the keys rank alike.
    for key in keys:
        if key.key_rank in (KeyRank.POSSIBLE, KeyRank.RUNS):
            key.key_rank = KeyRank.ID
    if readings := likeliest([each for each in rank_readings(keys, items) if each.item_rank]):
        found = [Offer("long", Strength.HINTED, each.as_options()) for each in readings]
        fact = f"Column {readings[0].key.name!r} of {origin.name} repeats as order numbers do."
        raise ask_which(fact, [*found, Offer("table", Strength.USUAL)])


def _names_a_key(sample: Sample) -> bool:
    """Say whether the header has anything that could tell one basket from the next."""
    is_named = (hints_at_basket(n) or visit_rank("time", n) is not None for n in sample.names)
    roles = ("basket", "customer", "id", "date")
    return bool(sample.with_role(*roles)) or any(is_named)


def _is_key(key: Profile, columns: list[Profile], *, has_items: bool) -> bool:
    """Say whether a column repeats as order numbers do, beside one that could hold items."""
    if key.is_flags and (key.role != "customer" or len(key.distinct) > 1):
        return False
    others = [column for column in columns if column is not key]
    if key.role not in (None, "id", "basket", "customer") or key.is_unique:
        return False
    if key.role == "customer":
        return key.is_in_runs and any(is_id_name(column.name) for column in others)
    if key.role == "basket":
        repeats = len(key.distinct) > len(key.filled) / 40
    elif len(others) == 1:
        is_long = key.serial_prefix is not None and len(min(key.distinct)) > 3
        repeats = key.has_short_runs or (is_long and _could_be_lines(*columns))
        repeats = repeats and key is columns[0]
    else:
        # Measures come in short runs by chance, but they do not count up and are seldom long.
        is_measure = key.is_numbers and not key.counts_up and min(map(len, key.distinct)) <= 5
        repeats = len(key.distinct) > 3 and key.has_short_runs and (has_items or not is_measure)
    return repeats and (len(others) == 1 or has_items or any(c.is_words for c in others))


def _could_be_lines(first: Profile, second: Profile) -> bool:
    """Say whether few pairs of values come twice, as few orders list an item twice."""
    n_pairs = len(set(zip(first.cells, second.cells, strict=True)))
    are_labels = not any(c.is_amounts or c.is_dates for c in (first, second))
    return are_labels and n_pairs > 0.9 * len(first.cells)


def _runs_come_second(first: Profile, second: Profile) -> bool:
    """Say whether, of two columns with unknown names, only the second comes in runs."""
    is_key = _could_be_key(second) and second.has_short_runs
    return first.role is second.role is None and is_key and not first.is_in_runs


def _could_be_key(column: Profile) -> bool:
    return len(column.distinct) > 3 and not column.is_unique and column.is_codes


def _offers_without_header(columns: list[Profile], options: ReadOptions) -> Iterator[Offer]:
    """Offer the first column whose codes repeat as the basket, and a varied one as the item."""
    if options.basket and len({column.is_words for column in columns}) > 1:
        yield Offer("long", Strength.SHOWN)
    if options.basket or len(columns) < 2:
        return
    keys = [c for c in columns if _could_be_key(c) and (c is columns[0] or c.has_short_runs)]
    key, is_pair = [*keys, columns[0]][0], len(columns) == 2
    others = [column for column in columns if column is not key]
    labels = [c for c in others if not (c.is_dates or c.is_amounts)] or others
    item = next(c for c in labels if 3 * len(c.distinct) >= max(len(x.distinct) for x in labels))
    repeats = key.serial_prefix is not None and not key.is_unique and len(key.distinct) > 1
    if repeats and is_pair and key is columns[0] and item.is_words and item.serial_prefix is None:
        strength = Strength.STRONG
    elif repeats and key.counts_up and len(key.cells) > 10:
        strength = Strength.HINTED
    elif repeat_in_rows(columns) and not (key.has_short_runs or (key.is_codes and key.is_words)):
        return
    else:
        is_hinted = (is_pair or key.is_codes) and columns_differ(columns)
        strength = Strength.HINTED if is_hinted else Strength.POSSIBLE
    yield Offer("long", strength, {"basket": key.name, "item": item.name})
