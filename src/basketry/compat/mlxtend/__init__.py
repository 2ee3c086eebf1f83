"""mlxtend's `frequent_patterns`, with its signatures, columns and frozensets. It needs pandas."""

from basketry.compat.mlxtend.itemsets import apriori, fpgrowth, fpmax, hmine
from basketry.compat.mlxtend.rules import association_rules

__all__ = ["apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
