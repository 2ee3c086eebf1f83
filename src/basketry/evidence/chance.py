"""The chance that a basket holds an item, if nothing links that item to any other.

    chance(y, b)     = share[y, band of b] · room
    chance(y, b | g) = min(1, share[y, band of b] · factor[y, group of b]) · room

A band is a range of basket sizes, and a group is a week or a store. `room` allows for the places
in a basket that an antecedent fills. `kernels/chance.py` has these formulas for kernels to call.
"""

import math
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from basketry.evidence.margins import GroupKind, Margins, Partition
from basketry.host.memory import allocate
from basketry.kernels.arrays import Floats, Ids, Ints, Longs
from basketry.kernels.chance import Bands, fill_rooms

Counted = TypeVar("Counted", bound=Margins)

#: With fewer, a basket's size is mostly the rule's own items, so sizes are not allowed for.
MIN_ITEMS, MIN_BASKETS = 10, 200
#: A smaller band or group would overfit, and so explain away any link.
SMALLEST_GROUP = 50

_OWN_BANDS, _BAND_GROWTH = 12, 1.2
_MOST_GROUPS = 10_000


def sizes_tell(margins: Margins) -> bool:
    """Say whether the size of a basket is worth allowing for in this data."""
    is_large = len(margins.item_counts) >= MIN_ITEMS and margins.n_baskets >= MIN_BASKETS
    return is_large and not margins.is_table


class Chance(Generic[Counted]):
    """The chance model of one body of baskets. Each part is counted when it is first used."""

    def __init__(self, margins: Counted) -> None:
        self.margins = margins
        #: Whether basket size is allowed for. If not, there is one band, and `room` is 1.
        self.is_sized = sizes_tell(margins)
        self._groups: dict[GroupKind, tuple[Partition, Floats] | None] = {}

    @cached_property
    def _baskets_of_size(self) -> Longs:
        return self.margins.count_sizes()

    @cached_property
    def band_of_size(self) -> Ints:
        """The band of each size of basket, from 0 to the largest."""
        if not self.is_sized:
            return np.zeros(len(self._baskets_of_size), np.int32)
        return assign_bands(self._baskets_of_size)

    @cached_property
    def bands(self) -> Bands:
        """`share[item, band]`, and what `room` needs."""
        baskets = np.bincount(self.band_of_size, self._baskets_of_size).astype(np.float64)
        if len(baskets) == 1:
            shares = self.margins.item_counts[:, None] / baskets
        else:
            counts = self.margins.count_items(self.band_of_size)
            shares = np.divide(
                counts, baskets, out=allocate(counts.size, np.float64).reshape(counts.shape)
            )
        if not self.is_sized:
            return Bands(shares, baskets, np.zeros(1), np.full(1, math.inf))
        entries = np.arange(len(self.band_of_size)) * self._baskets_of_size
        mean_size = np.bincount(self.band_of_size, entries) / baskets
        levels = self.margins.levels
        counted = shares if levels is None else shares[~levels.is_added]
        spread = mean_size - np.einsum("ib,ib->b", counted, counted)
        per_spread = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        return Bands(shares, baskets, per_spread, mean_size)

    def rooms(self, antecedent: Ids, item_id: int) -> Floats:
        """Return by band the `room` that is left for an item in a basket with the antecedent."""
        out = np.empty(len(self.bands.baskets))
        fill_rooms(self.bands, antecedent, self.bands.shares[item_id], out)
        return out

    def partition(self, kind: GroupKind) -> Partition | None:
        """Return the groups of weeks or of stores, or None if there are not two."""
        if kind not in self._groups:
            self._groups[kind] = None
            codes, baskets = self.margins.count_codes(kind)
            least = max(SMALLEST_GROUP, self.margins.n_baskets // _MOST_GROUPS)
            groups = (join_weeks if kind == "week" else pool_stores)(baskets, least)
            if groups.any():
                partition = Partition(kind, codes, groups)
                cells = self.margins.count_groups(partition, self.band_of_size)
                self._groups[kind] = partition, cells.astype(np.float64)
        found = self._groups[kind]
        return found[0] if found else None

    def factors(self, partition: Partition, item_ids: Ids) -> Floats:
        """Return `factor[item, group]`: an item's baskets there, over what their sizes predict."""
        found = self._groups[partition.kind]
        assert found is not None
        # Not a matrix product, which would start the threads of a BLAS library.
        predicted = np.einsum("ib,gb->ig", self.bands.shares[item_ids], found[1])
        counts = self.margins.count_items_in(partition, item_ids)
        factors: Floats = np.divide(counts, predicted, out=predicted, where=predicted > 0)
        return factors


def assign_bands(baskets_of_size: Longs) -> Ints:
    """Return the band of each size. Bands are numbered from 0, and none is empty.

    >>> assign_bands(np.array([0, 90, 0, 60, 45, 5])).tolist()
    [0, 0, 0, 1, 2, 2]
    """
    sizes = np.arange(len(baskets_of_size))
    growth = np.log(np.maximum(sizes, _OWN_BANDS) / _OWN_BANDS) / np.log(_BAND_GROWTH)
    bands = np.minimum(sizes, _OWN_BANDS) + np.ceil(growth).astype(np.int64)
    this_size_or_more = np.cumsum(baskets_of_size[::-1])[::-1]
    top = bands[this_size_or_more >= SMALLEST_GROUP].max(initial=0)
    bands = np.minimum(bands, top)
    used = np.unique(bands[baskets_of_size > 0])
    return np.asarray(np.searchsorted(used[1:], bands, side="right"), np.int32)


def join_weeks(baskets: Longs, least: int) -> Ints:
    """Return the group of each week: a run of weeks that ends once it has `least` baskets.

    What is left at the end joins the last run.

    >>> join_weeks(np.array([60, 20, 40, 70, 10]), 50).tolist()
    [0, 1, 1, 2, 2]
    """
    so_far = np.append(0, np.cumsum(baskets))
    starts = np.zeros(len(baskets), np.int32)
    end = int(np.searchsorted(so_far, least))
    while end < len(baskets) and so_far[-1] - so_far[end] >= least:
        starts[end] = 1
        end = int(np.searchsorted(so_far, so_far[end] + least))
    return np.cumsum(starts, dtype=np.int32)


def pool_stores(baskets: Longs, least: int) -> Ints:
    """Return the group of each store. Those with under `least` baskets share one.

    If even together they have too few, they join the smallest of the others.

    >>> pool_stores(np.array([30, 90, 30, 60]), 50).tolist()
    [2, 0, 2, 1]
    """
    is_large = baskets >= least
    groups = np.cumsum(is_large, dtype=np.int32) - np.int32(1)
    if is_large.any() and baskets[~is_large].sum() < least:
        groups[~is_large] = baskets[is_large].argmin()
    else:
        groups[~is_large] = is_large.sum()
    return groups
