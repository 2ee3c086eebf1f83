"""The rules inside a rule."""

import numpy as np

from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.kernels.verdicts import find_unions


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
