"""How much confidence a rule adds to the shorter rules inside it."""

import numpy as np

from basketry.jobs import Job, spans
from basketry.kernels.arrays import Floats
from basketry.kernels.improvement import STACK_WIDTH, Memo, best_shorter, expect_by_shorter
from basketry.kernels.tree import MISSING, Lattice, RuleNodes

_CHUNK = 1 << 18


def expected_by_shorter(lattice: Lattice, rules: RuleNodes) -> Floats:
    """Return each rule's count at the best confidence of a rule with one antecedent item fewer.

    It is 0 where the antecedent has only one item.
    """
    means = np.empty(len(rules.whole))
    expect_by_shorter(lattice, rules, means)
    return means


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
            some = RuleNodes(*(nodes[order[rows]] for nodes in rules))
            best = np.empty(len(some.whole))
            best_shorter(lattice, some, memo, best)
            with np.errstate(invalid="ignore"):
                confidence = lattice.counts[some.whole] / lattice.counts[some.antecedent]
            gains[order[rows]] = np.where(np.isinf(best), np.nan, confidence - best)

    job.run(measure, "Measuring")
    return gains
