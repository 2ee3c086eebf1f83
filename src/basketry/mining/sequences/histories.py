"""Each customer's visits, in order of time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Ints, Longs, Sets, offsets_of
from basketry.kernels.sequences.visits import gather_visits
from basketry.messages import COLUMN, omit, use
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.model.entries import starts_run
from basketry.model.sequences import VisitCounts

_UNFOLLOWED = ("without_customer", "without_time")


@dataclass(frozen=True, eq=False, kw_only=True)
class Histories:
    """Visits in order of customer, then time. Customer `c` has those from `offsets[c]` on."""

    offsets: Longs
    #: The items of each visit, in no order.
    visits: Sets
    #: For each entry of `visits.item_ids`, the visit on which the customer first bought that item.
    origins: Ints
    n_items: int
    # For each visit: its customer, its time, its day (or step) and the row of its first basket.
    customers: Longs
    times: Longs
    days: Longs
    rows: Longs
    counts: VisitCounts

    @property
    def n_customers(self) -> int:
        """The number of customers."""
        return len(self.offsets) - 1

    @cached_property
    def entry_visits(self) -> Ints:
        """The visit of each entry of `visits.item_ids`."""
        return np.repeat(np.arange(self.visits.n_sets, dtype=np.int32), self.visits.sizes)

    @cached_property
    def first_purchases(self) -> Longs:
        """The entries of `visits.item_ids` that are a customer's first purchase of the item."""
        return np.flatnonzero(self.origins == self.entry_visits)

    @cached_property
    def buyers(self) -> Longs:
        """The number of customers who bought each item."""
        return np.bincount(self.visits.item_ids[self.first_purchases], minlength=self.n_items)

    def windows(self, min_gap: int | None, max_gap: int | None) -> tuple[Longs, Longs]:
        """Return the range of the visits that can follow each visit: its first, and its end.

        They are the same customer's, strictly later, and `min_gap` to `max_gap` days on.
        """
        is_new = starts_run(self.customers, self.times)
        soonest = np.append(np.flatnonzero(is_new)[1:], len(is_new))[np.cumsum(is_new) - 1]
        if min_gap:
            soonest = self._first_after(min_gap - 1)
        latest = self.offsets[1:][self.customers] if max_gap is None else self._first_after(max_gap)
        return soonest, np.maximum(soonest, latest)

    def _first_after(self, n_days: int) -> Longs:
        """Return for each visit the same customer's first visit more than `n_days` later."""
        days, ranks = np.unique(self.days, return_inverse=True)
        n_days = min(n_days, int(days[-1] - days[0])) if len(days) else 0
        reached = np.searchsorted(days - n_days, days, side="right")
        bases = self.customers * (len(days) + 1)
        return np.searchsorted(bases + ranks, bases + reached[ranks])


def histories_of(baskets: Baskets) -> Histories:
    """Order the baskets whose customer and time are known.

    A customer's baskets of one day (or step) are one visit, unless the user named the basket.
    """
    customers, times = _customers_and_times(baskets)
    rows = np.flatnonzero((customers != UNKNOWN) & times.is_not_null().to_numpy())
    known = times.gather(rows)
    days = (known if known.dtype.is_integer() else known.dt.date()).cast(pl.Int64)
    by_basket = _is_basket_named(baskets)
    ordered = pl.DataFrame(
        {
            "customer": pl.Series(customers[rows], dtype=pl.Int64),
            "time": known.to_physical() if by_basket else days,
            "day": days,
            "row": rows,
        }
    ).sort("customer", "time", maintain_order=True)
    customer, time, day, row = (column.to_numpy(writable=True) for column in ordered)
    heads = np.arange(len(row)) if by_basket else np.flatnonzero(starts_run(customer, time))
    visit_customers = np.cumsum(starts_run(customer[heads])) - 1
    offsets = offsets_of(np.bincount(visit_customers))

    n_entries, n_items = baskets.rows.item_ids.size, len(baskets.labels)
    visits = Sets(np.zeros(len(heads) + 1, np.int64), np.empty(n_entries, np.uint32))
    rows_of_visit = Sets(np.append(heads, len(row)), row.astype(np.uint32))
    seen, origins = np.full((n_items, 2), -1, np.int32), np.empty(n_entries, np.int32)
    gather_visits(baskets.rows, rows_of_visit, offsets[visit_customers], seen, visits, origins)
    return Histories(
        offsets=offsets,
        visits=Sets(visits.offsets, visits.item_ids[: visits.offsets[-1]]),
        origins=origins[: visits.offsets[-1]],
        n_items=n_items,
        customers=visit_customers,
        times=time[heads],
        days=day[heads],
        rows=row[heads],
        counts=VisitCounts(
            n_customers=len(offsets) - 1,
            n_visits=len(heads),
            n_baskets_left_out=len(customers) - len(row),
            n_rows_left_out=sum(baskets.audit.rows.get(fate, 0) for fate in _UNFOLLOWED),
            are_baskets=by_basket,
            unit="step" if times.dtype.is_integer() else "day",
        ),
    )


def _is_basket_named(baskets: Baskets) -> bool:
    """Say whether the user named the basket, as opposed to its being picked from the data."""
    return "basket" in baskets.audit.columns and "basket" not in baskets.audit.picked


def _customers_and_times(baskets: Baskets) -> tuple[Ints, pl.Series]:
    if baskets.customers is None or baskets.times is None:
        found = {"customer": baskets.customers, "time": baskets.times}
        missing = [name for name, column in found.items() if column is None]
        raise BasketryError(
            "The order of purchases needs to know who bought and when, "
            f"and no {' or '.join(missing)} column was found.",
            "Give order lines and name the columns with ",
            use(**dict.fromkeys(missing, COLUMN)),
            ". A time is a date, or a whole number that puts a customer's visits in order.",
        )
    if baskets.weights is not None:
        raise BasketryError(
            "The order of purchases is counted in customers, so a row cannot have a weight.",
            "Leave out ",
            omit("weight"),
            ".",
        )
    return baskets.customers, baskets.times
