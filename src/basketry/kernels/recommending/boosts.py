"""Rules with two items on the left, found among the links of one item.

If x links to both z and y, the rule x, z → y is a *boost* of the link x → y. It applies when the
link x → z leads to an item that the basket already has.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Ids, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.recommending.links import MAX_LINKS, WEIGHT_BITS, Sales
from basketry.kernels.recommending.shortlist import Shortlist, Singles, consider

#: The most boosts that one link sets off.
MAX_BOOSTS = 4
#: A larger basket takes long to go through, and says little about any three of its items.
LARGEST_BASKET = 2 * MAX_LINKS


class Boosts(NamedTuple):
    """A row of MAX_BOOSTS for each link x → z, with a gain of 0 in the unused places."""

    #: Which of the links of x is boosted.
    places: Bytes
    #: How much z adds to that link's confidence.
    gains: Singles


class BoostChoice(NamedTuple):
    """What a boost is measured against."""

    #: The confidence of each link.
    confidences: Singles
    min_count: int
    #: Baskets that are added to the denominator of a confidence.
    prior_baskets: int


class BoostSpace(NamedTuple):
    """One thread's memory."""

    #: For each item, 1 + its place among the current item's links, or else 0. All 0 between items.
    places: Bytes
    #: Room for the places of one basket's items.
    present: Ids
    #: The baskets with each pair of places. Row and column 0 are not used.
    counts: Longs
    best: Shortlist


@kernel
def find_boosts(
    sales: Sales, links: Sets, sources: Ids, choice: BoostChoice, space: BoostSpace, out: Boosts
) -> None:
    """Fill the rows of `out` for the links of `sources`."""
    counts, best = space.counts, space.best
    for source in sources:
        first = links.offsets[source]
        targets = links.item_ids[first : links.offsets[source + 1]]
        _count_pairs(sales, source, targets, space)
        confidences = choice.confidences[first : first + targets.size]
        for given in range(targets.size):
            together, n_kept, to_beat = counts[given + 1, 1:], 0, np.float32(0)
            rate = np.float32(1 / (together[given] + choice.prior_baskets))
            together[given] = 0
            for boosted in range(targets.size):
                count = together[boosted] if together[boosted] >= choice.min_count else 0
                gain = np.float32(count) * rate - confidences[boosted]
                if gain > to_beat:
                    n_kept = consider(best, n_kept, np.uint32(boosted), gain)
                    if n_kept == MAX_BOOSTS:
                        to_beat = best.keys[MAX_BOOSTS - 1]
            for place in range(n_kept):
                out.places[first + given, place] = best.item_ids[place]
                out.gains[first + given, place] = best.keys[place]


@step
def _count_pairs(sales: Sales, source: int, targets: Ids, space: BoostSpace) -> None:
    """Count each pair of `targets` in the baskets of `source`."""
    rows, holders, counts, present = sales.rows, sales.holders, space.counts, space.present
    for place in range(targets.size):
        space.places[targets[place]] = place + 1
        for other in range(MAX_LINKS + 1):
            counts[place + 1, other] = 0
    for row in holders.item_ids[holders.offsets[source] : holders.offsets[source + 1]]:
        basket = rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]
        copies = sales.tallies[row] >> WEIGHT_BITS
        if not copies or basket.size > LARGEST_BASKET:
            continue
        n_present = 0
        for item_id in basket:
            present[n_present] = space.places[item_id]
            n_present += space.places[item_id] != 0
        for one in present[:n_present]:
            for other in present[:n_present]:
                counts[one, other] += copies
    for target in targets:
        space.places[target] = 0
