"""Which itemsets and rules the categories of their items leave out."""

import numpy as np

from basketry.evidence.subrules import take_rules
from basketry.kernels.arrays import Flags, Ints
from basketry.kernels.categories import flag_across
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.model.categories import Levels


def flag_overlapping(lattice: Lattice, levels: Levels) -> Flags:
    """Flag the nodes of a linked lattice that hold both an item and its own category."""
    sizes, flags = np.diff(lattice.offsets), np.zeros(len(lattice.counts), np.bool_)
    for size in range(2, sizes.max() + 1):
        nodes = np.flatnonzero(sizes == size)
        first, last = lattice.offsets[nodes], lattice.offsets[nodes + 1] - 1
        # Any other two items are in the set without the first, or in the set without the last.
        inherited = flags[lattice.without[first]] | flags[lattice.without[last]]
        flags[nodes] = inherited | levels.overlap(lattice.item_ids[first], lattice.item_ids[last])
    return flags


class CategoryFilter:
    """Drops the rules that hold an item with its own category, or that stay within a category."""

    def __init__(self, lattice: Lattice, levels: Levels | None, category_ids: Ints | None) -> None:
        """Do the first if there are `levels`, and the second if there are `category_ids`."""
        self._lattice, self._category_ids = lattice, category_ids
        self._overlaps = None if levels is None else flag_overlapping(lattice, levels)

    def __call__(self, rules: RuleNodes) -> RuleNodes:
        """Return the rules that pass."""
        if self._overlaps is not None:
            rules = take_rules(rules, np.flatnonzero(~self._overlaps.take(rules.whole)))
        if self._category_ids is None:
            return rules
        is_across = np.empty(len(rules.whole), np.bool_)
        flag_across(self._lattice, rules, self._category_ids, is_across)
        return take_rules(rules, np.flatnonzero(is_across))
