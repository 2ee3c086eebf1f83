"""Counts and expectations by band of basket size."""

from typing import NamedTuple

from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets
from basketry.kernels.jit import kernel


class Bands(NamedTuple):
    """What the size test knows of the data. The last axis of each array is the band."""

    #: The baskets that hold each item, and the share of the band that lacks it.
    holding: Floats
    lacking: Floats
    #: 1 / the band's baskets.
    per_basket: Floats
    #: 1 / the sum over items of share · (1 - share); 0 where all baskets are the same.
    per_spread: Floats
    mean_size: Floats


@kernel
def count_items_by_group(rows: Sets, weights: Longs, groups: Ints, out: Longs) -> None:
    """Add each row's weight to `out[item, group]`. With no weights, a row is one basket."""
    for row in range(len(groups)):
        weight = weights[row] if len(weights) else 1
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            out[rows.item_ids[entry], groups[row]] += weight


@kernel
def expect_by_size(
    bands: Bands, sets: Sets, holding: Floats, antecedents: Longs, consequents: Ids, out: Floats
) -> None:
    """Write the count that basket sizes alone predict for each rule.

    An antecedent is a row of `sets`, and of `holding`, its count by band. With one item a side the
    two directions agree to the last bit, since each product only swaps its factors.
    """
    for rule in range(len(out)):
        row, consequent = antecedents[rule], consequents[rule]
        start, end = sets.offsets[row], sets.offsets[row + 1]
        total = 0.0
        for band in range(len(bands.mean_size)):
            if bands.mean_size[band] > end - start:
                lacking = bands.lacking[sets.item_ids[start], band]
                for entry in range(start + 1, end):
                    lacking += bands.lacking[sets.item_ids[entry], band]
                room = 1 - bands.lacking[consequent, band] * lacking * bands.per_spread[band]
                both = holding[row, band] * bands.holding[consequent, band]
                total += both * bands.per_basket[band] * (room if room > 0 else 0.0)
        out[rule] = total
