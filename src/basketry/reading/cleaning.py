"""The rules for names, applied once to each distinct name."""

from collections import Counter
from collections.abc import Set

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from basketry.model.items import BLANKS, fold_keys
from basketry.model.labels import take

_FEW_NAMES = 1_000


def trim(names: pl.Series) -> pl.Series:
    """Strip the white space around each name. A blank name becomes null."""
    return without_blanks(names.str.strip_chars(BLANKS))


def without_blanks(names: pl.Series) -> pl.Series:
    """Turn each empty name into null."""
    return without_words(names, {""})


def words_among(names: pl.Series, words: Set[str]) -> set[str]:
    """Return those of `words` that are among `names`."""
    # Each step of Polars costs as much as Python takes for a few thousand names.
    if len(names) > _FEW_NAMES:
        is_word = names == "" if words == {""} else names.is_in(list(words))
        names = names.filter(is_word)
        names = names.unique() if len(names) > _FEW_NAMES else names
    return set(names.to_list()) & words


def without_words(names: pl.Series, words: Set[str]) -> pl.Series:
    """Turn each name that is one of `words` into null."""
    if not (found := words_among(names, words)):
        return names
    return names.set(names == "" if found == {""} else names.is_in(list(found)), None)


def plain_ids(ids: pl.Series) -> pl.Series:
    r"""Spell ids in one way, where a program wrote 5 as 5.0 or a keyboard typed full-width digits.

    >>> plain_ids(pl.Series(["5.0", "5.10", "1.000", "\uff21-\uff11\uff12"])).to_list()
    ['5', '5.10', '1.000', 'A-12']
    """
    if ids.dtype != pl.String:
        return ids
    text = ids.str.join("").item()
    ids = ids if text.isascii() else ids.str.normalize("NFKC")
    return ids.str.replace(r"^([0-9]+)\.00?$", "$1") if "." in text else ids


def fold_names(names: pl.Series, counts: ArrayLike) -> pl.Series:
    """Return the label for each of `names`, which occur `counts` times. A blank name gives null.

    Names are trimmed and normalised. Those that differ only in letter case take their commonest
    spelling, or the first in alphabetical order among equals.

    >>> fold_names(pl.Series(["Mug", " mug ", "mug", " "]), [2, 1, 2, 1]).to_list()
    ['mug', 'mug', 'mug', None]
    """
    return merge_spellings(trim(names), counts, keep_case=False)


def merge_spellings(names: pl.Series, counts: ArrayLike, *, keep_case: bool) -> pl.Series:
    """Do what `fold_names` does, for names that are trimmed already."""
    text = names.str.join("").item()
    if not text.isascii():
        names = names.str.normalize("NFC").str.replace_all("[\xa0\u202f]", " ")
    if keep_case or (text.isascii() and text in (text.lower(), text.upper())):
        return names
    keys = fold_keys(names)
    if keys.n_unique() == keys.count() + keys.has_nulls():
        return names
    # Few names share a key, and for so few a query would take longer to plan than Python to count.
    shared = np.flatnonzero((keys.is_duplicated() & keys.is_not_null()).to_numpy())
    spellings = list(zip(take(keys, shared), take(names, shared), strict=True))
    totals: Counter[tuple[str, str]] = Counter()
    for spelling, count in zip(spellings, np.asarray(counts)[shared].tolist(), strict=True):
        totals[spelling] += count
    best = dict(sorted(totals, key=lambda each: (-totals[each], each), reverse=True))
    return names.clone().scatter(shared, [best[key] for key, _ in spellings])


def commonest(counted: pl.DataFrame, key: str, value: str) -> pl.DataFrame:
    """For each `key`, choose the `value` with the highest total `count`, or the least of equals."""
    return (
        counted.lazy()
        .drop_nulls()
        .group_by(key, value)
        .agg(pl.col("count").sum())
        .sort("count", value, descending=[True, False])
        .unique(key, keep="first")
        .collect()
    )
