"""Holding baskets out, and hiding an item of each."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.model.baskets import Baskets
from basketry.randomness import Random, draw_below, stream
from basketry.reading.building import take_baskets


class Cases(NamedTuple):
    """Baskets that each lack one item, with that item and the row that they came from."""

    shown: Sets
    hidden: Ids
    rows: Longs


def fixed_order(baskets: Baskets) -> Longs:
    """Return the rows in a shuffled order that depends on their contents, not on their order."""
    rows = baskets.rows
    hashes = stream(0, "hashes").randint(2**64, size=len(baskets.labels), dtype=np.uint64)
    totals = np.cumulative_sum(hashes.take(rows.item_ids), include_initial=True)
    contents = np.diff(totals[rows.offsets])
    ties = [each for each in (baskets.weights, baskets.customers) if each is not None]
    return np.lexsort([*ties, contents])


def hide_items(baskets: Baskets, rows: Longs, random: Random) -> Cases:
    """Hide a random item in each of `rows` that has two or more."""
    rows = rows[baskets.rows.sizes[rows] > 1]
    whole = baskets.rows.take(rows)
    hidden = whole.offsets[:-1] + draw_below(random, whole.sizes, len(rows))
    is_shown = np.ones(whole.item_ids.size, np.bool_)
    is_shown[hidden] = False
    return Cases(whole.keep(is_shown), whole.item_ids[hidden], rows)


def latest_weeks(baskets: Baskets, share: float) -> tuple[Longs, date] | None:
    """Return the baskets of each row in the last whole weeks, and the Monday on which those start.

    The weeks hold as near to `share` of the baskets as can be. Return None if that is more than
    twice as many or less than half, or if there are no dates.
    """
    if not has_dates(baskets):
        return None
    assert baskets.times is not None
    copies, mondays = baskets.copies, baskets.times.dt.truncate("1w").dt.date()
    weeks = (
        pl.DataFrame({"monday": mondays, "count": copies})
        .drop_nulls()
        .group_by("monday")
        .sum()
        .sort("monday", descending=True)
    )
    # The first week is never held out.
    shares = np.cumsum(weeks["count"].to_numpy())[:-1] / len(baskets)
    fitting = np.flatnonzero((shares >= share / 2) & (shares <= 2 * share))
    if not fitting.size:
        return None
    start = weeks["monday"][int(fitting[np.abs(shares[fitting] - share).argmin()])]
    return copies * (mondays >= start).fill_null(False).to_numpy(), start


def has_dates(baskets: Baskets) -> bool:
    """Say whether the baskets have calendar dates, as opposed to numbered steps or no times."""
    return baskets.times is not None and baskets.times.dtype.is_temporal()


def at_random(baskets: Baskets, share: float, random: Random) -> Longs:
    """Return how many baskets of each row are in a random `share` of all."""
    order, held = fixed_order(baskets), np.empty(baskets.rows.n_sets, np.int64)
    held[order] = random.binomial(baskets.copies[order], share)
    return held


def part_of(baskets: Baskets, copies: Longs, job: Job | None = None) -> Baskets:
    """Return `copies[row]` baskets of each row."""
    whole = baskets if baskets.weights is None else replace(baskets, weights=copies)
    return take_baskets(whole, copies > 0, job)
