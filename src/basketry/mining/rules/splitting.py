"""From the itemsets of a lattice to the rules that pass the thresholds."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from basketry.evidence.subrules import take_rules
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, Ids, offsets_of
from basketry.kernels.rules import RuleLimits, split_sets
from basketry.kernels.tree import ITEM, N_CHILDREN, Lattice, RuleNodes
from basketry.mining.guard import MEMORY_ONLY, Guard
from basketry.mining.thresholds import as_typed, ratio_of_counts
from basketry.options.mining import RuleOptions

_SPLITS_PER_TASK = 1 << 17
_TASKS_PER_BATCH = 16
# Most splits of a long set fail early, so it is given no more than this share of a task.
_MOST_SPLITS_COUNTED = 1 << 11
_BYTES_PER_RULE = 160
# A tree holds every subset of its sets, and fewer than 2**31 nodes.
_LONGEST = 32
_FLOAT_ERROR = 1e-12
_STAGE = "Forming rules"


def split_into_rules(
    lattice: Lattice,
    options: RuleOptions,
    sides: tuple[Ids, Ids],
    guard: Guard,
    job: Job,
    *,
    in_batches: bool,
    one_way: bool = False,
) -> Iterator[RuleNodes]:
    """Yield the rules in the order of the search: all at once, or a few million at a time.

    `sides` gives the items of which the antecedent, and the consequent, must hold one, if any.
    With `one_way`, a pair gives only the rule from its rarer item, which is the surer one.
    """
    # A batch is sifted and dropped, so only the memory limits it.
    guard = MEMORY_ONLY if in_batches else guard
    limits = _limits(lattice, options, sides, guard.limit(_BYTES_PER_RULE), job)._replace(
        one_way=one_way
    )
    tasks = _cut(lattice, limits.max_consequent)
    for batch in spans(len(tasks), _TASKS_PER_BATCH if in_batches else len(tasks)):
        rules = _split(lattice, tasks[batch], limits, guard, job)
        yield _with_lift(lattice, rules, options.min_lift, job) if options.min_lift else rules


def _split(
    lattice: Lattice, tasks: list[tuple[int, int]], limits: RuleLimits, guard: Guard, job: Job
) -> RuleNodes:
    """Count the rules of each run of nodes, then write them where they belong."""
    counted: list[int] = []

    def split(task: int, out: RuleNodes) -> int:
        stack = np.empty((limits.max_consequent + 1, 3), np.int64)
        return split_sets(lattice, *tasks[task], limits, stack, out)

    def count(task: int) -> int:
        counted.append(n_rules := split(task, RuleNodes(*np.empty((3, 0), np.int32))))
        if sum(counted) > limits.max_rules:
            raise guard.refusal(limits.max_rules, "rules")
        return n_rules

    turns = range(len(tasks))
    starts = offsets_of(np.array(job.map(count, turns, _STAGE)))
    rules = RuleNodes(*np.empty((3, starts[-1]), np.int32))
    job.map(lambda i: split(i, take_rules(rules, slice(starts[i], starts[i + 1]))), turns, _STAGE)
    return rules


def _limits(
    lattice: Lattice, options: RuleOptions, sides: tuple[Ids, Ids], most: int, job: Job
) -> RuleLimits:
    n_baskets, roots = int(lattice.counts[0]), lattice.nodes[1 : 1 + lattice.nodes[0, N_CHILDREN]]
    confidence = ratio_of_counts(as_typed(options.min_confidence), n_baskets=n_baskets)
    singles = np.zeros(roots[:, ITEM].max(initial=0) + 1, np.int32)
    singles[roots[:, ITEM]] = np.arange(1, 1 + len(roots))
    return RuleLimits(
        min_size=min(max(2, options.min_size), _LONGEST),
        max_antecedent=min(options.max_antecedent or _LONGEST, _LONGEST),
        max_consequent=min(options.max_consequent or _LONGEST, _LONGEST),
        one_way=False,
        numerator=confidence.numerator,
        denominator=confidence.denominator,
        lift_bound=(options.min_lift or 0) * (1 - _FLOAT_ERROR) / max(1, n_baskets),
        antecedents=_holding(lattice, sides[0]),
        consequents=_holding(lattice, sides[1]),
        singles=singles,
        max_rules=most,
        stop=job.stop,
    )


def _holding(lattice: Lattice, item_ids: Ids) -> Flags:
    """Flag the nodes that hold one of the items; or return no flags, if there is no item."""
    if not item_ids.size:
        return np.empty(0, np.bool_)
    flags = np.zeros(len(lattice.nodes), np.bool_)
    if lattice.item_ids.size:
        is_named = np.isin(np.arange(lattice.item_ids.max() + 1), item_ids)
        flags[1:] = np.logical_or.reduceat(is_named.take(lattice.item_ids), lattice.offsets[1:-1])
    return flags


def _cut(lattice: Lattice, max_consequent: int) -> list[tuple[int, int]]:
    """Cut the nodes into runs with about as many ways to split them."""
    load = lattice.offsets
    if max_consequent > 1:
        n_splits = [
            min(_MOST_SPLITS_COUNTED, sum(math.comb(size, k + 1) for k in range(max_consequent)))
            for size in range(_LONGEST)
        ]
        load = offsets_of(np.array(n_splits)[np.diff(load)])
    cuts = np.searchsorted(load, np.arange(_SPLITS_PER_TASK, load[-1], _SPLITS_PER_TASK))
    return list(pairwise([0, *cuts.tolist(), len(lattice.nodes)]))


def _with_lift(lattice: Lattice, rules: RuleNodes, min_lift: float, job: Job) -> RuleNodes:
    reaches = job.map(
        lambda rows: _lifts_reach(lattice, take_rules(rules, rows), min_lift),
        spans(len(rules.whole), _SPLITS_PER_TASK),
        _STAGE,
    )
    if all(flags.all() for flags in reaches):
        return rules
    return take_rules(rules, np.flatnonzero(np.concatenate(reaches)))


def _lifts_reach(lattice: Lattice, rules: RuleNodes, min_lift: float) -> Flags:
    """Compare N·c with `min_lift`·a·b, in unbounded integers wherever floats are too close."""
    count, a, b = (lattice.counts[nodes].astype(np.int64) for nodes in rules)
    observed, expected = count * int(lattice.counts[0]), a * b
    ratio = observed / (expected * min_lift)
    reaches, is_close = ratio >= 1, np.abs(ratio - 1) < _FLOAT_ERROR
    numerator, denominator = as_typed(min_lift).as_integer_ratio()
    reaches[is_close] = (
        observed[is_close].astype(object) * denominator
        >= expected[is_close].astype(object) * numerator
    )
    return reaches
