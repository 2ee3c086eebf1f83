"""What the baskets of a rule paid, and how much of that is beyond chance."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.evidence.size_test import expect
from basketry.evidence.subrules import only_items, sets_at, take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Ints, Sets
from basketry.kernels.tree import RuleNodes
from basketry.mining.backend import Backend
from basketry.mining.rules.counted import CountedRules, Value
from basketry.model.entries import singletons
from basketry.wording.money import describe_period, describe_values

# Each batch costs a pass over the baskets, and memory for its itemsets and their counts by band.
_BATCH = 1 << 19
_SURE_DIGITS = 12


def with_value(
    rules: CountedRules, backend: Backend, alpha: float, job: Job, *, both_sides: bool = False
) -> CountedRules:
    """Add the value of each rule's consequent, or of both sides, if the baskets have amounts."""
    if rules.value is not None or not backend.has_revenue:
        return rules
    judge = backend.judge(alpha, job)
    batches = [
        _value(rules.part(rows), backend, judge, job, both_sides)
        for rows in spans(len(rules), _BATCH) or [slice(0, 0)]
    ]
    return replace(rules, value=Value(*map(np.concatenate, zip(*batches, strict=True))))


def value_notes(
    table: pl.DataFrame, parts: Iterable[CountedRules], backend: Backend
) -> tuple[str, ...]:
    """Return the notes on the values of a table, which was made of `parts`."""
    values = [part.value for part in parts if part.value is not None]
    if not values:
        return ()
    covered = describe_period(backend.period, backend.provenance.n_baskets)
    return describe_values(table, covered, sum(int(each.is_partial.sum()) for each in values))


def expected_counts(rules: CountedRules, judge: Judge, job: Job) -> Floats:
    """Return E, the count that basket sizes predict, even where the verdict did not need it."""
    lattice, expected = rules.lattice, np.full(len(rules), np.nan)
    if rules.judgement is not None:
        expected = rules.judgement.size_expected.copy()
    rows = np.flatnonzero(np.isnan(expected))
    if rows.size:
        whole, left, right = take_rules(rules.nodes, rows)
        # Both directions of a pair have the E of the one from its rarer item.
        is_turned = lattice.offsets[whole + 1] - lattice.offsets[whole] == 2
        is_turned &= only_items(lattice, left) < only_items(lattice, right)
        sides = np.where(is_turned, right, left), np.where(is_turned, left, right)
        expected[rows] = expect(judge.chance, lattice, RuleNodes(whole, *sides), job)
    return expected


def _value(rules: CountedRules, backend: Backend, judge: Judge, job: Job, both: bool) -> Value:
    wholes = sets_at(rules.lattice, rules.nodes.whole)
    paid = wholes if both else sets_at(rules.lattice, rules.nodes.consequent)
    counts = rules.lattice.counts.take(rules.nodes.whole)
    excess = counts - expected_counts(rules, judge, job)
    return find_value(wholes, paid, counts, excess, backend, job)


def find_value(
    wholes: Sets, paid: Sets, counts: Ints, excess: Floats, backend: Backend, job: Job
) -> Value:
    """Value each `excess` at what the baskets with that whole paid, on average, for `paid`."""
    total, largest, n_known = backend.sum_revenue(wholes, paid, job)
    total, largest = _settled(total), _settled(largest)
    revenue = np.where((n_known > 0) | (counts == 0), total, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        per_basket = revenue / counts
        largest_share = np.where(revenue > 0, np.minimum(largest / revenue, 1), np.nan)
    if (never_met := np.flatnonzero(counts == 0)).size:
        per_basket[never_met] = _usual_amounts(paid.take(never_met), backend, job)
    # Adding 0 leaves no negative zero.
    excess_value = per_basket * excess + 0
    return Value(excess_value, revenue, largest_share, (n_known > 0) & (n_known < counts))


def _settled(sums: Floats) -> Floats:
    """Round off the digits that depend on the order of adding, which would break ties at random.

    >>> _settled(np.array([0.1 + 0.2, 0.3])).tolist()
    [0.3, 0.3]
    """
    return pl.Series(sums).round_sig_figs(_SURE_DIGITS).to_numpy()


def _usual_amounts(sets: Sets, backend: Backend, job: Job) -> Floats:
    """Return what a basket pays for an item on average, added over the items of each set."""
    item_ids, positions = np.unique(sets.item_ids, return_inverse=True)
    singles = singletons(item_ids)
    total, _, n_known = backend.sum_revenue(singles, singles, job)
    means = np.divide(_settled(total), n_known, out=np.full(len(total), np.nan), where=n_known > 0)
    return np.add.reduceat(means[positions], sets.offsets[:-1])
