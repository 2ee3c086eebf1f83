"""Counting what customers try after their first purchase of an item, against chance."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.evidence.chance import Chance
from basketry.evidence.margins import LocalMargins, Partition
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Longs, Sets, offsets_of
from basketry.kernels.sequences import follow_ups as kernels
from basketry.mining.frequent import UNLIMITED
from basketry.mining.sequences.histories import Histories
from basketry.mining.sequences.search import batches
from basketry.mining.thresholds import RisingThreshold
from basketry.model.baskets import Baskets
from basketry.model.entries import slice_sets, starts_run
from basketry.model.labels import list_column

STAGE = "Following customers"

_BATCHES_PER_THREAD = 8
#: About how many purchases one batch goes through, which bounds its memory and its time.
_BATCH_LOAD = 1 << 22
#: Whole-number times may all differ, so they are pooled into at most this many periods.
_MOST_PERIODS = 400


class Wanted(NamedTuple):
    """Which rules to count: flags for the items of each side, and a test of the two together."""

    antecedents: Flags
    consequents: Flags
    admits: Callable[[Longs, Longs], Flags] | None = None


class Counted(NamedTuple):
    """Rules with one item a side, in order of antecedent, with the customers who followed each."""

    antecedents: Longs
    consequents: Longs
    counts: Longs

    def take(self, rows: Longs | Flags) -> "Counted":
        """Return the rules at `rows`."""
        return Counted._make(column[rows] for column in self)


class Measured(NamedTuple):
    """What is known of each rule besides its count."""

    #: The customers who could have followed it.
    eligible: Longs
    expected: Floats
    reverse_counts: Longs
    #: NaN where the count is 0.
    median_days: Floats


class FollowUpCounter:
    """Follows customers for `within` days from their first purchase of each item."""

    def __init__(self, baskets: Baskets, histories: Histories, within: int, job: Job) -> None:
        self.histories, self._job = histories, job
        self._soonest, self._latest = histories.windows(None, within)
        firsts = histories.first_purchases
        self._first_items = histories.visits.item_ids.take(firsts)
        self._first_visits = histories.entry_visits.take(firsts)
        self._chance = Chance(_margins_of_visits(baskets, histories, job))

    @property
    def any_came_back(self) -> bool:
        """Whether any visit has another within its window."""
        return bool((self._latest > self._soonest).any())

    @property
    def any_came_later(self) -> bool:
        """Whether any visit has another after its window."""
        return bool((self._latest < self.histories.offsets[self.histories.customers + 1]).any())

    def frequent(self, wanted: Wanted, min_count: int, limit: int) -> Counted | None:
        """Return the frequent rules, or None if there are more than `limit`."""
        by_count, lock, n_found = RisingThreshold(min_count, limit), threading.Lock(), 0

        def see(found: Longs) -> None:
            nonlocal n_found
            with lock:
                n_found += len(found)
            if n_found > limit:
                by_count.raise_to(UNLIMITED)

        found = self._count(wanted, by_count, RisingThreshold(UNLIMITED, 0), see)
        return found if n_found <= limit else None

    def commonest(
        self, wanted: Wanted, lowest: int, budget: int, min_surprise: int = UNLIMITED
    ) -> tuple[Counted, int]:
        """Return the rules at the lowest count that yields at most `budget`, and that count.

        Up to `budget` rarer rules are added: those that popularity explains least, with a p below
        about `exp(-min_surprise)`.
        """
        by_count, by_surprise = (RisingThreshold(least, budget) for least in (lowest, min_surprise))

        def see(found: Longs) -> None:
            by_count.see(found[:, kernels.COUNT])
            by_surprise.see(found[:, kernels.SURPRISE])

        return self._count(wanted, by_count, by_surprise, see), by_count.min_count

    def _count(
        self,
        wanted: Wanted,
        by_count: RisingThreshold,
        by_surprise: RisingThreshold,
        see: Callable[[Longs], None],
    ) -> Counted:
        """Return the rules that reach either threshold. `see` gets each batch, and may raise it."""
        buyers, lowest = self.histories.buyers, min(by_count.min_count, UNLIMITED)
        item_ids = np.flatnonzero(wanted.antecedents & (buyers >= lowest))
        timeline, starts = self._prepare(item_ids, wanted.consequents & (buyers >= lowest))
        ends = offsets_of(np.bincount(self._first_visits, minlength=len(self._latest)))
        totals = _sum_by_set((ends[self._latest] - ends[self._soonest])[starts.item_ids], starts)
        shares = buyers / max(1, buyers.sum())

        def passing(found: Longs) -> Longs:
            is_common = found[:, kernels.COUNT] >= by_count.min_count
            return found[is_common | (found[:, kernels.SURPRISE] >= by_surprise.min_count)]

        def count(batch: range) -> Longs:
            least = min(by_count.min_count, UNLIMITED)
            sieve = kernels.Sieve(least, lowest, by_surprise.min_count, totals[batch], shares)
            most = np.minimum(sieve.totals // lowest, len(buyers)).sum()
            out, some = np.empty((most, kernels.N_COLUMNS), np.int64), slice_sets(starts, batch)
            tally, touched = np.zeros((2, len(buyers) + 1), np.uint32)
            found = out[: kernels.count_follow_ups(timeline, some, sieve, tally, touched, out)]
            antecedents, consequents = found[:, kernels.ANTECEDENT], found[:, kernels.CONSEQUENT]
            antecedents[:] = item_ids[batch.start + antecedents]
            found = found[wanted.admits(antecedents, consequents)] if wanted.admits else found
            see(found)
            return passing(found)

        def join(parts: list[Longs]) -> Counted:
            found = passing(np.concatenate([np.empty((0, kernels.N_COLUMNS), np.int64), *parts]))
            rules = Counted(*found.T[: kernels.SURPRISE])
            return rules.take(np.argsort(rules.antecedents * len(buyers) + rules.consequents))

        parts = self._job.map(count, self._batches(totals), STAGE)
        return self._job.run(lambda: join(parts), STAGE)

    def measure(self, rules: Counted, *, by_store: bool = False) -> Measured:
        """Measure `rules` against chances that allow for basket size, week and perhaps store."""
        heads = np.flatnonzero(starts_run(rules.antecedents))
        is_consequent = np.bincount(rules.consequents, minlength=self.histories.n_items) > 0
        timeline, starts = self._prepare(rules.antecedents[heads], is_consequent)
        consequents = Sets(np.append(heads, len(rules.counts)), rules.consequents.astype(np.uint32))
        chances = self._job.run(lambda: self._chances(is_consequent, by_store=by_store), STAGE)
        eligible, reverse_counts = np.zeros((2, len(rules.counts)), np.int64)
        expected, medians = np.zeros((2, len(rules.counts)))

        def measure(batch: range) -> None:
            some = slice(consequents.offsets[batch.start], consequents.offsets[batch.stop])
            offsets = offsets_of(rules.counts[some])
            gaps, cursors = np.empty(offsets[-1], np.int64), offsets.copy()
            sides = slice_sets(starts, batch), slice_sets(consequents, batch)
            candidates = kernels.Candidates(
                *sides, eligible[some], expected[some], reverse_counts[some], gaps, cursors
            )
            scratch = _new_scratch(chances, int(sides[1].sizes.max()), self._job)
            kernels.measure_follow_ups(timeline, chances, candidates, scratch)
            medians[some] = _medians(gaps, rules.counts[some])

        # Each customer's past purchases are read, and then each consequent for each later visit.
        n_past = len(timeline.new_items.item_ids) / max(1, self.histories.n_customers)
        n_later = _sum_by_set((self._latest - self._soonest)[starts.item_ids], starts)
        loads = starts.sizes * n_past + n_later * consequents.sizes / 4
        self._job.map(measure, self._batches(loads), STAGE)
        return Measured(eligible, expected, reverse_counts, medians)

    @property
    def has_stores(self) -> bool:
        """Whether there are stores to allow for."""
        return self._chance.partition("store") is not None

    def repeats(self) -> tuple[Longs, Longs, Floats]:
        """Return, for each item, the buyers who came back, those who bought it again, and when."""
        histories, n_items = self.histories, self.histories.n_items
        came_back = (self._latest > self._soonest).take(self._first_visits)
        n_came_back = np.bincount(self._first_items, came_back, n_items).astype(np.int64)
        later = np.flatnonzero(histories.entry_visits != histories.origins)
        visits, origins = histories.entry_visits.take(later), histories.origins.take(later)
        fits = (visits >= self._soonest.take(origins)) & (visits < self._latest.take(origins))
        item_ids = histories.visits.item_ids.take(later[fits]).astype(np.int64)
        # The entries are in order of time, so a customer's first here is their second purchase.
        keys, seconds = np.unique(item_ids << 32 | origins[fits], return_index=True)
        gaps = histories.days[visits[fits][seconds]] - histories.days[origins[fits][seconds]]
        counts = np.bincount(keys >> 32, minlength=n_items)
        return n_came_back, counts, _medians(gaps, counts)

    def _prepare(self, antecedents: Longs, consequents: Flags) -> tuple[kernels.Timeline, Sets]:
        """Return the timeline of the consequents, and each antecedent's first-purchase visits."""
        histories, items, visits = self.histories, self._first_items, self._first_visits

        def timeline() -> kernels.Timeline:
            kept, n_visits = np.flatnonzero(consequents.take(items)), histories.visits.n_sets
            offsets = offsets_of(np.bincount(visits.take(kept), minlength=n_visits))
            windows = self._soonest, self._latest
            # The visits whose windows have ended by this one, then those whose windows have begun.
            ended, begun = (
                np.cumsum(np.bincount(ends, minlength=n_visits + 1)) for ends in windows[::-1]
            )
            first = histories.offsets[histories.customers]
            new_items = Sets(offsets, items.take(kept))
            return kernels.Timeline(new_items, histories.days, first, ended, begun, *windows)

        def starts() -> Sets:
            kept = np.flatnonzero(np.isin(items, antecedents, kind="table"))
            keys = np.sort(items.take(kept).astype(np.int64) << 32 | visits.take(kept))
            return Sets(offsets_of(histories.buyers[antecedents]), keys.astype(np.uint32))

        return self._job.run(lambda: (timeline(), starts()), STAGE)

    def _chances(self, is_wanted: Flags, *, by_store: bool) -> kernels.Chances:
        chance, margins = self._chance, self._chance.margins
        item_ids = np.flatnonzero(is_wanted).astype(np.uint32)

        def factors(partition: Partition | None) -> kernels.Grouping:
            if partition is None:
                one_group = np.zeros(margins.n_baskets, np.int32)
                return kernels.Grouping(one_group, np.ones((len(item_ids), 1)))
            groups = margins.groups_of_rows(partition)
            return kernels.Grouping(groups, chance.factors(partition, item_ids))

        bands = margins.bands_of_rows(chance.band_of_size)
        return kernels.Chances(
            rows=offsets_of(is_wanted)[:-1],
            shares=kernels.Grouping(bands, chance.bands.shares[item_ids]),
            week_factors=factors(chance.partition("week")),
            store_factors=factors(chance.partition("store") if by_store else None),
        )

    def _batches(self, loads: Longs | Floats) -> list[range]:
        n_batches = _BATCHES_PER_THREAD * self._job.threads + int(loads.sum()) // _BATCH_LOAD
        return batches(loads + 1, n_batches)


def _margins_of_visits(baskets: Baskets, histories: Histories, job: Job) -> LocalMargins:
    assert baskets.times is not None
    times = baskets.times.gather(histories.rows)
    if times.dtype.is_integer() and times.n_unique() > _MOST_PERIODS:
        times = times.rank("min").cast(pl.Int64) * _MOST_PERIODS // len(times)
    stores = None if baskets.stores is None else baskets.stores[histories.rows]
    item_counts = np.bincount(histories.visits.item_ids, minlength=histories.n_items)
    return LocalMargins(
        histories.visits, item_counts, job, times=times, stores=stores, levels=baskets.levels
    )


def _new_scratch(chances: kernels.Chances, n_consequents: int, job: Job) -> kernels.Scratch:
    return kernels.Scratch(
        slots=np.zeros(len(chances.rows), np.uint32),
        shares=np.empty((chances.shares.table.shape[1], n_consequents)),
        week_factors=np.empty((chances.week_factors.table.shape[1], n_consequents)),
        store_factors=np.empty((chances.store_factors.table.shape[1], n_consequents)),
        chance=np.empty(n_consequents + 1),
        excluded=np.zeros(n_consequents + 1, np.int64),
        stop=job.stop,
    )


def _sum_by_set(values: Longs, sets: Sets) -> Longs:
    return np.diff(offsets_of(values)[sets.offsets])


def _medians(gaps: Longs, counts: Longs) -> Floats:
    """Return the median of each run of `gaps`, which have the lengths in `counts`.

    >>> _medians(np.array([9, 1, 2, 4, 3]), np.array([3, 0, 2])).tolist()
    [2.0, nan, 3.5]
    """
    runs = list_column(offsets_of(counts), gaps)
    return runs.list.median().cast(pl.Float64).to_numpy()
