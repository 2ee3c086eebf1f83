"""Entries gathered into their baskets, in whatever order they come."""

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Sets, offsets_of
from basketry.kernels.entries import count_codes, group_codes
from basketry.reading.building import split_rows
from basketry.reading.columns import Column, encode

STAGE = "Gathering baskets"


def group(groups: Ids, n_groups: int, codes: Ids, job: Job) -> Sets:
    """Return the codes of each group, in the order that they came."""
    sizes = np.zeros(n_groups, np.int64)
    count_codes(groups, sizes)
    offsets = offsets_of(sizes)
    if np.all(groups[:-1] <= groups[1:]):
        return Sets(offsets, codes)
    grouped = np.empty_like(codes)

    def gather(part: slice) -> None:
        group_codes(groups, codes, part.start, offsets[part].copy(), grouped)

    # Every task reads all the entries, so more tasks than threads would only cost time.
    job.map(gather, split_rows(offsets, job.threads, most=job.threads), STAGE)
    return Sets(offsets, grouped)


def combine_keys(keys: list[Column]) -> Column:
    """Give the baskets codes in the order of their keys, whatever the order of the input."""
    combined = _ordered(keys[0])
    for key in map(_ordered, keys[1:]):
        size = len(key.values)
        pairs = encode(pl.Series(combined.codes.astype(np.int64) * size + key.codes)).ordered()
        left = combined.values.gather(pairs.values // size).cast(pl.String)
        right = key.values.gather(pairs.values % size).cast(pl.String)
        combined = pairs.holding((left + " / " + right).rename("basket"))
    return combined


def _ordered(key: Column) -> Column:
    """Put order 9 before order 10, as long as that tells "7" from "007"."""
    if key.values.dtype == pl.String:
        numbers = key.values.cast(pl.Int64, strict=False)
        if numbers.null_count() == key.values.null_count() and _are_plain(key.values, numbers):
            return key.ordered(numbers)
    return key.ordered()


def _are_plain(texts: pl.Series, numbers: pl.Series) -> bool:
    """Say whether each number is written in the one usual way."""
    # Only a sign or a zero in front makes another way, and those sort before every other digit.
    is_odd = texts < "1"
    return numbers.filter(is_odd).cast(pl.String).equals(texts.filter(is_odd))
