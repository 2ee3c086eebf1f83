"""The shorter rules inside a rule."""

import numpy as np

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats, Ids, Ints, Longs, Sets
from basketry.kernels.improvement import STACK_WIDTH, Memo, best_shorter
from basketry.kernels.tree import MISSING, Lattice, RuleNodes
from basketry.kernels.verdicts import find_unions

_CHUNK = 1 << 18


def take_rules(rules: RuleNodes, rows: Longs | slice) -> RuleNodes:
    """Return the rules at `rows`."""
    return RuleNodes(*(nodes[rows] for nodes in rules))


def sets_at(lattice: Lattice, nodes: Ints) -> Sets:
    """Return the items of each node."""
    return Sets(lattice.offsets, lattice.item_ids).take(nodes)


def only_items(lattice: Lattice, nodes: Ints) -> Ids:
    """Return the item of each one-item node."""
    return lattice.item_ids.take(lattice.offsets.take(nodes))


def shorter_rules(lattice: Lattice, rules: RuleNodes) -> tuple[RuleNodes, Longs]:
    """Return Z → y for each X → y and each Z that lacks one item of X, with each rule's offset."""
    links = Sets(lattice.offsets, lattice.without.view(np.uint32))
    antecedents, wholes = links.take(rules.antecedent), links.take(rules.whole)
    dropped = sets_at(lattice, rules.whole).item_ids
    keeps_y = dropped != np.repeat(only_items(lattice, rules.consequent), wholes.sizes)
    shorter = RuleNodes(
        wholes.item_ids[keeps_y].view(np.int32),
        antecedents.item_ids.view(np.int32),
        np.repeat(rules.consequent, antecedents.sizes),
    )
    return shorter, antecedents.offsets


def parts(lattice: Lattice, rules: RuleNodes) -> tuple[RuleNodes, Longs]:
    """Return X → y for each X → Y and each item y of Y, with each rule's offset."""
    consequents = sets_at(lattice, rules.consequent)
    antecedents = np.repeat(rules.antecedent, consequents.sizes)
    wholes, singles = np.empty_like(antecedents), np.empty_like(antecedents)
    find_unions(lattice, antecedents, consequents.item_ids, wholes)
    find_unions(lattice, np.zeros_like(antecedents), consequents.item_ids, singles)
    return RuleNodes(wholes, antecedents, singles), consequents.offsets


def improvement(lattice: Lattice, rules: RuleNodes, job: Job | None = None) -> Floats:
    """Return each rule's confidence less the best of any rule with fewer antecedent items.

    The empty antecedent counts too, and its confidence is the baseline. The answer is NaN for a
    rule that needs a set which the lattice lacks.
    """
    assert lattice.without.size == lattice.item_ids.size, "the lattice must be linked"
    job = job or Job()
    n_nodes = len(lattice.counts)
    order = job.run(lambda: np.argsort(rules.consequent, kind="stable"), "Measuring")
    stack = np.empty((np.diff(lattice.offsets).max() + 1, STACK_WIDTH), np.int32)
    memo = Memo(np.full(n_nodes, MISSING, np.int32), np.empty(n_nodes), stack)
    gains = np.empty(len(order))

    # The chunks share one memo, so they run one after another.
    def measure() -> None:
        for rows in spans(len(order), _CHUNK):
            if job.stop[0]:
                return
            some = take_rules(rules, order[rows])
            best = np.empty(len(some.whole))
            best_shorter(lattice, some, memo, best)
            with np.errstate(invalid="ignore"):
                confidence = lattice.counts[some.whole] / lattice.counts[some.antecedent]
            gains[order[rows]] = np.where(np.isinf(best), np.nan, confidence - best)

    job.run(measure, "Measuring")
    return gains
