"""From baskets to itemsets and rules."""
