"""The rules for names, applied once to each distinct name."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from basketry.model.items import BLANKS, fold_keys


def trim(names: pl.Series) -> pl.Series:
    """Strip the white space around each name. A blank name becomes null."""
    return without_blanks(names.str.strip_chars(BLANKS))


def without_blanks(names: pl.Series) -> pl.Series:
    """Turn each empty name into null."""
    return names.set(is_blank, None) if (is_blank := names == "").any() else names


def fold_names(names: pl.Series, counts: ArrayLike, *, keep_case: bool = False) -> pl.Series:
    """Return the label for each of `names`, which occur `counts` times. A blank name gives null.

    Names are trimmed and normalised. Those that differ only in letter case take their commonest
    spelling, or the first in alphabetical order among equals.

    >>> fold_names(pl.Series(["Mug", " mug ", "mug", " "]), [2, 1, 2, 1]).to_list()
    ['mug', 'mug', 'mug', None]
    """
    return merge_spellings(trim(names), counts, keep_case=keep_case)


def merge_spellings(names: pl.Series, counts: ArrayLike, *, keep_case: bool) -> pl.Series:
    """Do what `fold_names` does, for names that are trimmed already."""
    text = names.str.join("").item()
    if not text.isascii():
        names = names.str.normalize("NFC").str.replace_all("[\xa0\u202f]", " ")
    if keep_case or (text.isascii() and text in (text.lower(), text.upper())):
        return names
    keys = fold_keys(names)
    is_shared = keys.is_duplicated() & keys.is_not_null()
    if not is_shared.any():
        return names
    spellings = pl.DataFrame({"key": keys, "name": names, "count": np.asarray(counts)})
    spellings = spellings.filter(is_shared)
    best = commonest(spellings, "key", "name")
    chosen = spellings["key"].replace_strict(best["key"], best["name"])
    return names.clone().scatter(is_shared.arg_true(), chosen)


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
