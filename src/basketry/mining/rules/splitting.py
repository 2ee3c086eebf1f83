"""From the itemsets of a lattice to the rules that pass the thresholds."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.evidence.subrules import take_rules
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, Ids, Longs, offsets_of
from basketry.kernels.rules import RuleLimits, split_sets
from basketry.kernels.tree import ITEM, N_CHILDREN, Lattice, RuleNodes
from basketry.mining.guard import MEMORY_ONLY, Guard
from basketry.mining.thresholds import as_typed, ratio_of_counts
from basketry.options.mining import MAX_RESULTS, RuleOptions

_SPLITS_PER_TASK = 1 << 17
_TASKS_PER_BATCH = 16
# Most splits of a long set fail early, so it is given no more than this share of a task.
_MOST_SPLITS_COUNTED = 1 << 11
# Rules that are sifted and dropped take no memory, but a billion of them take minutes.
_SIFTED_PER_RESULT = 20
_MOST_SAMPLED = 512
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
    most_sifted = _SIFTED_PER_RESULT * max(guard.max_results, MAX_RESULTS)
    # A batch is sifted and dropped, so only the memory limits it.
    guard = MEMORY_ONLY if in_batches else guard
    limits = _limits(lattice, options, sides, guard.limit(_BYTES_PER_RULE), job)._replace(
        one_way=one_way
    )
    if in_batches and limits.max_consequent > 1:
        job.run(lambda: _refuse_endless(lattice, options, limits, most_sifted), _STAGE)
    tasks = _cut(lattice, limits.max_consequent)
    for batch in spans(len(tasks), _TASKS_PER_BATCH if in_batches else len(tasks)):
        rules = _split(lattice, tasks[batch], limits, guard, job)
        yield _with_lift(lattice, rules, options.min_lift, job) if options.min_lift else rules


def count_splits(n_by_size: Longs, options: RuleOptions) -> int:
    """Return in how many ways the itemsets of each size can be split, whatever their counts.

    >>> count_splits(np.array([0, 3, 3, 1]), RuleOptions(max_consequent=None))
    12
    """
    return sum(
        n_sets * math.comb(size, n_right)
        for size, n_sets in enumerate(n_by_size.tolist())
        for n_right in range(1, min(size - 1, options.max_consequent or size) + 1)
        if size >= options.min_size and size - n_right <= (options.max_antecedent or size)
    )


def _refuse_endless(lattice: Lattice, options: RuleOptions, limits: RuleLimits, most: int) -> None:
    """Refuse more than `most` rules before any is formed, going by a few sets of each size."""
    sizes = np.diff(lattice.offsets)
    if count_splits(np.bincount(sizes), options) <= most:
        return
    stack = np.empty((limits.max_consequent + 1, 3), np.int64)
    nowhere, n_rules = RuleNodes(*np.empty((3, 0), np.int32)), 0
    for size in range(2, sizes.max() + 1):
        nodes = np.flatnonzero(sizes == size)
        n_tried = min(len(nodes), _MOST_SAMPLED, 1 + (_SPLITS_PER_TASK * 16 >> size))
        tried = nodes[(2 * np.arange(n_tried) + 1) * len(nodes) // (2 * n_tried)].tolist()
        n_found = sum(split_sets(lattice, n, n + 1, limits, stack, nowhere) for n in tried)
        n_rules += n_found * len(nodes) // n_tried
    if n_rules > most:
        raise TooManyResultsError(
            f"Stopped: about {round(n_rules, -8):,} rules would have to be formed and judged, "
            f"and the limit is {most:,}.",
            what="rules",
        )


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
    rules = RuleNodes(*allocate(3 * starts[-1], np.int32).reshape(3, starts[-1]))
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
