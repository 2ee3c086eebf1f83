"""The strongest links of each item, and the regression of the item on them.

A *tally* holds a count of baskets in its high 32 bits and their total weight in the low 32, so one
addition gives both, exactly and in any order.
"""

from typing import NamedTuple

import numpy as np

from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.kernels.jit import kernel, step
from basketry.kernels.recommending.shortlist import Shortlist, Singles, consider

#: The most links that an item keeps. As a constant, it lets the regression use whole vectors.
MAX_LINKS = 32
WEIGHT_BITS = 32
WEIGHT_MASK = (1 << WEIGHT_BITS) - 1
_SWEEPS = 4
#: Returned in place of a number of items when there were too many to list.
_UNLISTED = -1


class Sales(NamedTuple):
    """The baskets, by row and by item."""

    rows: Sets
    #: The rows that hold each item.
    holders: Sets
    #: The tally of each row. A row that is held out has 0.
    tallies: Longs


class LinkChoice(NamedTuple):
    """Which links are kept: those with the most weight, times the discount of their target."""

    least_tally: int
    discounts: Singles


class Found(NamedTuple):
    """A row of MAX_LINKS links for each item, with a tally of 0 in the unused places."""

    targets: Ids
    tallies: Longs
    #: The weight of each pair of the commonest items, as a lower triangle laid end to end.
    pair_weights: Singles


class LinkSpace(NamedTuple):
    """One thread's memory."""

    #: A tally for each item, all 0 between items.
    totals: Longs
    #: Room for every item, and one more.
    met: Ids
    #: Room for every item.
    keys: Singles
    best: Shortlist


class Regression(NamedTuple):
    """One thread's memory for the normal equations of one item."""

    matrix: Singles
    residuals: Singles
    solution: Singles


@kernel
def tally_items(sales: Sales, out: Longs) -> None:
    """Write the tally of each item."""
    holders = sales.holders
    for item_id in range(len(out)):
        total = 0
        for row in holders.item_ids[holders.offsets[item_id] : holders.offsets[item_id + 1]]:
            total += sales.tallies[row]
        out[item_id] = total


@kernel
def find_links(
    sales: Sales, sources: Ids, choice: LinkChoice, space: LinkSpace, found: Found
) -> None:
    """Fill the rows of `found` that belong to `sources`."""
    totals, best = space.totals, space.best
    for source in sources:
        n_met = _tally_partners(sales, source, space)
        start = _triangle(source)
        if start < found.pair_weights.size:
            pair_weights = found.pair_weights[start : start + source]
            for other in range(pair_weights.size):
                pair_weights[other] = _weight_of(totals[other])
        totals[source] = 0
        if n_met == _UNLISTED:
            n_met = _list_contenders(choice, space)
            n_kept = _keep_strongest(space.met[:n_met], choice, space, found.tallies[source])
            for other in range(totals.size):
                totals[other] = 0
        else:
            n_kept = _keep_strongest(space.met[:n_met], choice, space, found.tallies[source])
            for target in space.met[:n_met]:
                totals[target] = 0
        for place in range(n_kept):
            found.targets[source, place] = best.item_ids[place]


@step
def _weight_of(tally: int) -> np.float32:
    return np.float32(np.uint32(tally & WEIGHT_MASK))


@step
def _key(choice: LinkChoice, tally: int, discount: np.float32) -> np.float32:
    return _weight_of(tally) * discount if tally >= choice.least_tally else np.float32(0)


@step
def _keep_strongest(targets: Ids, choice: LinkChoice, space: LinkSpace, out: Longs) -> int:
    """Shortlist the strongest of `targets`, write their tallies, and return how many there are."""
    n_kept = 0
    for target in targets:
        key = _key(choice, space.totals[target], choice.discounts[target])
        if key > 0:
            n_kept = consider(space.best, n_kept, target, key)
    for place in range(n_kept):
        out[place] = space.totals[space.best.item_ids[place]]
    return n_kept


@step
def _list_contenders(choice: LinkChoice, space: LinkSpace) -> int:
    """List in `met` a few items among which the strongest must be, and return their number.

    The items are dealt into MAX_LINKS lanes. An item that is weaker than the best of every lane has
    MAX_LINKS items ahead of it, so it cannot be kept.
    """
    keys, lanes = space.keys, space.best.keys
    for item_id in range(space.totals.size):
        keys[item_id] = _key(choice, space.totals[item_id], choice.discounts[item_id])
    for lane in range(MAX_LINKS):
        lanes[lane] = 0
    for start in range(0, keys.size, MAX_LINKS):
        block = keys[start : start + MAX_LINKS]
        for lane in range(block.size):
            lanes[lane] = block[lane] if block[lane] > lanes[lane] else lanes[lane]
    floor, n_listed = lanes[0], 0
    for lane in range(MAX_LINKS):
        floor = min(floor, lanes[lane])
    for item_id in range(keys.size):
        if keys[item_id] >= floor:
            space.met[n_listed] = item_id
            n_listed += 1
    return n_listed


@step
def _tally_partners(sales: Sales, source: int, space: LinkSpace) -> int:
    """Tally the items in the baskets of `source`, list them in `met`, and return their number."""
    rows, totals, n_met = sales.rows, space.totals, 0
    first, end = sales.holders.offsets[source], sales.holders.offsets[source + 1]
    n_visits = 0
    for row in sales.holders.item_ids[first:end]:
        tally = sales.tallies[row]
        if not tally:
            continue
        basket = rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]
        n_visits += basket.size
        if n_visits < totals.size:
            for item_id in basket:
                space.met[n_met] = item_id
                n_met += totals[item_id] == 0
                totals[item_id] += tally
        else:
            # From here on it costs less to go through the whole catalogue than to keep the list.
            for item_id in basket:
                totals[item_id] += tally
    return n_met if n_visits < totals.size else _UNLISTED


@step
def _triangle(item_id: int | np.integer) -> int:
    return int(np.int64(item_id) * (np.int64(item_id) - 1) // 2)


@kernel
def regress_on_links(
    found: Found, sources: Ids, inverses: Singles, space: Regression, out: Singles
) -> None:
    """Solve a ridge regression of each source on its links, once for each penalty.

    `inverses[penalty, item]` is 1 / (the item's weight + the penalty). The coefficients go to
    `out[penalty, source]`, and the last place there gets the weight that they explain.
    """
    matrix, residuals, solution = space
    for source in sources:
        targets, tallies = found.targets[source], found.tallies[source]
        n_links = _fill_matrix(found, targets, tallies, matrix)
        for link in range(MAX_LINKS):
            residuals[link], solution[link] = tallies[link] & WEIGHT_MASK, 0
        # Coordinate descent, in which each penalty starts from the solution of the one before.
        for penalty in range(len(inverses)):
            for _ in range(_SWEEPS):
                for link in range(n_links):
                    value = residuals[link] * inverses[penalty, targets[link]]
                    change, solution[link] = value - solution[link], value
                    for other in range(MAX_LINKS):
                        residuals[other] -= change * matrix[link, other]
            explained = 0.0
            for link in range(n_links):
                out[penalty, source, link] = solution[link]
                explained += solution[link] * (tallies[link] & WEIGHT_MASK)
            out[penalty, source, MAX_LINKS] = explained


@step
def _fill_matrix(found: Found, targets: Ids, tallies: Longs, matrix: Singles) -> int:
    """Write the weight of each pair of targets, with 0 on the diagonal and for a rare item."""
    n_links = 0
    while n_links < MAX_LINKS and tallies[n_links]:
        target = targets[n_links]
        for link in range(n_links):
            place = _triangle(max(target, targets[link])) + min(target, targets[link])
            weight = found.pair_weights[place] if place < found.pair_weights.size else np.float32(0)
            matrix[n_links, link] = matrix[link, n_links] = weight
        n_links += 1
    return n_links
