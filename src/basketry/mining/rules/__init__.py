"""From a tree of itemsets to the rules or pairs that a user asked for."""
