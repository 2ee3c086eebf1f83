"""Array operations on `Sets`. An *entry* is one item of one set, at a position in `item_ids`."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from basketry.kernels.arrays import Flags, Floats, Ids, Longs, Sets, offsets_of

if TYPE_CHECKING:
    import polars as pl


def singletons(item_ids: Ids) -> Sets:
    """Return each item as a set of its own."""
    return Sets(np.arange(len(item_ids) + 1), item_ids)


def entry_keys(offsets: Longs, item_ids: NDArray[np.integer]) -> Longs:
    """Return a key for each entry, with its set in the high 32 bits and its item in the low."""
    keys: Longs = np.repeat(np.arange(len(offsets) - 1) << 32, np.diff(offsets))
    keys += item_ids
    return keys


def sets_of_keys(keys: Longs, n_sets: int) -> Sets:
    """Return the sets whose `entry_keys` these are. The keys must be sorted."""
    return Sets(offsets_of(np.bincount(keys >> 32, minlength=n_sets)), keys.astype(np.uint32))


def sets_of_pairs(owners: NDArray[np.integer], members: NDArray[np.integer], n_sets: int) -> Sets:
    """Put each of `members` in the set whose number is beside it in `owners`.

    >>> sets = sets_of_pairs(np.array([2, 0, 2]), np.array([9, 7, 8]), 3)
    >>> sets.offsets.tolist(), sets.item_ids.tolist()
    ([0, 1, 1, 3], [7, 8, 9])
    """
    return sets_of_keys(np.sort(owners.astype(np.int64) << 32 | members), n_sets)


def slice_sets(sets: Sets, some: slice | range) -> Sets:
    """Return a run of consecutive sets, without copying their items."""
    offsets = sets.offsets[some.start : some.stop + 1]
    return Sets(offsets - offsets[0], sets.item_ids[offsets[0] : offsets[-1]])


def entries_of(lists: "pl.Series") -> "pl.Series":
    """Return the items of a column of lists, end to end."""
    return lists.explode(empty_as_null=False, keep_nulls=False)


def places_in(sets: Sets) -> Longs:
    """Return the position of each entry within its set, from 0.

    >>> places_in(Sets(np.array([0, 2, 2, 3]), np.array([7, 8, 9]))).tolist()
    [0, 1, 0]
    """
    return np.arange(len(sets.item_ids)) - np.repeat(sets.offsets[:-1], sets.sizes)


def all_owners(sets: Sets) -> Longs:
    """Return the set that each entry is in."""
    return np.repeat(np.arange(sets.n_sets), sets.sizes)


def owners_of(sets: Sets, entries: NDArray[np.integer]) -> Longs:
    """Return the set that each of these entries is in.

    >>> owners_of(Sets(np.array([0, 2, 2, 3]), np.array([7, 8, 9])), np.array([1, 2])).tolist()
    [0, 2]
    """
    return np.searchsorted(sets.offsets, entries, side="right") - 1


def take_amounts(sets: Sets, amounts: Floats, rows: NDArray[np.integer]) -> Floats:
    """Return the amount of each entry of `sets.take(rows)`, given that of each entry of `sets`."""
    entries = Sets(sets.offsets, np.arange(len(amounts), dtype=np.uint32))
    return amounts.take(entries.take(rows).item_ids)


def starts_run(*columns: NDArray[np.integer]) -> Flags:
    """Flag the first position, and each one at which any column differs from the one before.

    >>> starts_run(np.array([4, 4, 4, 7]), np.array([1, 1, 2, 2])).tolist()
    [True, False, True, True]
    """
    flags = np.zeros(len(columns[0]), np.bool_)
    flags[:1] = True
    for column in columns:
        flags[1:] |= column[1:] != column[:-1]
    return flags
