"""Kernels that follow each customer through time."""
