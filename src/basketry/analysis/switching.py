"""Where the buyers of each item would turn: what they take in its category on other trips."""

from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Floats, Ids, Ints, Longs
from basketry.kernels.switching import Histories, Scratch, Switches, share_out
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.model.entries import sets_of_keys, starts_run

_STAGE = "Following customers"
_SWITCHES_AT_ONCE = 1 << 18
_TASKS_PER_THREAD = 4
_BUYERS = pl.Schema({"customers": pl.Int64, "anonymous": pl.Int64, "at_risk": pl.Float64})
_SWITCHES = pl.Schema(
    {"of": pl.UInt32, "item": pl.UInt32, "share": pl.Float64, "customers": pl.Int64}
)


class Switching(NamedTuple):
    """What is known of the buyers of some items, which are given by their ids."""

    #: A row for each item, in the order asked: its `customers`, its `anonymous` baskets, and the
    #: share of its other baskets that is `at_risk`. Each is null where the data cannot tell.
    buyers: pl.DataFrame
    #: `of`, `item`, `share` and `customers`, with each item's largest share first.
    switches: pl.DataFrame


def find_switching(baskets: Baskets, item_ids: Ids, job: Job, top: int | None = None) -> Switching:
    """Follow the buyers of these distinct items, and keep the `top` switches of each."""
    if baskets.customers is None:
        return Switching(
            pl.DataFrame(schema=_BUYERS).clear(len(item_ids)), pl.DataFrame(schema=_SWITCHES)
        )
    n_items, n_rows, customers = len(baskets.labels), baskets.rows.n_sets, baskets.customers
    weights = baskets.copies
    histories = job.run(lambda: _list_histories(baskets, customers, item_ids, weights), _STAGE)
    traced = np.bincount(histories.item_ids, weights[histories.rows], n_items).astype(np.float64)
    at_risk = np.zeros(n_items, np.int64)

    def follow(some: Ids) -> list[pl.DataFrame]:
        marks = np.zeros((2, n_items), np.int64)
        scratch = Scratch(np.zeros(n_rows, np.uint32), marks[0], marks[1], job.stop)
        size, found = n_items + _SWITCHES_AT_ONCE, list[pl.DataFrame]()
        ids = np.empty((2, size), np.uint32)
        out = Switches(ids[0], ids[1], np.empty(size), np.empty(size, np.int64))
        while not found or (some.size and not job.stop[0]):
            n_done, n_switches = share_out(histories, some, scratch, out, at_risk)
            found.append(_rank(out, n_switches, traced, top))
            some = some[n_done:]
        return found

    n_tasks = max(1, min(len(item_ids), _TASKS_PER_THREAD * job.threads))
    tasks = [item_ids[first::n_tasks].copy() for first in range(n_tasks)]
    switches = pl.concat(part for parts in job.map(follow, tasks, _STAGE) for part in parts)

    has_category = np.zeros(n_items, np.bool_)
    if baskets.categories is not None:
        has_category = baskets.categories.is_not_null().to_numpy()
    can_tell = has_category & (traced > 0)
    if baskets.levels is not None:
        can_tell &= ~baskets.levels.is_added
    shares = np.divide(at_risk, traced, out=np.full(n_items, np.nan), where=can_tell)
    buyers = pl.DataFrame(
        {
            "customers": histories.by_item.sizes[item_ids],
            "anonymous": (baskets.item_counts - traced.astype(np.int64))[item_ids],
            "at_risk": pl.Series(shares[item_ids], nan_to_null=True),
        }
    )
    return Switching(buyers, switches.sort("of", maintain_order=True))


def _list_histories(baskets: Baskets, customers: Ints, item_ids: Ids, weights: Longs) -> Histories:
    """Gather what known customers bought in the categories of these items."""
    n_items, categories = len(baskets.labels), baskets.provenance.category_ids
    groups = np.arange(n_items) if categories is None else categories.astype(np.int64)
    if baskets.levels is not None:
        # A category that is mined as an item is no alternative to its own products.
        groups[baskets.levels.is_added] = 2 * n_items + np.flatnonzero(baskets.levels.is_added)
    entries, sizes = baskets.rows.item_ids, baskets.rows.sizes
    is_wanted = np.isin(groups, groups[item_ids]).take(entries)
    places = np.flatnonzero(is_wanted & np.repeat(customers != UNKNOWN, sizes))
    rows = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes).take(places)
    items = entries.take(places)
    keys = groups.take(items) << 32 | customers.take(rows)
    order = pl.Series(keys).arg_sort().to_numpy()
    keys, items, rows = keys.take(order), items.take(order), rows.take(order)
    is_start = starts_run(keys)
    holding = np.sort(items.astype(np.int64) << 32 | np.cumsum(is_start) - 1)
    by_item = sets_of_keys(holding[starts_run(holding)], n_items)
    return Histories(np.append(np.flatnonzero(is_start), len(keys)), items, rows, weights, by_item)


def _rank(switches: Switches, n_switches: int, traced: Floats, top: int | None) -> pl.DataFrame:
    of, to = switches.of[:n_switches], switches.to[:n_switches]
    columns = (
        of.copy(),
        to.copy(),
        switches.baskets[:n_switches] / traced[of],
        switches.customers[:n_switches].copy(),
    )
    table = pl.DataFrame(dict(zip(_SWITCHES, columns, strict=True)))
    # Rounding errors must neither break a tie nor leave a whole share just under 1.
    table = table.with_columns(pl.col("share").round(12)).sort("of", -pl.col("share"), "item")
    if top is None:
        return table
    turn = np.arange(table.height) - np.searchsorted(owners := table["of"].to_numpy(), owners)
    return table.filter(turn < top)
