"""Choosing the products of the generated shop for its bundles, seasons and other patterns."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import polars as pl

from basketry.errors import BasketryError
from basketry.randomness import Random

Group = tuple[str, ...]

_BUNDLES: tuple[Group, ...] = (
    ("spaghetti", "tomato sauce", "parmesan"),
    ("tortilla chips", "salsa"),
    ("diapers", "beer"),
    ("gin", "tonic water", "limes"),
    ("shampoo", "conditioner"),
    ("burgers", "burger buns"),
    ("flour", "sugar", "baking powder"),
    ("strawberries", "cream"),
    ("cat food", "cat litter"),
    ("curry paste", "coconut milk", "rice"),
    ("bagels", "cream cheese"),
    ("razors", "shaving foam"),
)
_SUBSTITUTES: tuple[Group, ...] = (
    ("whole milk", "oat milk"),
    ("white bread", "wholemeal bread"),
    ("butter", "margarine"),
    ("cola", "diet cola"),
    ("ground coffee", "instant coffee"),
)
_THEMES: dict[Group, str] = {
    ("sausages", "pork chops", "ketchup", "mustard", "cider"): "barbecue",
    ("feta", "olives", "hummus", "pitta bread", "chickpeas"): "meze",
    ("sponges", "bin bags", "kitchen roll", "washing-up liquid", "hand soap"): "cleaning",
    ("popcorn", "frozen pizza", "peanuts", "dark chocolate", "oven chips"): "film night",
}
_FOLLOW_UPS: tuple[Group, ...] = (
    ("baby wipes", "baby food"),
    ("dog food", "dog treats"),
    ("toothpaste", "toothbrush"),
)
_FAINT: tuple[Group, ...] = (
    ("salmon", "lemons"),
    ("porridge oats", "honey"),
    ("croissants", "jam"),
    ("mozzarella", "basil"),
    ("prawns", "noodles"),
)
_HABITS: tuple[Group, ...] = (("whisky", "batteries"), ("vinegar", "light bulbs"))
_PEAK_WEEKS = {
    "ice cream": 28,
    "lemonade": 28,
    "soup": 1,
    "hot chocolate": 1,
    "sun cream": 28,
    "candles": 1,
}


class Casting:
    """Hands out the products of a catalogue: familiar groups first, and no product twice."""

    def __init__(self, catalog: pl.DataFrame, random: Random) -> None:
        self._unused: dict[str, str] = dict(catalog.select("product", "category").iter_rows())
        self._random = random

    def familiar_bundles(self, n_wanted: int | None) -> list[Group]:
        """Take those of the familiar bundles that the shop stocks."""
        return self._take(_BUNDLES, n_wanted)

    def substitutes(self, n_wanted: int | None) -> list[Group]:
        """Take pairs of one category. With no number, take the familiar ones."""
        if n_wanted is None:
            return self._take(_SUBSTITUTES, None)
        return self._require(chain(_SUBSTITUTES, self._category_pairs()), n_wanted, "n_substitutes")

    def further_bundles(self, n_wanted: int) -> list[Group]:
        """Take bundles of three from the best-sellers that are left."""
        return self._require(self._runs(3), n_wanted, "n_bundles")

    def themes(self, n_wanted: int) -> dict[str, Group]:
        """Take groups of five, by name."""
        groups = self._require(chain(_THEMES, self._runs(5, rarest=True)), n_wanted, "n_themes")
        return {_THEMES.get(group, f"theme {n + 1}"): group for n, group in enumerate(groups)}

    def follow_ups(self, n_wanted: int) -> list[Group]:
        """Take pairs of a first purchase and a later one."""
        return self._require(chain(_FOLLOW_UPS, self._runs(2)), n_wanted, "n_follow_ups")

    def faint_pairs(self, n_wanted: int) -> list[Group]:
        """Take pairs for links that are barely there."""
        return self._require(chain(_FAINT, self._runs(2)), n_wanted, "n_faint")

    def habits(self, n_wanted: int) -> list[Group]:
        """Take pairs of slow sellers."""
        return self._require(chain(_HABITS, self._runs(2, rarest=True)), n_wanted, "n_habits")

    def seasons(self, n_wanted: int) -> dict[str, int]:
        """Take products, each with the week of the year in which it sells best."""
        familiar = ((name,) for name in _PEAK_WEEKS)
        groups = self._require(chain(familiar, self._at_random()), n_wanted, "n_seasonal")
        return {
            name: _PEAK_WEEKS.get(name) or 1 + int(52 * self._random.random_sample())
            for (name,) in groups
        }

    def any_products(self, n_wanted: int, option: str) -> list[str]:
        """Take products at random."""
        return [name for (name,) in self._require(self._at_random(), n_wanted, option)]

    def _take(self, groups: Iterable[Group], n_wanted: int | None) -> list[Group]:
        taken = []
        for group in islice((g for g in groups if self._unused.keys() >= set(g)), n_wanted):
            taken.append(group)
            for name in group:
                del self._unused[name]
        return taken

    def _require(self, groups: Iterable[Group], n_wanted: int, option: str) -> list[Group]:
        taken = self._take(groups, n_wanted)
        if len(taken) < n_wanted:
            raise BasketryError(
                "The shop has too few products for all that is to be planted.",
                f"Raise n_products, or lower {option}.",
            )
        return taken

    def _category_pairs(self) -> Iterator[Group]:
        waiting: dict[str, str] = {}
        for product, category in list(self._unused.items()):
            if category in waiting:
                yield waiting.pop(category), product
            else:
                waiting[category] = product

    def _runs(self, size: int, rarest: bool = False) -> Iterator[Group]:
        names = list(reversed(self._unused) if rarest else self._unused)
        for start in range(0, len(names) - size + 1, size):
            yield tuple(names[start : start + size])

    def _at_random(self) -> Iterator[Group]:
        # One product is held back, so that every store has something to sell on every day.
        names = list(self._unused)[1:]
        for position in self._random.permutation(len(names)):
            yield (names[position],)
