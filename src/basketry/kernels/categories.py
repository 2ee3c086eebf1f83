"""Telling the rules that cross categories from those that stay within one."""

from basketry.kernels.arrays import Flags, Ints
from basketry.kernels.jit import kernel
from basketry.kernels.tree import Lattice, RuleNodes


@kernel
def flag_across(lattice: Lattice, rules: RuleNodes, category_ids: Ints, out: Flags) -> None:
    """Flag the rules in which no category is on both sides."""
    offsets, item_ids = lattice.offsets, lattice.item_ids
    for rule in range(out.size):
        left, right, is_across = rules.antecedent[rule], rules.consequent[rule], True
        for consequent in item_ids[offsets[right] : offsets[right + 1]]:
            for antecedent in item_ids[offsets[left] : offsets[left + 1]]:
                is_across &= category_ids[antecedent] != category_ids[consequent]
        out[rule] = is_across
