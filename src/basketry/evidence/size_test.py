"""The size test: whether a rule's count exceeds E, the count that basket sizes predict."""

from typing import NamedTuple

import numpy as np

from basketry.evidence.census import Census
from basketry.evidence.chance import Chance
from basketry.evidence.subrules import only_items, sets_at, shorter_rules
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets
from basketry.kernels.chance import expect_by_size
from basketry.kernels.tails import log_binomial_tails
from basketry.kernels.tree import Lattice, RuleNodes

STAGE = "Allowing for basket size"

# A shorter rule that sizes rule out has an infinite adjusted lift.
_LARGEST_BOOST = 1e12
_CHUNK = 1 << 14


class SizedRules(NamedTuple):
    """Rules with one consequent item, each with its count and its expected count E."""

    antecedents: Sets
    consequents: Ids
    counts: Longs
    #: The most that the count could be in the size test.
    trials: Longs
    means: Floats

    def take(self, rows: Longs | Ids) -> "SizedRules":
        """Return the rules at `rows`."""
        return SizedRules._make([self.antecedents.take(rows), *(each[rows] for each in self[1:])])


class Shorter(NamedTuple):
    """For each of some rules, those that lack one of its antecedent items. Many are shared."""

    rules: SizedRules
    #: For each longer rule, its rows of `rules`.
    rows: Sets

    def take(self, rows: Longs) -> "Shorter":
        """Return the shorter rules of the longer ones at `rows`."""
        kept = self.rows.take(rows)
        distinct, positions = np.unique(kept.item_ids, return_inverse=True)
        return Shorter(self.rules.take(distinct), Sets(kept.offsets, positions.astype(np.uint32)))

    def boosts(self) -> Floats:
        """Return for each longer rule the largest of 1 and its shorter rules' adjusted lifts."""
        with np.errstate(divide="ignore", invalid="ignore"):
            lifts = np.fmin(np.fmax(self.rules.counts / self.rules.means, 1), _LARGEST_BOOST)
        return np.maximum.reduceat(lifts[self.rows.item_ids], self.rows.offsets[:-1])


def log_binomial(
    trials: Ints | Longs,
    means: Floats,
    counts: Ints | Longs,
    job: Job | None = None,
    log_sure: Floats | float = -np.inf,
) -> Floats:
    """Return log P[count or more] for each binomial, or 0 where the count is not above the mean.

    A log p within `log_sure` is given as any such, which is quicker to find.
    """
    logs, columns = (
        np.full(len(means), log_sure),
        (trials.astype(np.int64), means, counts.astype(np.int64)),
    )

    def sum_tails(some: slice) -> None:
        log_binomial_tails(columns[0][some], columns[1][some], columns[2][some], logs[some])

    if job is None:
        sum_tails(slice(None))
    else:
        job.map(sum_tails, spans(len(logs), _CHUNK), STAGE)
    return logs


def size_log_p(
    rules: SizedRules,
    shorter: Shorter | None,
    job: Job | None = None,
    log_sure: Floats | None = None,
) -> Floats:
    """Return log p of the size test, which need not be exact within each rule's `log_sure`.

    A long rule must beat its expectation among all baskets with y, and among those with y and each
    shorter antecedent. That way it gets no credit for the excess of a shorter rule.
    """
    log_sure = np.full(len(rules.counts), -np.inf) if log_sure is None else log_sure
    overall = log_binomial(rules.trials, rules.means, rules.counts, job, log_sure)
    if shorter is None:
        return overall
    rows, sizes = shorter.rows.item_ids, shorter.rows.sizes
    trials = shorter.rules.counts[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares: Floats = np.fmin(1, np.repeat(rules.means, sizes) / shorter.rules.means[rows])
    within = log_binomial(
        trials, shares * trials, np.repeat(rules.counts, sizes), job, np.repeat(log_sure, sizes)
    )
    return np.maximum(overall, np.maximum.reduceat(within, shorter.rows.offsets[:-1]))


def size_long_rules(
    chance: Chance[Census], lattice: Lattice, rules: RuleNodes, job: Job
) -> tuple[SizedRules, Shorter]:
    """Work out E for rules with several antecedent items, and for their shorter rules."""

    def list_shorter() -> tuple[RuleNodes, Sets]:
        shorter, offsets = shorter_rules(lattice, rules)
        keys = shorter.whole.astype(np.int64) << 32 | shorter.consequent
        distinct, rows = np.unique(keys, return_inverse=True)
        # Asking `unique` for these would take a stable sort, which is three times as slow.
        firsts = np.empty(len(distinct), np.int64)
        firsts[rows] = np.arange(len(rows))
        both = (np.append(long, short[firsts]) for long, short in zip(rules, shorter, strict=True))
        return RuleNodes(*both), Sets(offsets, rows.astype(np.uint32))

    both, rows = job.run(list_shorter, STAGE)
    sized = SizedRules(
        sets_at(lattice, both.antecedent),
        only_items(lattice, both.consequent),
        lattice.counts[both.whole].astype(np.int64),
        lattice.counts[both.consequent].astype(np.int64),
        expect(chance, lattice, both, job),
    )
    long, short = np.split(np.arange(len(both.whole)), [len(rules.whole)])
    return sized.take(long), Shorter(sized.take(short), rows)


def expect(chance: Chance[Census], lattice: Lattice, rules: RuleNodes, job: Job) -> Floats:
    """Return E for each rule, counting each distinct side by band."""
    sides = np.concatenate([rules.antecedent, rules.consequent])
    is_side = np.zeros(len(lattice.counts), np.bool_)
    is_side[sides] = True
    nodes, place_of = np.flatnonzero(is_side).astype(np.int32), np.empty(len(is_side), np.int64)
    place_of[nodes] = np.arange(len(nodes))
    rows = place_of[sides]
    sets, bands = sets_at(lattice, nodes), chance.bands
    if len(bands.baskets) == 1:
        holding = lattice.counts[nodes, None].astype(np.float64)
    else:
        holding = allocate(len(nodes) * len(bands.baskets), np.float64).reshape(
            -1, len(bands.baskets)
        )
        singles, longer = np.flatnonzero(sets.sizes <= 1), np.flatnonzero(sets.sizes > 1)
        holding[singles] = bands.shares[only_items(lattice, nodes[singles])] * bands.baskets
        holding[longer] = chance.margins.count_sets(sets.take(longer), chance.band_of_size)
    out, (left, right) = np.empty(len(rules.whole)), rows.reshape(2, -1)

    def expect_some(some: slice) -> None:
        expect_by_size(bands, sets, holding, left[some], right[some], out[some])

    job.map(expect_some, spans(len(out), _CHUNK), STAGE)
    return out
