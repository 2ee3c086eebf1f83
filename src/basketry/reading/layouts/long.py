"""Order lines: each row names a basket and one of its items."""

import re
from collections.abc import Mapping
from dataclasses import replace

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import COLUMN, use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.choice import Candidate, ItemRank, KeyRank, Reading, rank_readings
from basketry.reading.layouts.plan import Entries, Plan, ReadMore
from basketry.reading.layouts.shortlists import (
    named_items,
    named_keys,
    possible_items,
    possible_keys,
    quantity_choices,
    scope_columns,
)
from basketry.reading.sample import Profile, Sample
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import hints_at_basket, is_id_name

_MOST_CHOICES = 8
_FEW_BASKETS = 5
_FULL = 0.995


def header_matches(sample: Sample, options: ReadOptions) -> bool:
    """Say whether the header has both a basket and an item in it."""
    keys = options.basket or sample.with_role("basket", "customer", "id", "date")
    has_key = keys or options.customer or any(map(hints_at_basket, sample.names))
    return bool(named_items(sample, options) and (has_key or len(sample.names) == 2))


def matches_layout(sample: Sample, options: ReadOptions) -> bool:
    """Say whether a column repeats as order numbers do, beside one that could hold items."""
    if options.basket or options.quantity:
        return True
    columns = sample.apart_from(options.roles)
    has_items = bool(named_items(sample, options))

    def could_be_key(key: Profile) -> bool:
        is_flags = key.is_flags and (key.role != "customer" or len(key.distinct) > 1)
        if key.is_unique or is_flags or key.role not in (None, "basket", "customer", "id"):
            return False
        others = [column for column in columns if column is not key]
        if key.role == "customer":
            return any(is_id_name(column.name) for column in others) and key.is_in_runs
        if key.role == "basket":
            is_key = len(key.distinct) > len(key.filled) / 40
        elif len(columns) == 2:
            is_key = key is columns[0] and key.serial_prefix is not None
            is_key &= key.has_short_runs or len(min(key.distinct, default="")) > 3
        else:
            is_key = len(key.distinct) > 3 and key.has_short_runs
            is_key = is_key and (key.counts_up or has_items or not key.is_numbers or key.is_long)
        return is_key and (len(columns) == 2 or has_items or any(c.is_words for c in others))

    return len(columns) > 1 and any(map(could_be_key, columns))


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
    flat = {n: c for n, c in columns.items() if n in sample.names and n not in sample.list_columns}
    ids = [key for name in flat if (key := Candidate(sample[name], flat[name])).is_id()]
    if ids:
        items = [
            Candidate(sample[n], flat[n]) for n in possible_items(sample, options) if n in flat
        ]
        if readings := [each for each in rank_readings(ids, items) if each.item_rank]:
            choices = [{"layout": "long"} | _as_options(each) for each in _best_of(readings)]
            raise AmbiguousInputError(
                f"Column {readings[0].basket[0]!r} of {origin.name} repeats, as in order lines.",
                [*choices, {"layout": "table"}],
            )


class _Choice:
    """The choice of columns for one input.

    Those that the header names are read first. Only if they leave a doubt are the others read.
    """

    def __init__(self, sample: Sample, options: ReadOptions, origin: Origin) -> None:
        self.sample, self.options, self.origin = sample, options, origin
        self.quantities = quantity_choices(sample, options)
        self.day: str | None = None
        self.keys = list(options.basket[:1]) or named_keys(sample, options)
        self.items = [options.item] if options.item else named_items(sample, options)
        if self.items and not options.item:
            self.items += [
                c.name for c in sample.apart_from(options.roles) if c.is_title and not c.role
            ]
        self.scopes: tuple[str, ...] = ()
        self._widen(keys=not self.keys, items=not self.items)

    def first_plan(self) -> Plan:
        """Return the plan if the user has settled it, or else one that names the candidates."""
        options = self.options
        if options.basket and options.item and len(self.quantities) == 1:
            if options.item in options.basket:
                raise self._no_reading()
            return self._plan(options.basket, options.item, None)
        if not self.origin.can_reread:
            self._widen_for(self._rank(self.sample.columns(self._candidates())))
            self._add_twins()
        if not options.basket:
            self.scopes = scope_columns(self.sample, self.origin, self.keys)
        return replace(
            self._plan(options.basket, "", None),
            columns=tuple(self._candidates()),
            scopes=self.scopes,
            settle=self.settle,
        )

    def settle(
        self, columns: Mapping[str, Column], read_more: ReadMore | None, is_whole: bool
    ) -> Plan:
        """Return the one reading that the `columns` support, or list those that they leave open."""
        readings = self._rank(columns)
        if read_more:
            tried = len(self.keys), len(self.items)
            self._widen_for(readings)
            if (len(self.keys), len(self.items)) != tried:
                unread = [name for name in self._candidates() if name not in columns]
                readings = self._rank({**columns, **(read_more(unread) if unread else {})})
        if not readings:
            raise self._no_reading()
        best = readings[0]
        key = self._known[best.basket[0]].as_key
        is_single = not key.repeats and key.n_distinct > _FEW_BASKETS
        if is_single and is_whole and not (self.options.layout or self.options.basket):
            others = [each for each in readings if each.key_rank and each.basket != best.basket]
            raise AmbiguousInputError(
                f"Read as order lines, each basket of {self.origin.name} has one line only.",
                [
                    *map(_as_options, _best_of(others)),
                    *self._other_ways(best),
                    {"layout": "table"},
                    {"layout": "long"} | _as_options(best),
                ],
            )
        if len(self.quantities) > 1 or not self._is_clear(readings):
            raise self._question(readings)
        return self._plan(self.options.basket or best.basket, best.item, best.name)

    def _widen(self, *, keys: bool, items: bool) -> None:
        """Take in every column that the first rows do not rule out."""
        sample, options = self.sample, self.options
        if keys and not options.basket:
            self.keys += possible_keys(sample, options)
            self.keys += [options.customer] if options.customer else []
            self.day = options.time or next(iter(sample.ranked_for("time", {options.item})), None)
        if items and not options.item:
            self.items += [n for n in possible_items(sample, options) if n not in self.quantities]

    def _add_twins(self) -> None:
        """Take in the columns that might give the same baskets as a key that has gaps."""
        if not self.options.basket:
            possible = possible_keys(self.sample, self.options)
            self.keys += [name for name in possible if self.sample[name].has_short_runs]

    def _widen_for(self, readings: list[Reading]) -> None:
        """Take in more columns if the best reading has a fault that they might be free of."""
        if not readings:
            return self._widen(keys=True, items=True)
        best = readings[0]
        key, item = self._known[best.basket[0]], self._known[best.item]
        if key.n_filled < _FULL * key.n_rows:
            self._add_twins()
        lacks_codes = item.n_filled < _FULL * item.n_rows and item.is_code
        return self._widen(
            keys=best.key_rank < KeyRank.LIKE_AN_ORDER,
            items=best.item_rank < ItemRank.NAMED or lacks_codes,
        )

    def _candidates(self) -> list[str]:
        return list(dict.fromkeys([*self.keys, *self.items, *filter(None, [self.day])]))

    def _rank(self, columns: Mapping[str, Column]) -> list[Reading]:
        known = {n: Candidate(self.sample[n], columns[n]) for n in self._candidates()}
        self._known = known
        keys, items = (
            [known[name] for name in dict.fromkeys(names)] for names in (self.keys, self.items)
        )
        if self.options.basket:
            keys[0].key_rank = KeyRank.NAMED
        elif (customer := known.get(self.options.customer or "")) and customer in keys:
            customer.key_rank = KeyRank.CUSTOMER
        readings = rank_readings(keys, items, known.get(self.day or ""))
        # A user who names the customer and the time has said what a visit is.
        visit = (self.options.customer, self.options.time)
        if any(r.basket == visit and r.key_rank == readings[0].key_rank for r in readings):
            readings = [each for each in readings if each.basket == visit]
        if self.options.item:
            return [
                each._replace(item=self.options.item, item_rank=ItemRank.NAMED) for each in readings
            ]
        return readings

    def _other_ways(self, best: Reading) -> list[dict[str, object]]:
        """List how rows with an id each could still be baskets: as lists, or by their moment."""
        sample, ways = self.sample, list[dict[str, object]]()
        if any(re.search(r"[,;| ]", cell) for cell in sample[best.item].distinct):
            ways.append({"layout": "lists", "item": best.item})
        moment = [*sample.ranked_for("time")[:1], *sample.ranked_for("time", clocks=True)[:1]]
        if moment and any(":" in cell for cell in sample[moment[-1]].filled[:1]):
            basket = (*sample.ranked_for("store")[:1], *moment)
            ways.append(_as_options(best._replace(basket=basket)))
        return ways

    def _is_clear(self, readings: list[Reading]) -> bool:
        best, *others = readings
        if any(each.key_rank == best.key_rank and each.basket != best.basket for each in others):
            return False
        rivals = [each.item_rank for each in others if each.basket == best.basket]
        if rivals and max(*rivals, ItemRank.POSSIBLE) >= best.item_rank:
            return False
        is_told = best.item_rank == ItemRank.NAMED or self.options.layout is not None
        if best.key_rank > KeyRank.CUSTOMER or len(self.sample.names) == 2:
            is_named = self.sample[best.item].role in ("item", "list")
            return bool(best.item_rank) or len(self.sample.names) == 2 or is_told or is_named
        return is_told and (best.key_rank > KeyRank.POSSIBLE or len(readings) == len(rivals) + 1)

    def _plan(self, basket: tuple[str, ...], item: str, name: str | None) -> Plan:
        return Plan(
            entries=lambda scan: Entries(scan.columns[item]),
            columns=(item,),
            basket=basket,
            scopes=tuple(
                n
                for n in scope_columns(self.sample, self.origin, basket[:1])
                if n in self.scopes and n != item
            ),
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

    def _question(self, readings: list[Reading]) -> AmbiguousInputError:
        options, asks_quantity = self.options, len(self.quantities) > 1
        readings = readings[:1] if self._is_clear(readings) else _best_of(readings)
        choices = [
            _as_options(each._replace(basket=options.basket or each.basket))
            | ({"quantity": quantity} if asks_quantity else {})
            for each in readings
            for quantity in self.quantities
        ][:_MOST_CHOICES]
        unsure = [role for role in choices[0] if len({str(each.get(role)) for each in choices}) > 1]
        unsure = [role for role in unsure if role != "name"]
        if not (options.layout or options.item) and (
            readings[0].item_rank < ItemRank.NAMED or not unsure
        ):
            choices.append({"layout": "table"})
        doubt = f"leaves open which column is the {' and the '.join(unsure)}"
        doubt = doubt if unsure else "may be a table"
        return AmbiguousInputError(
            f"{self.origin.name} looks like order lines, but {doubt}.", choices
        )


def _best_of(readings: list[Reading]) -> list[Reading]:
    """Leave out the readings that are only possible, where there are better ones."""
    if not readings:
        return []
    least_key = min(readings[0].key_rank, KeyRank.ID)
    least_item = min(readings[0].item_rank, ItemRank.VARIED)
    likely = [r for r in readings if r.key_rank >= least_key and r.item_rank >= least_item]
    return likely[:_MOST_CHOICES]


def _as_options(reading: Reading) -> dict[str, object]:
    basket = reading.basket[0] if len(reading.basket) == 1 else list(reading.basket)
    return {"basket": basket, "item": reading.item} | (
        {"name": reading.name} if reading.name else {}
    )
