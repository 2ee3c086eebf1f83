"""The choice of the columns of order lines: readings are ranked, and a clear winner is taken."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import COLUMN, use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.dates import without_clock
from basketry.reading.layouts.candidates import FEW_ROWS, Candidate, ItemRank, KeyRank
from basketry.reading.layouts.plan import Entries, Plan, ReadMore
from basketry.reading.layouts.shortlists import (
    Shortlist,
    quantity_choices,
    scope_columns,
    shortlist,
)
from basketry.reading.sample import Sample
from basketry.reading.sources.scan import Origin
from basketry.reading.vocabulary import names_a_title

_MOST_CHOICES = 8
_FEW_BASKETS = 5


class Reading(NamedTuple):
    """One way to read order lines."""

    key: Candidate
    #: The key's name, perhaps with that of a column of days.
    basket: tuple[str, ...]
    item: Candidate
    #: The column that describes each code in `item`.
    name: str | None
    key_rank: KeyRank
    item_rank: ItemRank

    def as_options(self) -> dict[str, object]:
        """Return the options that choose it."""
        basket = self.basket[0] if len(self.basket) == 1 else list(self.basket)
        return {"basket": basket, "item": self.item.name} | (
            {"name": self.name} if self.name else {}
        )


def rank_readings(
    keys: Sequence[Candidate], items: Sequence[Candidate], days: Candidate | None = None
) -> list[Reading]:
    """List the readings that can be right, best first.

    Where `days` vary within a key that is no order number, each of its days may be a basket.
    """
    readings = []
    for key, rank in _distinct_keys(keys, items):
        baskets = [(key.name,)] if rank > KeyRank.CUSTOMER else _with_days(key, days)
        found = _distinct_items(key.as_key, [each for each in items if each.name != key.name])
        readings += [
            Reading(key, basket, item, name.name if name else None, rank, item_rank)
            for basket in baskets
            for item, name, item_rank in found
            if item.name not in basket
        ]
    sound = [each for each in readings if each.item_rank > ItemRank.FAULTY]
    is_lost = sound and max(r.key_rank for r in sound) < KeyRank.ID <= readings[0].key_rank
    return sorted(
        readings if is_lost or not sound else sound,
        key=lambda r: (-r.key_rank, -r.item_rank),
    )


def likeliest(readings: list[Reading]) -> list[Reading]:
    """Leave out the readings that are only possible, where there are better ones."""
    return [
        each
        for each in readings
        if each.key_rank >= min(readings[0].key_rank, KeyRank.ID)
        and each.item_rank >= min(readings[0].item_rank, ItemRank.VARIED)
    ][:_MOST_CHOICES]


def _rank_key(key: Candidate, items: Sequence[Candidate]) -> KeyRank | None:
    """Rank a key. In lines that are sorted by product, the product's code comes in runs too."""
    named = (c for c in items if c.profile.role == "item" and c.n_distinct == key.n_distinct)
    is_product = key.key_rank == KeyRank.RUNS and any(key.determines(each, 0) for each in named)
    return KeyRank.POSSIBLE if is_product else key.key_rank


def _distinct_keys(
    keys: Sequence[Candidate], items: Sequence[Candidate]
) -> list[tuple[Candidate, KeyRank]]:
    """Rank the keys. Where several form the same baskets, keep the one with the fewest gaps."""
    ranked = [(key, rank) for key in keys if (rank := _rank_key(key, items)) is not None]
    kept: list[tuple[Candidate, KeyRank]] = []
    for key, rank in sorted(ranked, key=lambda each: -each[1]):
        for place, (other, other_rank) in enumerate(kept):
            if rank >= KeyRank.RUNS and key.determines(other, 0.02) and other.determines(key, 0.02):
                kept[place] = (key if key.n_filled > other.n_filled else other, other_rank)
                break
        else:
            kept.append((key, rank))
    return kept


def _with_days(key: Candidate, days: Candidate | None) -> list[tuple[str, ...]]:
    """List the baskets that a key could form, alone or with the day, likeliest first."""
    if days is None or days.name == key.name:
        return [(key.name,)]
    text = without_clock(days.column.values.cast(pl.String))
    if key.determines(Candidate(days.profile, days.column.holding(text).ordered()), 0.02):
        return [(key.name,)]
    # Each rating or click has its own time, so the key alone is then the likelier basket.
    variety, n_compared = key.variety_of(days)
    baskets: list[tuple[str, ...]] = [(key.name, days.name), (key.name,)]
    return baskets[::-1] if variety > 0.95 and n_compared >= FEW_ROWS else baskets


def _distinct_items(
    key: Candidate, items: Sequence[Candidate]
) -> list[tuple[Candidate, Candidate | None, ItemRank]]:
    """Rank the items, each with the column that names it. Those that add nothing are left out."""
    ranks = {item: item.item_rank(key) for item in items}
    found = []
    waiting = list(items)
    if len(items) > 1:
        waiting.sort(key=lambda item: (-ranks[item], not item.is_code, -item.n_distinct))
    while waiting:
        item, *waiting = waiting
        rank = ranks[item]
        implied = [
            c for c in waiting if ranks[c] and rank >= ItemRank.VARIED and item.determines(c)
        ]
        names = [
            each
            for each in implied
            if item.is_code and each.profile.is_words and not each.is_code
            if ranks[each] == ItemRank.NAMED or each.n_distinct >= 0.7 * item.n_distinct
        ]
        name = min(
            names, key=lambda each: (-ranks[each], not names_a_title(each.name)), default=None
        )
        # A second column that is named as items, and differs from this one, stays a rival.
        waiting = [
            each
            for each in waiting
            if each not in implied
            or (ranks[each] == ItemRank.NAMED and each not in names and not each.determines(item))
        ]
        fullest = max([item, *filter(None, [name])], key=lambda each: each.n_filled)
        found.append((fullest, name if fullest is item else None, rank))
    return found


class ColumnChoice:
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
        ][:_MOST_CHOICES]
        roles = ("basket", "item", "quantity")
        unsure = [role for role in roles if len({str(each.get(role)) for each in choices}) > 1]
        could_be_table = readings[0].item_rank < ItemRank.NAMED or not unsure
        could_be_table |= readings[0].key_rank < KeyRank.CUSTOMER
        if could_be_table and not (options.layout or options.item):
            choices.append({"layout": "table"})
        doubt = f"leaves open which column is the {' and the '.join(unsure)}"
        doubt = doubt if unsure else "may be a table"
        return AmbiguousInputError(
            f"{self.origin.name} looks like order lines, but {doubt}.", choices
        )
