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
    best: Shortlist


class Regression(NamedTuple):
    """One thread's memory for the normal equations of one item."""

    matrix: Singles
    residuals: Singles
    solution: Singles


@kernel
def list_holders(rows: Sets, ends: Longs, out: Ids) -> None:
    """List each item's rows, given where its list starts. `ends` is left with where it ends."""
    for row in range(len(rows.offsets) - 1):
        for item_id in rows.item_ids[rows.offsets[row] : rows.offsets[row + 1]]:
            out[ends[item_id]] = row
            ends[item_id] += 1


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
            for other in range(source):
                found.pair_weights[start + other] = totals[other] & WEIGHT_MASK
        totals[source] = 0
        n_kept, to_beat = 0, np.float32(0)
        for target in space.met[:n_met]:
            key = np.float32(totals[target] & WEIGHT_MASK) * choice.discounts[target]
            if key >= to_beat and totals[target] >= choice.least_tally:
                n_kept = consider(best, n_kept, target, key)
                if n_kept == MAX_LINKS:
                    to_beat = best.keys[MAX_LINKS - 1]
        for place in range(n_kept):
            found.targets[source, place] = best.item_ids[place]
            found.tallies[source, place] = totals[best.item_ids[place]]
        for target in space.met[:n_met]:
            totals[target] = 0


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
    if n_visits < totals.size:
        return n_met
    for other in range(totals.size):
        space.met[other] = other
    return totals.size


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
