"""Finding items by the names that people give them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.host.forks import require_polars_threads
from basketry.kernels.arrays import Flags, Ids
from basketry.options.reading import Pattern

_MOST_SUGGESTED = 5
# White space, with the invisible marks that exports leave around a name.
BLANKS = (
    "\0\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200e\u200f"
)


def fold_keys(names: pl.Series) -> pl.Series:
    """Return a key for each trimmed name that is the same in any letter case."""
    if names.str.join("").item().isascii():
        return names.str.to_lowercase()
    return (
        names.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many(["ß", "ς"], ["ss", "\u03c3"])
    )


def _loose_keys(names: pl.Series) -> pl.Series:
    return fold_keys(names.str.strip_chars(BLANKS)).str.replace_all(r"\s+", " ")


class ItemIndex:
    """Matches names to items, which are numbered by their place in `names`.

    A name is tried as a label and as a code, then as either in any letter case and spacing, and
    last as a pattern, in which `*` is any text and `?` any one character.

    >>> index = ItemIndex(pl.Series(["Rye bread", "tea", "white bread"]), pl.Series([7, 8, 9]))
    >>> index.find(["TEA ", 7]).tolist(), index.find(["*bread"]).tolist()
    ([0, 1], [0, 2])
    """

    def __init__(self, names: pl.Series, *other_names: pl.Series | None) -> None:
        """Index `names`, and any parallel columns of codes or other names. Nulls are skipped."""
        self._n_items = len(names)
        self._exact = [each.cast(pl.String) for each in (names, *other_names) if each is not None]

    @cached_property
    def _loose(self) -> list[pl.Series]:
        return [_loose_keys(each) for each in self._exact]

    def candidates(self, name: Pattern, *, patterns: bool = True) -> list[int]:
        """Return every item that `name` could mean, by the strictest match that finds any."""
        if isinstance(name, re.Pattern):
            found = (enumerate(each) for each in self._exact)
            return sorted({i for each in found for i, text in each if text and name.search(text)})
        found_ids = self._named(str(name))
        return self._fitting(str(name)) if patterns and not found_ids else found_ids

    def find(self, names: Iterable[Pattern], *, patterns: bool = True) -> Ids:
        """Return the sorted ids of the items named. Refuse an unknown or an ambiguous name."""
        found: list[int] = []
        for name in map(str, names):
            item_ids = self._named(name)
            if len(item_ids) > 1:
                spellings = " or ".join(map(repr, self._exact[0].gather(item_ids)))
                raise BasketryError(f"{name!r} could be {spellings}.", "Spell it as in the data.")
            is_pattern = patterns and any(mark in name for mark in "*?")
            if is_pattern and not item_ids:
                item_ids = self._fitting(name)
            if not item_ids:
                fact = f"No item matches {name!r}." if is_pattern else f"There is no item {name!r}."
                raise BasketryError(fact, self._suggest(_loose_key(name).strip("*?")))
            found += item_ids
        return np.unique(np.array(found, np.uint32))

    def flag(self, names: Iterable[Pattern]) -> Flags:
        """Flag the items that are named, or every item if there are no names."""
        item_ids = self.find(names)
        flags = np.full(self._n_items, not item_ids.size)
        flags[item_ids] = True
        return flags

    def match(self, names: pl.Series) -> Ids:
        """Return the id of each of many distinct names, or the number of items if it has none.

        No name is a pattern. Two names never get one item, and an ambiguous name gets none.

        >>> ItemIndex(pl.Series(["tea", "7"])).match(pl.Series(["7", "TEA", "jam"])).tolist()
        [1, 0, 2]
        """
        found = np.full(len(names), self._n_items, np.uint32)
        is_free = np.ones(self._n_items + 1, np.bool_)
        texts = names.cast(pl.String)
        for is_loose in (False, True):
            for turn in range(len(self._exact)):
                is_open = found == self._n_items
                if not is_open.any() or not is_free[:-1].any():
                    return found
                sought = _unique_keys(_loose_keys(texts) if is_loose else texts, is_open, "name")
                known = (self._loose if is_loose else self._exact)[turn]
                joined = sought.join(_unique_keys(known, is_free[:-1], "id"), on="key")
                found[joined["name"]] = joined["id"]
                is_free[found] = False
        return found

    def _named(self, name: str) -> list[int]:
        require_polars_threads()
        return _first_equal(self._exact, name) or _first_equal(self._loose, _loose_key(name))

    def _fitting(self, pattern: str) -> list[int]:
        regex = pl.escape_regex(_loose_key(pattern)).replace(r"\*", ".*").replace(r"\?", ".")
        fits = pl.any_horizontal(keys.str.contains(f"(?s)^{regex}$") for keys in self._loose)
        return pl.select(fits).to_series().arg_true().to_list()

    def _suggest(self, wanted: str) -> str:
        ids = {key: i for keys in self._loose for i, key in enumerate(keys) if key is not None}
        holding = [key for key in ids if wanted in key]
        nearest = dict.fromkeys([*get_close_matches(wanted, ids, cutoff=0.7), *holding])
        nearest = nearest or dict.fromkeys(get_close_matches(wanted, ids, cutoff=0.5))
        shown = list(dict.fromkeys(ids[key] for key in nearest or ids))[:_MOST_SUGGESTED]
        listed = ", ".join(repr(self._exact[0][item_id]) for item_id in shown)
        return f"The {'nearest' if nearest else 'commonest'} names are {listed}." if shown else ""


def _loose_key(name: str) -> str:
    return str(_loose_keys(pl.Series([name])).item())


def _first_equal(columns: list[pl.Series], key: str) -> list[int]:
    """Return the places of `key` in the first of `columns` that has it."""
    return next(filter(None, ((each == key).arg_true().to_list() for each in columns)), [])


def _unique_keys(keys: pl.Series, is_wanted: np.ndarray, place: str) -> pl.DataFrame:
    wanted = keys.to_frame("key").with_row_index(place).filter(is_wanted)
    return wanted.unique("key", keep="none")
