"""The evidence behind verdicts, in more detail than mining needs."""

from typing import NamedTuple

import numpy as np

from basketry.evidence.apart import are_apart
from basketry.evidence.subrules import parts, shorter_rules, take_rules
from basketry.evidence.verdicts import Judge, Judgement
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats
from basketry.kernels.tree import MISSING, Lattice, RuleNodes
from basketry.kernels.verdicts import REDUNDANT
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p


class Findings(NamedTuple):
    """What is known of each rule."""

    #: With E for every rule that has one consequent item, unless the size test is skipped.
    judgement: Judgement
    log_level: Floats
    #: The shorter rule that makes it redundant, or MISSING.
    shorter: RuleNodes
    apart: Flags


def examine(judge: Judge, lattice: Lattice, rules: RuleNodes, job: Job) -> Findings:
    """Judge the rules, and work out the figures that their verdicts could do without."""
    judgement = judge.verdicts(lattice, rules, job)
    sizes = np.diff(lattice.offsets)
    k, j = sizes[rules.antecedent], sizes[rules.consequent]
    levels = judge.levels(int(sizes.max()))

    rows = np.flatnonzero((j == 1) & np.isnan(judgement.size_expected))
    if judge.size_test and rows.size:
        judgement.size_expected[rows] = judge.size_test.expect(
            lattice, take_rules(rules, rows), job
        )

    shorter = np.full((3, len(k)), MISSING, np.int32)
    rows = np.flatnonzero(judgement.codes == REDUNDANT)
    if rows.size:
        shorter[:, rows] = closest_shorter(lattice, take_rules(rules, rows))

    apart = np.zeros(len(k), np.bool_)
    rows = np.flatnonzero(k + j == 2)
    apart[rows] = are_apart(judge, lattice, take_rules(rules, rows))[0]
    return Findings(judgement, levels.by_k[k] + levels.by_j[j], RuleNodes(*shorter), apart)


def closest_shorter(lattice: Lattice, rules: RuleNodes) -> RuleNodes:
    """Return for each rule the Z → y on which it is least shown to improve."""
    singles, part_offsets = parts(lattice, rules)
    shorter, offsets = shorter_rules(lattice, singles)
    longer = take_rules(singles, np.repeat(np.arange(len(singles.whole)), np.diff(offsets)))
    nodes = (shorter.antecedent, longer.antecedent, shorter.whole, longer.whole)
    log_p = log_fisher_p(Cells(*(lattice.counts[each] for each in nodes)))
    starts = offsets[part_offsets]
    owners = np.repeat(np.arange(len(rules.whole)), np.diff(starts))
    return take_rules(shorter, np.lexsort((-log_p, owners))[starts[:-1]])
