"""The verdict on each rule."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.evidence.census import Census
from basketry.evidence.chance import MIN_BASKETS, MIN_ITEMS, Chance
from basketry.evidence.confounders import Confounders
from basketry.evidence.levels import layered_levels
from basketry.evidence.margins import STAGE
from basketry.evidence.pairs import PairTests, pairs_of, take_pairs
from basketry.evidence.size_test import size_log_p, size_long_rules
from basketry.evidence.subrules import only_items, parts, take_rules
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes, Flags, Floats, Ints, Longs, offsets_of
from basketry.kernels.linked_pairs import Pairs
from basketry.kernels.tails import log_factorials
from basketry.kernels.tree import NODE_WIDTH, Lattice, RuleNodes
from basketry.kernels.verdicts import (
    BASKET_SIZE,
    CONFIRMED,
    LIKELY,
    LONG,
    PAIR,
    SETTLED,
    SEVERAL,
    UNPROVEN,
    Levels,
    screen,
)
from basketry.model.labels import take
from basketry.options.mining import VERDICTS
from basketry.wording.verdicts import why_no_size_test

#: In place of a number of customers that was not worked out.
NOT_COUNTED = -1

_CHUNK = 1 << 16
# Each batch of long rules costs one pass over the baskets, and memory for its counts by band.
_BATCH = 1 << 18
_TABLED_BITS = 17


class Judgement(NamedTuple):
    """The verdict on each rule, as a position in VERDICTS."""

    codes: Bytes
    #: E, the count that basket sizes alone predict, or NaN where the verdict did not need it.
    size_expected: Floats
    #: The customers with both sides in a basket, or NOT_COUNTED; None if the data has no customers.
    customers: Ints | None = None

    def put(self, rows: Longs, other: "Judgement") -> None:
        """Overwrite `rows` with the whole of another judgement."""
        for column, values in zip(self, other, strict=True):
            if column is not None and values is not None:
                column[rows] = values

    def adjusted_lift(self, counts: Ints | Longs, out: Floats | None = None) -> Floats:
        """Return each rule's count over E, or NaN where E is unknown."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.divide(counts, self.size_expected, out=out)

    def columns(self, adjusted_lift: Floats, job: Job) -> list[pl.Series]:
        """Return the columns of a table: `adjusted_lift`, any `customers`, and `verdict`."""

        def count_customers() -> pl.Series:
            counted = pl.Series("customers", self.customers, pl.Int64)
            return counted.set(counted == NOT_COUNTED, None)

        makers: list[Callable[[], pl.Series]] = [
            lambda: pl.Series("adjusted_lift", adjusted_lift, nan_to_null=True),
            *([] if self.customers is None else [count_customers]),
            lambda: take(pl.Series("verdict", VERDICTS).cast(pl.Enum(VERDICTS)), self.codes),
        ]
        return job.map(lambda make: make(), makers, STAGE)


class Judge:
    """Gives verdicts that depend on the data, the rule and `alpha`, and on no threshold."""

    def __init__(self, census: Census, alpha: float = 0.05) -> None:
        self.census, self.alpha = census, float(alpha)
        self.chance = Chance(census)
        #: What a reader of the verdicts should know.
        self.notes: tuple[str, ...] = ()
        if not self.chance.is_sized:
            self.notes = (why_no_size_test(MIN_ITEMS, MIN_BASKETS, is_table=census.is_table),)

    @cached_property
    def confounders(self) -> Confounders:
        """The customer, week and store tests."""
        return Confounders(self.chance)

    @cached_property
    def pair_tests(self) -> PairTests:
        """The tests of rules with one item a side."""
        return PairTests(self.chance, self.confounders, self.alpha)

    def levels(self, longest: int) -> Levels:
        """Return the levels for rules with up to `longest` items a side."""
        return layered_levels(len(self.census.item_counts), self.alpha, longest)

    def blank(self, n_rules: int, code: int = UNPROVEN) -> Judgement:
        """Return a judgement in which nothing has been worked out."""
        judgement = self._room_for(n_rules)
        _clear(judgement, slice(None), code)
        return judgement

    def _room_for(self, n_rules: int) -> Judgement:
        customers = allocate(n_rules, np.int32) if self.census.has_customers else None
        return Judgement(allocate(n_rules, np.uint8), allocate(n_rules, np.float64), customers)

    def verdicts(self, lattice: Lattice, rules: RuleNodes, job: Job) -> Judgement:
        """Judge each rule. The lattice must hold the shorter rules and the parts of each."""
        n_rules = len(rules.whole)
        judgement = self._room_for(n_rules)
        if not n_rules:
            return judgement
        codes, levels = judgement.codes, self.levels(_longest(lattice, rules))
        n_bits = min(self.census.n_baskets.bit_length(), _TABLED_BITS)
        factorials = job.run(lambda: _factorials(1 << n_bits), STAGE)

        def screen_some(rows: slice) -> tuple[Longs, Bytes]:
            _clear(judgement, rows)
            todo = np.empty(rows.stop - rows.start, np.uint8)
            screen(lattice, take_rules(rules, rows), levels, factorials, codes[rows], todo)
            unsettled = np.flatnonzero(todo != SETTLED)
            return rows.start + unsettled, todo[unsettled]

        screened = job.map(screen_some, spans(n_rules, _CHUNK), STAGE)
        unsettled, todo = map(np.concatenate, zip(*screened, strict=True))
        for rows in _batches(unsettled[todo == PAIR], 4 * _BATCH):
            pairs = as_pairs(lattice, take_rules(rules, rows))
            judgement.put(rows, self._judge_pairs(pairs, codes[rows], job))
        if self.chance.is_sized or self.confounders:
            for rows in _batches(unsettled[todo == LONG], _BATCH):
                judgement.put(rows, self._judge_long(lattice, take_rules(rules, rows), levels, job))
        for rows in _batches(unsettled[todo == SEVERAL], _BATCH):
            codes[rows] = self._weakest_parts(lattice, take_rules(rules, rows), job)
        return judgement

    def of_pairs(self, pairs: Pairs, job: Job) -> Judgement:
        """Judge pairs that have been counted but are not in a lattice."""
        n_pairs, counts = len(pairs.counts), self.census.item_counts
        # A lattice of the empty set, then each pair, its rarer item and its commoner one.
        sides = pairs.counts, counts[pairs.rarer], counts[pairs.commoner]
        lattice = Lattice(
            nodes=np.empty((0, NODE_WIDTH), np.int32),
            counts=np.concatenate([[self.census.n_baskets], *sides]).astype(np.int32),
            offsets=offsets_of(np.repeat([0, 2, 1], [1, n_pairs, 2 * n_pairs])),
            item_ids=np.concatenate([np.ravel(pairs[1::-1], "F"), pairs.rarer, pairs.commoner]),
            without=np.empty(0, np.int32),
            without_counts=np.empty(0, np.int32),
        )
        nodes = np.arange(1, 1 + 3 * n_pairs, dtype=np.int32).reshape(3, n_pairs)
        return self.verdicts(lattice, RuleNodes(*nodes), job)

    def _judge_pairs(self, pairs: Pairs, screened: Bytes, job: Job) -> Judgement:
        """Judge pairs, given the codes of the tests for lift and chance."""
        tests, judgement = self.pair_tests, self.blank(len(screened))._replace(codes=screened)
        means, by_size, log_p = tests.test_sizes(pairs, job)
        if self.chance.is_sized:
            judgement.size_expected[:] = means
        beats_chance = screened == CONFIRMED
        counts = self.census.item_counts
        expected = counts[pairs.rarer] * counts[pairs.commoner] / self.census.n_baskets
        is_size = beats_chance & (by_size > tests.log_level)
        is_size &= _sizes_account(pairs.counts, expected, means)
        screened[is_size] = BASKET_SIZE

        def log_cutoff(candidates: Floats) -> float:
            # The cutoff costs a pass over the baskets, so skip it if no verdict depends on it.
            may_matter = (candidates > tests.log_level) & (candidates <= tests.log_highest_cutoff)
            return tests.log_cutoff(job) if may_matter.any() else -np.inf

        rows = np.flatnonzero((beats_chance & ~is_size) | (log_p <= log_cutoff(log_p)))
        found = tests.test_confounders(take_pairs(pairs, rows), means[rows], log_p[rows])
        codes = np.where(screened[rows] == CONFIRMED, found.reasons, screened[rows])
        codes[found.log_p <= log_cutoff(found.log_p)] = LIKELY
        codes[found.log_p <= tests.log_level] = CONFIRMED
        screened[rows] = codes
        if judgement.customers is not None:
            judgement.customers[rows] = found.customers
        return judgement

    def _judge_long(
        self, lattice: Lattice, rules: RuleNodes, levels: Levels, job: Job
    ) -> Judgement:
        """Judge rules with several antecedent items that have passed the exact tests."""
        sized, shorter = size_long_rules(self.chance, lattice, rules, job)
        judgement, log_levels = self.blank(len(sized.counts)), levels.by_k[sized.antecedents.sizes]
        log_p = np.full(len(log_levels), -np.inf)
        if self.chance.is_sized:
            judgement.size_expected[:] = sized.means
            log_p = size_log_p(sized, shorter, job, log_levels)
        expected = lattice.counts[rules.antecedent] * sized.trials / self.census.n_baskets
        is_size = (log_p > log_levels) & _sizes_account(sized.counts, expected, sized.means)
        judgement.codes[is_size] = BASKET_SIZE
        rows = np.flatnonzero(~is_size)
        if self.confounders and rows.size:
            some = sized.take(rows), shorter.take(rows)
            found = self.confounders.test(*some, log_p[rows], log_levels[rows])
            log_p[rows], judgement.codes[rows] = found.log_p, found.reasons
            if judgement.customers is not None:
                judgement.customers[rows] = found.customers
        judgement.codes[log_p <= log_levels] = CONFIRMED
        return judgement

    def _weakest_parts(self, lattice: Lattice, rules: RuleNodes, job: Job) -> Bytes:
        singles, offsets = job.run(lambda: parts(lattice, rules), STAGE)
        codes = self.verdicts(lattice, singles, job).codes
        # The false discovery rate is controlled only among pairs.
        codes[codes == LIKELY] = UNPROVEN
        return np.maximum.reduceat(codes, offsets[:-1])


@cache
def _factorials(length: int) -> Floats:
    table = np.empty(length)
    log_factorials(table)
    return table


def _longest(lattice: Lattice, rules: RuleNodes) -> int:
    """Return the most items that any of the rules can have."""
    offsets = lattice.offsets[rules.whole.min() : rules.whole.max() + 2]
    sizes = allocate(len(offsets) - 1, np.int64)
    return int(np.subtract(offsets[1:], offsets[:-1], out=sizes).max())


def _clear(judgement: Judgement, rows: slice, code: int = UNPROVEN) -> None:
    for column, value in zip(judgement, (code, np.nan, NOT_COUNTED), strict=True):
        if column is not None:
            column[rows] = value


def as_pairs(lattice: Lattice, rules: RuleNodes) -> Pairs:
    """Return the items and the count of rules with one item a side."""
    left, right = only_items(lattice, rules.antecedent), only_items(lattice, rules.consequent)
    return pairs_of(left, right, lattice.counts.take(rules.whole).astype(np.int64))


def _sizes_account(counts: Longs, expected: Floats, means: Floats) -> Flags:
    """Say whether basket sizes account for half of each count's excess, or more."""
    return 2 * (means - expected) >= counts - expected


def _batches(rows: Longs, size: int) -> list[Longs]:
    return [rows[span] for span in spans(len(rows), size)]
