"""Searching for closed sets with one item standing for all its twins.

Twins are in exactly the same baskets, so a closed set holds all of them or none. A few long
baskets are nearly all twins, and would otherwise cost the square of their length.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Sets, offsets_of
from basketry.kernels.twins import Partition, refine
from basketry.mining.database import Database, rising
from basketry.mining.guard import check_memory

# With shorter rows, or fewer twins, merging costs more than it saves.
_LONG_ROW = 256
_LEAST_SHARE_SAVED = 0.25


class Merged(NamedTuple):
    """Baskets in which only the last of some twins counts, with the items that each stands for."""

    database: Database
    twins: Sets

    def expand(self, sets: Sets) -> Sets:
        """Return the sets with every twin put back."""
        check_memory(40 * int(self.twins.sizes[sets.item_ids].sum()), "itemsets")
        members = self.twins.take(sets.item_ids.astype(np.int64))
        return rising(members.offsets[sets.offsets], members.item_ids)


def merge_twins(database: Database, min_count: int) -> Merged | None:
    """Merge the frequent twins, or return None if that would not pay."""
    if database.rows.sizes.max(initial=0) < _LONG_ROW:
        return None
    n_items = len(database.item_counts)
    classes = Partition(
        class_of_item=np.zeros(n_items, np.uint32),
        sizes=np.append(n_items, np.zeros(n_items, np.int64)),
        split_by=np.full(n_items + 1, -1, np.int64),
        split_into=np.zeros(n_items + 1, np.uint32),
        unused=np.arange(1, n_items + 1, dtype=np.uint32),
    )
    refine(database.rows, classes)
    frequent = np.flatnonzero(database.item_counts >= min_count)
    # The last twin leads, so the sets are found in the same order as with no merging.
    last = np.zeros(n_items + 1, np.int64)
    np.maximum.at(last, classes.class_of_item[frequent], frequent)
    leaders = last[classes.class_of_item[frequent]]
    counts = np.zeros_like(database.item_counts)
    counts[leaders] = database.item_counts[leaders]
    if counts.sum() > (1 - _LEAST_SHARE_SAVED) * database.item_counts[frequent].sum():
        return None
    members = frequent[np.argsort(leaders, kind="stable")].astype(np.uint32)
    twins = Sets(offsets_of(np.bincount(leaders, minlength=n_items)), members)
    return Merged(database._replace(item_counts=counts), twins)
