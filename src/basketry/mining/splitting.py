"""From the itemsets of a lattice to the rules that pass the thresholds."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from basketry.evidence.subrules import take_rules
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ids, offsets_of
from basketry.kernels.rules import RuleLimits, split_sets
from basketry.kernels.tree import ITEM, N_CHILDREN, Lattice, RuleNodes
from basketry.mining.guard import MEMORY_ONLY, Guard
from basketry.mining.thresholds import as_typed, ratio_of_counts
from basketry.model.settings import Settings

_SPLITS_PER_TASK = 1 << 17
_TASKS_PER_BATCH = 16
# Most splits of a long set fail early, so it is given no more than this share of a task.
_MOST_SPLITS_COUNTED = 1 << 11
_BYTES_PER_RULE = 160


def split_into_rules(
    lattice: Lattice,
    settings: Settings,
    sides: tuple[Ids, Ids],
    guard: Guard,
    job: Job,
    *,
    in_batches: bool,
) -> Iterator[RuleNodes]:
    """Yield the rules in the order of the search: all at once, or a few million at a time.

    `sides` gives the items of which the antecedent, and the consequent, must hold one, if any.
    """
    longest = int(np.diff(lattice.offsets).max())
    # A batch is sifted and dropped, so only the memory limits it.
    guard = MEMORY_ONLY if in_batches else guard
    limits = _limits(lattice, settings, sides, guard.limit(_BYTES_PER_RULE), longest, job)
    sizes: list[int] = []

    def split(task: tuple[int, int]) -> RuleNodes:
        stack = np.empty((longest + 1, 3), np.int64)
        n_rules, room = 2 * _SPLITS_PER_TASK, 0
        while n_rules > room:
            out, room = RuleNodes(*np.empty((3, n_rules), np.int32)), n_rules
            n_rules = split_sets(lattice, *task, limits, stack, out)
            if n_rules + sum(sizes) > limits.max_rules:
                raise guard.refusal(limits.max_rules, "rules")
        rules = take_rules(out, slice(n_rules))
        if settings.min_lift:
            rules = take_rules(
                rules, np.flatnonzero(_lifts_reach(lattice, rules, settings.min_lift))
            )
        sizes.append(len(rules.whole))
        return rules

    tasks = _cut(lattice, limits.max_consequent, longest)
    step = _TASKS_PER_BATCH if in_batches else len(tasks)
    for first in range(0, len(tasks), step):
        sizes.clear()
        parts = job.map(split, tasks[first : first + step], "Forming rules")
        if sum(sizes) > limits.max_rules:
            raise guard.refusal(limits.max_rules, "rules")
        yield RuleNodes(*job.map(np.concatenate, list(zip(*parts, strict=True)), "Forming rules"))


def _limits(
    lattice: Lattice, settings: Settings, sides: tuple[Ids, Ids], most: int, longest: int, job: Job
) -> RuleLimits:
    n_baskets, roots = int(lattice.counts[0]), lattice.nodes[1 : 1 + lattice.nodes[0, N_CHILDREN]]
    confidence = ratio_of_counts(as_typed(settings.min_confidence), n_baskets=n_baskets)
    singles = np.zeros(roots[:, ITEM].max(initial=0) + 1, np.int32)
    singles[roots[:, ITEM]] = np.arange(1, 1 + len(roots))
    return RuleLimits(
        min_size=min(max(2, settings.min_size), longest + 2),
        max_antecedent=min(settings.max_antecedent or longest, longest),
        max_consequent=min(settings.max_consequent or longest, longest),
        numerator=confidence.numerator,
        denominator=confidence.denominator,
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
        flags[1:] = np.logical_or.reduceat(
            np.isin(lattice.item_ids, item_ids), lattice.offsets[1:-1]
        )
    return flags


def _cut(lattice: Lattice, max_consequent: int, longest: int) -> list[tuple[int, int]]:
    """Cut the nodes into runs with about as many ways to split them."""
    load = lattice.offsets
    if max_consequent > 1:
        n_splits = [
            min(_MOST_SPLITS_COUNTED, sum(math.comb(size, k + 1) for k in range(max_consequent)))
            for size in range(longest + 1)
        ]
        load = offsets_of(np.array(n_splits)[np.diff(load)])
    cuts = np.searchsorted(load, np.arange(_SPLITS_PER_TASK, load[-1], _SPLITS_PER_TASK))
    return list(pairwise([0, *cuts.tolist(), len(lattice.nodes)]))


def _lifts_reach(lattice: Lattice, rules: RuleNodes, min_lift: float) -> Flags:
    """Compare N·c with `min_lift`·a·b, in unbounded integers wherever floats are too close."""
    count, a, b = (lattice.counts[nodes].astype(np.int64) for nodes in rules)
    observed, expected = count * int(lattice.counts[0]), a * b
    ratio = observed / (expected * min_lift)
    reaches, is_close = ratio >= 1, np.abs(ratio - 1) < 1e-12
    numerator, denominator = as_typed(min_lift).as_integer_ratio()
    reaches[is_close] = (
        observed[is_close].astype(object) * denominator
        >= expected[is_close].astype(object) * numerator
    )
    return reaches
