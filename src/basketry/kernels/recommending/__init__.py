"""Kernels that fit a recommender and answer baskets."""
