"""Order lines: each row names a basket and one of its items."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import COLUMN, use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.choice import (
    MOST_CHOICES,
    Candidate,
    ItemRank,
    KeyRank,
    Reading,
    likeliest,
    rank_readings,
)
from basketry.reading.layouts.offers import Offer, Strength, ask_which
from basketry.reading.layouts.plan import Entries, Plan, ReadMore
from basketry.reading.layouts.shortlists import (
    Shortlist,
    named_items,
    possible_items,
    quantity_choices,
    scope_columns,
    shortlist,
)
from basketry.reading.sample import (
    Profile,
    Sample,
    columns_differ,
    keep_apart,
    repeat_in_rows,
    share_values,
)
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import hints_at_basket, is_id_name, visit_rank

_FEW_BASKETS = 5


def offers(sample: Sample, options: ReadOptions, origin: Origin) -> Iterator[Offer]:
    """Offer this layout if a column is named as a key, or repeats as one, beside one of items."""
    if options.item or not sample.has_columns:
        return
    columns = sample.apart_from(options.roles)
    if not sample.has_header:
        yield from _offers_without_header([c for c in columns if c.distinct], options)
        return
    has_items, is_pair = bool(named_items(sample, options)), len(columns) == 2
    numbered = set(chain.from_iterable(sample.series))
    plain = [column for column in columns if column.name not in numbered]
    if has_items and (options.basket or options.customer or _names_a_key(sample)):
        yield Offer("long", Strength.STRONG)
    elif options.basket or options.quantity or len(plain) < 2:
        return
    elif any(_is_key(key, plain, is_pair=is_pair, has_items=has_items) for key in plain):
        yield Offer("long", Strength.SHOWN)
    elif is_pair and columns[1].is_words and _seldom_repeat(*columns) and keep_apart(columns):
        yield Offer("long", Strength.HINTED, {"basket": columns[0].name, "item": columns[1].name})
    elif plain[0].is_codes and sum(column.is_words for column in plain[1:]) > 1:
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
    return _Choice(sample, options, origin).first_plan()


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
    if readings := likeliest([each for each in rank_readings(keys, items) if each.item_rank]):
        found = [Offer("long", Strength.HINTED, each.as_options()) for each in readings]
        fact = f"Column {readings[0].key.name!r} of {origin.name} repeats as order numbers do."
        raise ask_which(fact, [*found, Offer("table", Strength.USUAL)])


def _names_a_key(sample: Sample) -> bool:
    """Say whether the header has anything that could tell one basket from the next."""
    is_named = (hints_at_basket(n) or visit_rank("time", n) is not None for n in sample.names)
    roles = ("basket", "customer", "id", "date")
    return len(sample.names) == 2 or bool(sample.with_role(*roles)) or any(is_named)


def _is_key(key: Profile, columns: list[Profile], *, is_pair: bool, has_items: bool) -> bool:
    """Say whether a column repeats as order numbers do, beside one that could hold items."""
    is_flags = key.is_flags and (key.role != "customer" or len(key.distinct) > 1)
    if is_flags or key.is_unique or key.role not in (None, "basket", "customer", "id"):
        return False
    others = (column for column in columns if column is not key)
    if key.role == "customer":
        return key.is_in_runs and any(is_id_name(column.name) for column in others)
    if key.role == "basket":
        repeats = len(key.distinct) > len(key.filled) / 40
    elif is_pair:
        is_serial = key is columns[0] and key.serial_prefix is not None
        repeats = is_serial and (key.has_short_runs or len(min(key.distinct)) > 3)
    else:
        repeats = len(key.distinct) > 3 and key.has_short_runs
        repeats = repeats and (key.counts_up or has_items or not key.is_numbers or key.is_long)
    return repeats and (is_pair or has_items or any(c.is_words for c in others))


def _seldom_repeat(key: Profile, item: Profile) -> bool:
    """Say whether the values of both columns repeat, but hardly any pair of them does."""
    n_pairs = len(set(zip(key.cells, item.cells, strict=True)))
    return n_pairs > max(0.9 * len(key.cells), len(key.distinct), len(item.distinct))


def _offers_without_header(columns: list[Profile], options: ReadOptions) -> Iterator[Offer]:
    """Offer the first two columns as the basket and the item."""
    if options.basket and len({column.is_words for column in columns}) > 1:
        yield Offer("long", Strength.SHOWN)
    if options.basket or len(columns) < 2:
        return
    key, item, is_pair = columns[0], columns[1], len(columns) == 2
    repeats = key.serial_prefix is not None and not key.is_unique and len(key.distinct) > 1
    if repeats and is_pair and item.is_words and item.serial_prefix is None:
        strength = Strength.STRONG
    elif repeats and key.counts_up and len(key.cells) > (10 if share_values(columns) else 3):
        strength = Strength.HINTED
    elif repeat_in_rows(columns) and not (key.has_short_runs or (key.is_codes and key.is_words)):
        return
    else:
        is_hinted = (is_pair or key.is_codes) and columns_differ(columns)
        strength = Strength.HINTED if is_hinted else Strength.POSSIBLE
    yield Offer("long", strength, {"basket": key.name, "item": item.name})


class _Choice:
    """The choice of columns for one input.

    The columns that the header names are read first, and the others only if those have a fault.
    """

    def __init__(self, sample: Sample, options: ReadOptions, origin: Origin) -> None:
        self.sample, self.options, self.origin = sample, options, origin
        self.quantities = quantity_choices(sample, options)
        self.listed = shortlist(sample, options, origin)
        self.scopes: tuple[str, ...] = ()

    def first_plan(self) -> Plan:
        """Return the plan if the user has settled it, or else one that names the candidates."""
        options = self.options
        if options.basket and options.item and len(self.quantities) == 1:
            if options.item in options.basket:
                raise self._no_reading()
            return self._plan(options.basket, options.item, None)
        if not self.origin.can_reread:
            self.listed = self._widened(self._rank(self.sample.columns(self.listed.names)))
        if not options.basket:
            self.scopes = scope_columns(self.sample, self.origin, self.listed.keys)
        first = self._plan(options.basket, "", None)
        return replace(
            first, columns=tuple(self.listed.names), scopes=self.scopes, settle=self.settle
        )

    def settle(
        self, columns: Mapping[str, Column], read_more: ReadMore | None, is_whole: bool
    ) -> Plan:
        """Return the one reading that the `columns` support, or list those that they leave open."""
        readings = self._rank(columns)
        if read_more and (wider := self._widened(readings)) != self.listed:
            self.listed, unread = wider, [name for name in wider.names if name not in columns]
            readings = self._rank({**columns, **(read_more(unread) if unread else {})})
        if not readings:
            raise self._no_reading()
        best, key = readings[0], readings[0].key.as_key
        is_single = not key.repeats and key.n_distinct > _FEW_BASKETS
        if is_single and is_whole and not (self.options.layout or self.options.basket):
            raise self._ask_about_single_lines(readings)
        if len(self.quantities) > 1 or not self._is_clear(readings):
            raise self._ask_about_columns(readings)
        return self._plan(self.options.basket or best.basket, best.item.name, best.name)

    def _widened(self, readings: list[Reading]) -> Shortlist:
        """List more columns for each role in which the best reading has a fault."""
        has_key = has_item = False
        for best in readings[:1]:
            has_key = best.key_rank >= KeyRank.LIKE_AN_ORDER and not best.key.has_gaps
            lacks_codes = best.item.has_gaps and best.item.is_code
            has_item = best.item_rank == ItemRank.NAMED and not lacks_codes
        return shortlist(
            self.sample, self.options, self.origin, all_keys=not has_key, all_items=not has_item
        )

    def _rank(self, columns: Mapping[str, Column]) -> list[Reading]:
        """List the readings that the options allow, best first."""
        options, listed = self.options, self.listed
        known = {name: Candidate(self.sample[name], columns[name]) for name in listed.names}
        keys, items = [known[name] for name in listed.keys], [known[name] for name in listed.items]
        if options.basket:
            keys[0].key_rank = KeyRank.NAMED
        elif options.customer in listed.keys:
            known[str(options.customer)].key_rank = KeyRank.CUSTOMER
        readings = rank_readings(keys, items, known.get(listed.day or ""))
        # A user who names the customer and the time has said what a visit is.
        visit = (options.customer, options.time)
        if any(r.basket == visit and r.key_rank == readings[0].key_rank for r in readings):
            readings = [each for each in readings if each.basket == visit]
        return [r._replace(item_rank=ItemRank.NAMED) if options.item else r for r in readings]

    def _is_clear(self, readings: list[Reading]) -> bool:
        """Say whether the first reading is ahead of the others, and good enough by itself."""
        best, *others = readings
        if any(each.key_rank == best.key_rank and each.basket != best.basket for each in others):
            return False
        rivals = [each.item_rank for each in others if each.basket == best.basket]
        if rivals and max(*rivals, ItemRank.POSSIBLE) >= best.item_rank:
            return False
        if len(self.sample.names) == 2:
            return True
        is_told = best.item_rank == ItemRank.NAMED or self.options.layout is not None
        if best.key_rank > KeyRank.CUSTOMER:
            return is_told or bool(best.item_rank) or best.item.profile.role in ("item", "list")
        return is_told and (best.key_rank > KeyRank.POSSIBLE or len(rivals) == len(others))

    def _plan(self, basket: tuple[str, ...], item: str, name: str | None) -> Plan:
        scopes = scope_columns(self.sample, self.origin, basket[:1]) if self.scopes else ()
        return Plan(
            entries=lambda scan: Entries(scan.columns[item]),
            columns=(item,),
            basket=basket,
            scopes=tuple(each for each in scopes if each in self.scopes and each != item),
            quantity=self.quantities[0],
            name=name,
            shown={"item": (item,)},
        )

    def _no_reading(self) -> BasketryError:
        return BasketryError(
            f"Order lines need a basket column and another for the item; {self.origin.name} has "
            f"{', '.join(self.sample.names[:20])}.",
            "Name them with ",
            use(basket=COLUMN, item=COLUMN),
            ".",
        )

    def _ask_about_single_lines(self, readings: list[Reading]) -> AmbiguousInputError:
        """List how rows with an id each could still be baskets: by another key, or as lists."""
        sample, best = self.sample, readings[0]
        others = [each for each in readings if each.key_rank and each.basket != best.basket]
        choices = [each.as_options() for each in likeliest(others)]
        if any(re.search(r"[,;| ]", cell) for cell in best.item.profile.distinct):
            choices.append({"layout": "lists", "item": best.item.name})
        moment = [*sample.ranked_for("time")[:1], *sample.ranked_for("time", clocks=True)[:1]]
        if moment and any(":" in cell for cell in sample[moment[-1]].filled[:1]):
            basket = (*sample.ranked_for("store")[:1], *moment)
            choices.append(best._replace(basket=basket).as_options())
        return AmbiguousInputError(
            f"Read as order lines, each basket of {self.origin.name} has one line only.",
            [*choices, {"layout": "table"}, {"layout": "long"} | best.as_options()],
        )

    def _ask_about_columns(self, readings: list[Reading]) -> AmbiguousInputError:
        options, asks_quantity = self.options, len(self.quantities) > 1
        readings = readings[:1] if self._is_clear(readings) else likeliest(readings)
        choices = [
            each._replace(basket=options.basket or each.basket).as_options()
            | ({"quantity": quantity} if asks_quantity else {})
            for each in readings
            for quantity in self.quantities
        ][:MOST_CHOICES]
        roles = ("basket", "item", "quantity")
        unsure = [role for role in roles if len({str(each.get(role)) for each in choices}) > 1]
        could_be_table = readings[0].item_rank < ItemRank.NAMED or not unsure
        if could_be_table and not (options.layout or options.item):
            choices.append({"layout": "table"})
        doubt = f"leaves open which column is the {' and the '.join(unsure)}"
        doubt = doubt if unsure else "may be a table"
        return AmbiguousInputError(
            f"{self.origin.name} looks like order lines, but {doubt}.", choices
        )
