"""Baskets in memory, indexed for the tests that go through each rule's own baskets."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from basketry.evidence.margins import NO_WEIGHTS, STAGE, THREAD_ENTRIES, LocalMargins, count_items
from basketry.host.memory import zeros
from basketry.jobs import spans
from basketry.kernels.arrays import Ids, Ints, Longs, Sets, offsets_of
from basketry.kernels.chance import Bands
from basketry.kernels.clustering import Customers, Moments, N, Workspace, sum_moments
from basketry.kernels.customers import (
    BUYER,
    N_LARGEST,
    STAKES,
    Labelled,
    RuleQuery,
    RuleSums,
    Scratch,
    count_by_group,
    sum_rules,
)
from basketry.kernels.linked_pairs import Pairs, Sieve, sift_pairs
from basketry.kernels.postings import Postings, fill_bitsets, in_order, post_rows
from basketry.model.baskets import UNKNOWN

_TASKS_PER_THREAD = 8
# Rules times rows: with less, starting a task is a good part of its cost.
_TASK_WORK = 1 << 28
_CACHE_LINE_CELLS = 16


class BasketIndex:
    """The rows that hold each of a range of items, with each customer's rows side by side."""

    def __init__(self, baskets: LocalMargins, indexed: range) -> None:
        rows, customers, job = baskets.rows, baskets.customers, baskets.job
        self._job = job
        self._n_threads = min(job.threads, rows.item_ids.size // THREAD_ENTRIES + 1)
        row_at = np.arange(rows.n_sets, dtype=np.uint32)
        if customers is None:
            self._customers = np.full(rows.n_sets, UNKNOWN, np.int32)
        else:
            keys = np.sort(customers.astype(np.int64) << 32 | row_at)
            row_at, self._customers = keys.astype(np.uint32), (keys >> 32).astype(np.int32)
        #: The row at each place.
        self.row_at: Ids = row_at
        self._postings = self._post(rows, baskets.weights, len(baskets.item_counts), indexed)

    def _post(self, rows: Sets, weights: Longs | None, n_items: int, indexed: range) -> Postings:
        """Let each thread list a run of places, after those of the threads before it."""
        parts = spans(rows.n_sets, rows.n_sets // self._n_threads + 1) or [slice(0, 0)]
        part_of_row = np.empty(rows.n_sets, np.int32)
        for number, part in enumerate(parts):
            part_of_row[self.row_at[part]] = number
        slots, steps = np.arange(n_items, dtype=np.uint32), np.zeros(n_items, np.int64)
        steps[indexed.start : indexed.stop] = 1
        lengths = count_items(rows, None, part_of_row, slots, (n_items, len(parts)), self._job)
        starts = offsets_of((lengths * steps[:, None]).ravel())
        # The items that are left out all write to one spare cell for each thread.
        spares = starts[-1] + _CACHE_LINE_CELLS * np.arange(1, len(parts) + 1)
        places = Sets(starts[:: len(parts)].copy(), np.empty(spares[-1] + 1, np.uint32))
        weights = NO_WEIGHTS if weights is None else weights[self.row_at]
        # A bitset takes no more room than the list of an item that is in one row of 32.
        is_common = places.sizes * 32 >= max(1, rows.n_sets)
        n_bitsets = int(np.logical_and.accumulate(is_common).sum())
        postings = in_order(rows, self.row_at, places, weights, n_bitsets)

        def post(number: int) -> None:
            cursors = np.where(steps, starts[number : -1 : len(parts)], spares[number])
            post_rows(postings, parts[number].start, parts[number].stop, cursors, steps)

        self._job.map(post, range(len(parts)), STAGE)
        self._job.run(lambda: fill_bitsets(postings), STAGE)
        return postings

    def label(self, bands: Ints, groups: Ints) -> Labelled:
        """Put the band and the group of each row in the order of the places."""
        in_order = bands.astype(np.uint8).take(self.row_at), groups.take(self.row_at)
        return Labelled(self._customers, *in_order)

    def count_items_in(self, labelled: Labelled, n_groups: int, item_ids: Ids) -> Longs:
        """Return the baskets that hold each of these items, by group."""
        out = np.zeros((len(item_ids), n_groups), np.int64)
        self._job.run(lambda: count_by_group(self._postings, labelled.groups, item_ids, out), STAGE)
        return out

    def sum_rules(self, query: RuleQuery, bands: Bands, labelled: Labelled) -> RuleSums:
        """Do what `Census.sum_rules` does."""
        n_rules, n_tested = query.antecedents.n_sets, len(query.boosts)
        out = RuleSums(
            expected=np.zeros(n_rules),
            log_wealth=zeros((n_tested, len(STAKES)), np.float64),
            customers=np.zeros(n_tested, np.int64),
            largest=np.zeros((n_tested, N_LARGEST), np.int64),
        )

        def sum_some(rules: slice) -> None:
            rooms, products = np.empty(len(bands.baskets)), np.ones(len(STAKES))
            found = np.empty(len(self.row_at), np.uint32)
            buyers = np.empty(len(self.row_at), BUYER)
            scratch = Scratch(found, *self._bitsets(), rooms, products, buyers, self._job.stop)
            span = rules.start, rules.stop
            sum_rules(self._postings, labelled, bands, query, span, scratch, out)

        self._job.map(sum_some, self._share_out(n_rules), STAGE)
        return out

    def sum_moments(self, antecedents: Sets, consequents: Sets, consequent_rows: Longs) -> Moments:
        """Do what `Census.sum_moments` does."""
        n_rules, customers = antecedents.n_sets, self._customer_baskets
        out = Moments(
            np.zeros((n_rules, 4, 4)), np.zeros((n_rules, 4)), np.zeros(n_rules, np.int64)
        )
        order = np.argsort(consequent_rows, kind="stable")

        def sum_some(rules: slice) -> None:
            lists = np.empty((2, len(self.row_at)), np.uint32)
            tally = np.zeros(len(customers.baskets))
            work = Workspace(lists[0], lists[1], *self._bitsets(), tally, self._job.stop)
            sides = antecedents, consequents
            sum_moments(self._postings, customers, sides, consequent_rows, order[rules], work, out)

        self._job.map(sum_some, self._share_out(n_rules), STAGE)
        known, weights = customers.baskets[:-1], self._postings.weights
        n_alone = (weights.sum() if weights.size else len(self.row_at)) - known.sum()
        out.products[:, N, N] = np.square(known).sum() + n_alone
        out.largest[:, N] = customers.baskets.max()
        return out

    def find_pairs(self, sieve: Sieve, rarer: range) -> Pairs:
        """Do what `Census.find_pairs` does."""
        stop, size = self._job.stop, 2 * rarer.stop + (1 << 14)

        def sift(items: tuple[int, int]) -> list[Pairs]:
            counts, found = np.zeros(rarer.stop, np.uint32), []
            ids = np.empty((2, size), np.uint32)
            out = Pairs(ids[0], ids[1], np.empty(size, np.int64))
            while True:
                reached, n_pairs = sift_pairs(self._postings, sieve, items, counts, stop, out)
                found.append(Pairs._make(column[:n_pairs].copy() for column in out))
                if reached == items[1] or stop[0]:
                    return found
                items = reached, items[1]

        # The tasks have about equal numbers of baskets to read.
        load = self._postings.places.offsets[rarer.start : rarer.stop + 1]
        shares = np.linspace(load[0], load[-1], _TASKS_PER_THREAD * self._n_threads + 1)
        cuts = rarer.start + np.searchsorted(load, shares[:-1])
        tasks = list(pairwise([*cuts.tolist(), rarer.stop]))
        found = [pairs for some in self._job.map(sift, tasks, STAGE) for pairs in some]
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    @cached_property
    def _customer_baskets(self) -> Customers:
        weights = self._postings.weights
        baskets = np.bincount(self._customers + 1, weights if weights.size else None)
        return Customers(self._customers, np.append(baskets[1:], 1.0))

    def _bitsets(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.zeros((2, len(self.row_at) // 64 + 1), np.uint64)
        return first, second

    def _share_out(self, n_rules: int) -> list[slice]:
        n_worthwhile = self._job.threads * (1 + n_rules * len(self.row_at) // _TASK_WORK)
        return spans(
            n_rules, n_rules // min(n_worthwhile, _TASKS_PER_THREAD * self._job.threads) + 1
        )
