"""The searches for frequent itemsets. Each gives the same tree, in the standard order."""
