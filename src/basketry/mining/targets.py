"""Finding the items that a user names."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Ids
from basketry.model.items import fold_keys
from basketry.model.labels import Labels
from basketry.options.inputs import Label
from basketry.reading.cleaning import match_wildcards

_MOST_SUGGESTED = 5


def find_items(labels: Labels, names: Iterable[Label], *, patterns: bool = True) -> Ids:
    """Return the ids, rising, of the items with these names.

    A name that is no item's exact label is matched whatever its letter case and spacing, and then
    as a pattern, in which `*` stands for any text and `?` for any one character.
    """
    finder = _Finder(labels)
    found = {item_id for name in names for item_id in finder.find(str(name), patterns=patterns)}
    return np.array(sorted(found), np.uint32)


def _fold(names: pl.Series) -> pl.Series:
    return fold_keys(names).str.replace_all(r"\s+", " ").str.strip_chars()


class _Finder:
    def __init__(self, labels: Labels) -> None:
        self._names = labels.names.cast(str)

    @cached_property
    def _folded(self) -> pl.Series:
        return _fold(self._names)

    def find(self, name: str, *, patterns: bool) -> list[int]:
        if (exact := self._names.index_of(name)) is not None:
            return [exact]
        wanted = _fold(pl.Series([name])).item()
        found: list[int] = (self._folded == wanted).arg_true().to_list()
        if len(found) > 1:
            spellings = " or ".join(map(repr, self._names.gather(found)))
            raise BasketryError(f"{name!r} could be {spellings}.", "Spell it as in the data.")
        is_pattern = patterns and any(mark in wanted for mark in "*?")
        if is_pattern and not found:
            found = match_wildcards(self._folded, wanted).arg_true().to_list()
        if not found:
            fact = f"No item matches {name!r}." if is_pattern else f"There is no item {name!r}."
            raise BasketryError(fact, self._suggest(wanted.strip("*?")))
        return found

    def _suggest(self, wanted: str) -> str:
        ids = {folded: item_id for item_id, folded in enumerate(self._folded)}
        holding = [folded for folded in ids if wanted in folded]
        nearest = dict.fromkeys([*get_close_matches(wanted, ids, cutoff=0.7), *holding])
        nearest = nearest or dict.fromkeys(get_close_matches(wanted, ids, cutoff=0.5))
        shown = [ids[folded] for folded in nearest or ids][:_MOST_SUGGESTED]
        listed = ", ".join(repr(self._names[item_id]) for item_id in shown)
        return f"The {'nearest' if nearest else 'commonest'} names are {listed}." if shown else ""
