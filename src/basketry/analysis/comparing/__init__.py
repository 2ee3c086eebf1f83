"""Whether rules are the same in every group of baskets."""
