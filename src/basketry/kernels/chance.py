"""The chance that a basket holds an item, given the basket's size and its week or store."""

import math
from typing import NamedTuple

from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets
from basketry.kernels.jit import kernel, step, summing


class Bands(NamedTuple):
    """Baskets grouped by size. The last axis of each array is the band."""

    #: For each item, the share of the band that holds it.
    shares: Floats
    baskets: Floats
    #: 1 / the sum over items of share · (1 - share); 0 where `room` is always 1.
    per_spread: Floats
    mean_size: Floats


@step
def chance_in_group(share: float, factor: float) -> float:
    """Return an item's chance in a basket of one band and one group, before `room`."""
    return min(1.0, share * factor)


@step
def taken_by(bands: Bands, item_ids: Ids, band: int) -> float:
    """Return how much of a basket these items take up: infinity if they fill it."""
    lacking = 0.0
    for item_id in item_ids:
        lacking += 1 - bands.shares[item_id, band]
    return lacking * bands.per_spread[band] if bands.mean_size[band] > item_ids.size else math.inf


@step
def room(share: float, taken: float) -> float:
    """Return what is left of an item's chance, in a basket of which so much is taken."""
    left = 1 - (1 - share) * taken
    return left if left > 0 else 0.0


@kernel
def fill_rooms(bands: Bands, item_ids: Ids, shares: Floats, out: Floats) -> None:
    """Write by band the room that these items leave for another, given its shares."""
    for band in range(out.size):
        out[band] = room(shares[band], taken_by(bands, item_ids, band))


@summing
def expect_pair(bands: Bands, rarer: int, commoner: int) -> float:
    """Return the count that basket sizes alone predict for two items."""
    given, wanted = bands.shares[rarer], bands.shares[commoner]
    total = 0.0
    for band in range(given.size):
        taken = (1 - given[band]) * bands.per_spread[band]
        both = bands.baskets[band] * given[band] * wanted[band] * room(wanted[band], taken)
        total += both if bands.mean_size[band] > 1 else 0.0
    return total


@kernel
def expect_by_size(
    bands: Bands, sets: Sets, holding: Floats, antecedents: Longs, consequents: Longs, out: Floats
) -> None:
    """Write the count that basket sizes alone predict for each rule.

    Each side is a row of `sets`, and of `holding`, its count by band.
    """
    for rule in range(len(out)):
        left, right = antecedents[rule], consequents[rule]
        given = sets.item_ids[sets.offsets[left] : sets.offsets[left + 1]]
        wanted = sets.item_ids[sets.offsets[right] : sets.offsets[right + 1]]
        total = 0.0
        for band in range(bands.baskets.size):
            both = holding[left, band] * holding[right, band]
            if both:
                taken = taken_by(bands, given, band)
                for item_id in wanted:
                    both *= room(bands.shares[item_id, band], taken)
                total += both / bands.baskets[band]
        out[rule] = total


@kernel
def count_items_by_group(rows: Sets, weights: Longs, groups: Ints, slots: Ids, out: Longs) -> None:
    """Add each row's weight to `out[slots[item], group]`. With no weights, a row is one basket."""
    for row in range(len(groups)):
        weight, counts = weights[row] if len(weights) else 1, out[:, groups[row]]
        for item_id in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            counts[slots[item_id]] += weight
